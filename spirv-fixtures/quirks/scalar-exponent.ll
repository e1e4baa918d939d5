; expect: 3820100 7860504
target triple = "spir64-unknown-unknown"

declare spir_func <2 x float> @_Z5ldexpDv2_fi(<2 x float>, i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %v.at = bitcast i32 addrspace(1)* %in to <2 x float> addrspace(1)*
  %v = load <2 x float>, <2 x float> addrspace(1)* %v.at
  %result = call spir_func <2 x float> @_Z5ldexpDv2_fi(<2 x float> %v, i32 1)
  %place = bitcast i32 addrspace(1)* %out to <2 x float> addrspace(1)*
  store <2 x float> %result, <2 x float> addrspace(1)* %place
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
