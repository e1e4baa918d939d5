; HIP's `__device__ const unsigned *cursor;`, reached through a generic pointer.
; expect: 7060504
target triple = "spir64-unknown-unknown"

@cursor = addrspace(1) global ptr addrspace(4) null, align 8

define spir_func i32 @peek() noinline {
  %p = load ptr addrspace(4), ptr addrspace(4) addrspacecast (ptr addrspace(1) @cursor to ptr addrspace(4))
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %slot = alloca i32
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %word = load i32, ptr addrspace(1) %second
  store i32 %word, ptr %slot
  %generic = addrspacecast ptr %slot to ptr addrspace(4)
  store ptr addrspace(4) %generic, ptr addrspace(4) addrspacecast (ptr addrspace(1) @cursor to ptr addrspace(4))
  %v = call spir_func i32 @peek()
  store i32 %v, ptr addrspace(1) %out
  ret void
}
