; A kernel takes a private pointer, and nothing is cast.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr %cell) {
  store i32 3, ptr %cell
  ret void
}
