; expect: 1
target triple = "spir64-unknown-unknown"

define spir_func i32 @one() nonlazybind noinline {
  ret i32 1
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = call spir_func i32 @one()
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
