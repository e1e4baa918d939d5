; expect: 8
target triple = "spir64-unknown-unknown"

@seven = available_externally addrspace(1) constant i32 7

define available_externally spir_func i32 @next(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %x = load volatile i32, i32 addrspace(1)* @seven
  %word = call spir_func i32 @next(i32 %x)
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
