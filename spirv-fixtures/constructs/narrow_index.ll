; The index of a `getelementptr` has a sign, however narrow it is.
; expect: 7 5 7 4
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %eighth = getelementptr i8, ptr addrspace(1) %in, i64 8
  %last = getelementptr i8, ptr addrspace(1) %in, i64 255
  %ones = load i8, ptr addrspace(1) %last
  %bit = trunc i8 %ones to i1
  %five = trunc i8 %ones to i5
  %three = add i5 %five, -2
  %four = shl i8 %ones, 2
  %a.p = getelementptr i8, ptr addrspace(1) %eighth, i1 %bit
  %b.p = getelementptr i8, ptr addrspace(1) %eighth, i5 %three
  %c.p = getelementptr i8, ptr addrspace(1) %eighth, i8 %ones
  %d.p = getelementptr i8, ptr addrspace(1) %eighth, i8 %four
  %a = load i8, ptr addrspace(1) %a.p
  %b = load i8, ptr addrspace(1) %b.p
  %c = load i8, ptr addrspace(1) %c.p
  %d = load i8, ptr addrspace(1) %d.p
  %ab = insertelement <4 x i8> zeroinitializer, i8 %a, i32 0
  %bc = insertelement <4 x i8> %ab, i8 %b, i32 1
  %cd = insertelement <4 x i8> %bc, i8 %c, i32 2
  %all = insertelement <4 x i8> %cd, i8 %d, i32 3
  %words = zext <4 x i8> %all to <4 x i32>
  store <4 x i32> %words, ptr addrspace(1) %out
  ret void
}
