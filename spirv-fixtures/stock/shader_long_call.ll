; A call that is always marked, on a vector that is too long for a shader.
target triple = "spirv-unknown-vulkan1.3-compute"

@cells = internal addrspace(10) global [6 x float] zeroinitializer

define void @main() #0 {
  %x = load <6 x float>, ptr addrspace(10) @cells
  %twice = fadd <6 x float> %x, %x
  %larger = call <6 x float> @llvm.maximum.v6f32(<6 x float> %x, <6 x float> %twice)
  store <6 x float> %larger, ptr addrspace(10) @cells
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
