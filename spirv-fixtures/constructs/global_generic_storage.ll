; A file-scope compound literal, which clang leaves in the generic address space.
; expect: 2c
target triple = "spir64-unknown-unknown"

@literal = internal addrspace(4) global [4 x i32] [i32 11, i32 22, i32 33, i32 44]

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %i = lshr i32 %word, 24
  %p = getelementptr [4 x i32], ptr addrspace(4) @literal, i32 0, i32 %i
  %v = load i32, ptr addrspace(4) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}
