; expect: 16
target triple = "spir64-unknown-unknown"

@table = addrspace(1) global [2 x i32] [i32 11, i32 22]
@second = alias i32, i32 addrspace(1)* bitcast (i8 addrspace(1)* getelementptr (i8, i8 addrspace(1)* bitcast ([2 x i32] addrspace(1)* @table to i8 addrspace(1)*), i64 4) to i32 addrspace(1)*)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* @second
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
