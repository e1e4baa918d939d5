; expect: 0
; always: OpControlBarrier %uint_2 %uint_3
target triple = "spir64-unknown-unknown"

declare spir_func void @_Z18work_group_barrierj12memory_scope(i32, i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  call spir_func void @_Z18work_group_barrierj12memory_scope(i32 2, i32 4)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
