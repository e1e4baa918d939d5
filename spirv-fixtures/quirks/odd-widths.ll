; expect: 100
; The sum wraps at 24 bits.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %narrow = trunc i32 %word to i24
  %sum = add i24 %narrow, -131072
  %wide = zext i24 %sum to i32
  store i32 %wide, i32 addrspace(1)* %out
  ret void
}
