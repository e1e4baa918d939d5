; expect: 0
; always: OpControlBarrier %uint_2 %uint_2 %uint_2832
target triple = "spir64-unknown-unknown"

declare spir_func void @_Z7barrierj(i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %flags = and i32 %word, 3
  call spir_func void @_Z7barrierj(i32 %flags)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
