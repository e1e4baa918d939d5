; expect: fcfdfeff ffffffff
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z12convert_longi(i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %negative = xor i32 %word, -1
  %result = call spir_func i64 @_Z12convert_longi(i32 %negative)
  %place = bitcast i32 addrspace(1)* %out to i64 addrspace(1)*
  store i64 %result, i64 addrspace(1)* %place
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
