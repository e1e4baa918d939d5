; A kernel with a private pointer and a struct by reference, in a module with flat pointers.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr byref({ i32, i32 }) %given, ptr %cell, ptr addrspace(1) %out) {
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  %word = load i32, ptr %given
  store i32 %word, ptr %flat
  store i32 %word, ptr %cell
  ret void
}
