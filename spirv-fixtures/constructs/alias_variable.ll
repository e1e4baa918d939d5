; An alias of an alias of the middle of a variable.
; expect: 16
target triple = "spir64-unknown-unknown"

@table = addrspace(1) global [2 x i32] [i32 11, i32 22]
@middle = alias i32, getelementptr (i8, ptr addrspace(1) @table, i64 4)
@again = internal alias i32, ptr addrspace(1) @middle
@pointer = addrspace(1) global ptr addrspace(1) @again

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %address = load volatile ptr addrspace(1), ptr addrspace(1) @pointer
  %word = load i32, ptr addrspace(1) %address
  store i32 %word, ptr addrspace(1) %out
  ret void
}
