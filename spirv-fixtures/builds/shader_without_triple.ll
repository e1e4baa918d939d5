; A shader whose triple is only in the producer's arguments. The passes for kernels would move
; @counter to a storage class that Vulkan lacks.
@counter = internal addrspace(10) global i32 0

define void @main() #0 {
  %n = load i32, ptr addrspace(10) @counter
  %buffer = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @label)
  %slot = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %buffer, i32 %n)
  store i32 7, ptr addrspace(11) %slot
  ret void
}

@label = private constant [4 x i8] c"out\00"

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
