; expect: 40000000
; runtime: intel
target triple = "spir64-unknown-unknown"

declare spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomicfPU3AS4ff(float addrspace(4)*, float addrspace(4)*, float)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %zero = alloca float
  store float 0.0, float* %zero
  %place = bitcast i32 addrspace(1)* %out to float addrspace(1)*
  %object = addrspacecast float addrspace(1)* %place to float addrspace(4)*
  %expected = addrspacecast float* %zero to float addrspace(4)*
  %result = call spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomicfPU3AS4ff(float addrspace(4)* %object, float addrspace(4)* %expected, float 2.0)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
