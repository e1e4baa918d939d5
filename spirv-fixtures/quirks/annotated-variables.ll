; expect: 7
; pointers: opaque
target triple = "spir64-unknown-unknown"

@seven = addrspace(1) global i32 7
@text = private addrspace(2) constant [4 x i8] c"tag\00", section "llvm.metadata"
@llvm.global.annotations = appending addrspace(1) global [1 x { ptr addrspace(1), ptr addrspace(2), ptr addrspace(2), i32, ptr addrspace(2) }] [{ ptr addrspace(1), ptr addrspace(2), ptr addrspace(2), i32, ptr addrspace(2) } { ptr addrspace(1) @seven, ptr addrspace(2) @text, ptr addrspace(2) @text, i32 1, ptr addrspace(2) null }], section "llvm.metadata"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) @seven
  store i32 %word, ptr addrspace(1) %out
  ret void
}
