; expect: 16
target triple = "spir64-unknown-unknown"

@table = addrspace(1) global [8 x i32] [i32 11, i32 22, i32 0, i32 0, i32 55, i32 0, i32 0, i32 0]
@pointer = addrspace(1) global i8 addrspace(1)* getelementptr (i8, i8 addrspace(1)* bitcast ([8 x i32] addrspace(1)* @table to i8 addrspace(1)*), i64 4)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %bytes = load volatile i8 addrspace(1)*, i8 addrspace(1)* addrspace(1)* @pointer
  %words = bitcast i8 addrspace(1)* %bytes to i32 addrspace(1)*
  %word = load i32, i32 addrspace(1)* %words
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
