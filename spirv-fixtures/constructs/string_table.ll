; A constant that points to another, in address space 0, as rustc writes a table of strings.
; expect: 6f
target triple = "spir64-unknown-unknown"
@zero = private constant [4 x i8] c"zero"
@one = private constant [3 x i8] c"one"
@names = private constant [2 x ptr] [ptr @zero, ptr @one]

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %at = getelementptr i8, ptr addrspace(1) %in, i64 1
  %byte = load i8, ptr addrspace(1) %at
  %index = zext i8 %byte to i64
  %slot = getelementptr ptr, ptr @names, i64 %index
  %name = load ptr, ptr %slot
  %first = load i8, ptr %name
  store i8 %first, ptr addrspace(1) %out
  ret void
}
