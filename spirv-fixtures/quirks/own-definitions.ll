; expect: 1
target triple = "spir64-unknown-unknown"

; OpenCL has no `any` for an unsigned mask. This one tests for any bit, and not for the top one.
define spir_func i32 @_Z3anyj(i32 %mask) noinline {
  %is.set = icmp ne i32 %mask, 0
  %result = zext i1 %is.set to i32
  ret i32 %result
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %result = call spir_func i32 @_Z3anyj(i32 %word)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
