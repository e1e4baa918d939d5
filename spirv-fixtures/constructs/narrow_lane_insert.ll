; An `i2` index names lane 1, and not lane 5 too.
; expect: 17161514 00000000 00000000 00000000
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out)  {
entry:
  %v = load <8 x i32>, ptr addrspace(1) %in, align 16
  %p = getelementptr i8, ptr addrspace(1) %in, i64 1
  %b = load i8, ptr addrspace(1) %p
  %i = trunc i8 %b to i2
  %w = insertelement <8 x i32> %v, i32 -1, i2 %i
  %e = extractelement <8 x i32> %w, i32 5
  store i32 %e, ptr addrspace(1) %out
  ret void
}
