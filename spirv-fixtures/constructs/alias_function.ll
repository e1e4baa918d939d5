; A call through a function alias, as C++ constructors have.
; expect: 6
target triple = "spir64-unknown-unknown"

@other = alias i32 (i32), ptr @twice
define spir_func i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %c.p = getelementptr i8, ptr addrspace(1) %in, i64 3
  %c.8 = load i8, ptr addrspace(1) %c.p
  %c = zext i8 %c.8 to i32
  %r = call spir_func i32 @other(i32 %c)
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r, ptr addrspace(1) %out.0
  ret void
}
