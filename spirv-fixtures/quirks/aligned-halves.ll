; expect: 39210000
target triple = "spir64-unknown-unknown"

declare spir_func <3 x float> @_Z12vloada_half3mPU3AS1KDh(i64, half addrspace(1)*)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %halves = bitcast i32 addrspace(1)* %in to half addrspace(1)*
  %result = call spir_func <3 x float> @_Z12vloada_half3mPU3AS1KDh(i64 1, half addrspace(1)* %halves)
  %first = extractelement <3 x float> %result, i32 0
  %place = bitcast i32 addrspace(1)* %out to float addrspace(1)*
  store float %first, float addrspace(1)* %place
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
