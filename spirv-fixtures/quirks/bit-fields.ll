; expect: 8040c0
; never: OpCapability Shader
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z11bit_reversej(i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %result = call spir_func i32 @_Z11bit_reversej(i32 %word)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
