; A table of distances, which the optimizer makes of a table of strings for position-independent code.
; expect: 62
target triple = "spir64-unknown-unknown"

@a = private constant [2 x i8] c"a\00"
@b = private constant [2 x i8] c"b\00"
@table = private constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @b to i64), i64 ptrtoint (ptr @table to i64)) to i32)]

declare ptr @llvm.load.relative.i64(ptr, i64)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %fourth = getelementptr i8, ptr addrspace(1) %in, i64 4
  %byte = load i8, ptr addrspace(1) %fourth
  %offset = zext i8 %byte to i64
  %text = call ptr @llvm.load.relative.i64(ptr @table, i64 %offset)
  %letter = load i8, ptr %text
  store i8 %letter, ptr addrspace(1) %out
  ret void
}
