; A shader with one real fault, and the convergence token that clang's HLSL has.
target triple = "spirv-unknown-vulkan1.3-compute"

@cell = internal addrspace(10) global i32 0

define void @main() #0 {
  %token = call token @llvm.experimental.convergence.entry()
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  store i32 %lane, ptr addrspace(10) @cell
  ret void
}

attributes #0 = { convergent "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
