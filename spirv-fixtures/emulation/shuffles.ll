; Each work-item reports its place in the sub-group, and what Intel's functions give it.
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z22get_sub_group_local_idv()
declare spir_func i32 @_Z22get_max_sub_group_sizev()
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func i32 @_Z31__spirv_SubgroupShuffleXorINTELjj(i32, i32)
declare spir_func i32 @_Z32__spirv_SubgroupShuffleDownINTELjjj(i32, i32, i32)
declare spir_func i32 @_Z30__spirv_SubgroupShuffleUpINTELjjj(i32, i32, i32)
declare spir_func <2 x i32> @_Z30__spirv_SubgroupBlockReadINTELPU3AS1Kj(ptr addrspace(1))
declare spir_func i32 @_Z20__spirv_GroupIMulKHRiii(i32, i32, i32)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %lane = call spir_func i32 @_Z22get_sub_group_local_idv()
  %width = call spir_func i32 @_Z22get_max_sub_group_sizev()
  %other = add i32 %lane, 100
  %xor = call spir_func i32 @_Z31__spirv_SubgroupShuffleXorINTELjj(i32 %lane, i32 1)
  %down = call spir_func i32 @_Z32__spirv_SubgroupShuffleDownINTELjjj(i32 %lane, i32 %other, i32 1)
  %up = call spir_func i32 @_Z30__spirv_SubgroupShuffleUpINTELjjj(i32 %other, i32 %lane, i32 1)
  %block = call spir_func <2 x i32> @_Z30__spirv_SubgroupBlockReadINTELPU3AS1Kj(ptr addrspace(1) %in)
  %second = extractelement <2 x i32> %block, i32 1
  %power = call spir_func i32 @_Z20__spirv_GroupIMulKHRiii(i32 3, i32 2, i32 3)
  %1 = insertelement <8 x i32> zeroinitializer, i32 %lane, i32 0
  %2 = insertelement <8 x i32> %1, i32 %width, i32 1
  %3 = insertelement <8 x i32> %2, i32 %xor, i32 2
  %4 = insertelement <8 x i32> %3, i32 %down, i32 3
  %5 = insertelement <8 x i32> %4, i32 %up, i32 4
  %6 = insertelement <8 x i32> %5, i32 %second, i32 5
  %7 = insertelement <8 x i32> %6, i32 %power, i32 6
  %row = getelementptr <8 x i32>, ptr addrspace(1) %out, i64 %id
  store <8 x i32> %7, ptr addrspace(1) %row
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
