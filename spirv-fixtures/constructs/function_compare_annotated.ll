; A function that `llvm.used` and an annotation name still has an address of its own.
; expect: 1
target triple = "spir64-unknown-unknown"
@text = private addrspace(1) constant [2 x i8] c"a\00", section "llvm.metadata"
@llvm.global.annotations = appending addrspace(1) global [1 x { ptr, ptr addrspace(1), ptr addrspace(1), i32, ptr addrspace(1) }] [{ ptr, ptr addrspace(1), ptr addrspace(1), i32, ptr addrspace(1) } { ptr @f, ptr addrspace(1) @text, ptr addrspace(1) @text, i32 1, ptr addrspace(1) null }], section "llvm.metadata"
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @f], section "llvm.metadata"
define spir_func i32 @f() { ret i32 1 }
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in
  %c = icmp ne i32 %x, 0
  %h = select i1 %c, ptr @f, ptr null
  %is_set = icmp ne ptr %h, null
  %word = zext i1 %is_set to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}
