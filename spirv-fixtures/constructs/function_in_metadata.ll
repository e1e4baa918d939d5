; Hints on calls name a function whose address becomes a number. LLVM 23 verifies what they hold.
; pointers: opaque
; expect: 2b
target triple = "spirv64-unknown-unknown"

define internal spir_func i32 @next(i32 %x) noinline {
  %sum = add i32 %x, 1
  ret i32 %sum
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %slot = alloca ptr
  store volatile ptr @next, ptr %slot
  %chosen = load volatile ptr, ptr %slot
  %once = call spir_func i32 %chosen(i32 41), !callees !0
  %twice = call spir_func i32 @next(i32 %once), !inline_history !0
  store i32 %twice, ptr addrspace(1) %out
  ret void
}

!0 = !{ptr @next}
