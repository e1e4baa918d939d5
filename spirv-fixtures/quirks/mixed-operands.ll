; expect: 3020100 5000000
target triple = "spir64-unknown-unknown"

declare spir_func <2 x i32> @_Z5clampDv2_iii(<2 x i32>, i32, i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %v.at = bitcast i32 addrspace(1)* %in to <2 x i32> addrspace(1)*
  %v = load <2 x i32>, <2 x i32> addrspace(1)* %v.at
  %result = call spir_func <2 x i32> @_Z5clampDv2_iii(<2 x i32> %v, i32 0, i32 83886080)
  %place = bitcast i32 addrspace(1)* %out to <2 x i32> addrspace(1)*
  store <2 x i32> %result, <2 x i32> addrspace(1)* %place
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
