; expect: 1
; refused by: llvm-spirv-15
target triple = "spir64-unknown-unknown"

define internal spir_func void @handler() {
  ret void
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %slot = alloca void ()*
  store volatile void ()* @handler, void ()** %slot
  %read = load volatile void ()*, void ()** %slot
  %same = icmp eq void ()* %read, @handler
  %word = zext i1 %same to i32
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
