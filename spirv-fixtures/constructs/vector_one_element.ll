; A vector of one element, loaded, added and stored.
; expect: 3020103
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %c.p = getelementptr i8, ptr addrspace(1) %in, i64 3
  %c.8 = load i8, ptr addrspace(1) %c.p
  %c = zext i8 %c.8 to i32
  %v = load <1 x i32>, ptr addrspace(1) %in, align 4
  %u = insertelement <1 x i32> poison, i32 %c, i32 0
  %s = add <1 x i32> %v, %u
  store <1 x i32> %s, ptr addrspace(1) %out, align 4
  ret void
}
