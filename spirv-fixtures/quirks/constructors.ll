; expect: 2a
; refused by: all
target triple = "spir64-unknown-unknown"

@seed = addrspace(1) global i32 0
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @setup, i8* null }]

define internal spir_func void @setup() {
  store i32 42, i32 addrspace(1)* @seed
  ret void
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* @seed
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
