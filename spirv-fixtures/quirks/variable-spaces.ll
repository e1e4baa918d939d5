; expect: 2c
target triple = "spir64-unknown-unknown"

@generic = internal addrspace(4) global i32 44

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load volatile i32, i32 addrspace(4)* @generic
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
