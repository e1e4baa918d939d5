; expect: 7
; never: %uint_2
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z16atomic_fetch_addPU3AS1VU7_Atomicii(i32 addrspace(1)*, i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %result = call spir_func i32 @_Z16atomic_fetch_addPU3AS1VU7_Atomicii(i32 addrspace(1)* %out, i32 7)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
