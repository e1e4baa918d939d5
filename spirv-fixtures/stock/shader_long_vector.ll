; A small matrix in a shader, which the backend splits by itself.
target triple = "spirv-unknown-vulkan1.3-compute"

@grid = internal addrspace(10) global [6 x float] zeroinitializer

define void @main() #0 {
  %rows = load <6 x float>, ptr addrspace(10) @grid
  %columns = call <6 x float> @llvm.matrix.transpose.v6f32(<6 x float> %rows, i32 3, i32 2)
  store <6 x float> %columns, ptr addrspace(10) @grid
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
