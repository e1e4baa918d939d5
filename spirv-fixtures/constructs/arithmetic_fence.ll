; Fast math must not move work across the fence: (1 + 2^30) - 2^30 is 0.
; expect: 0
target triple = "spir64-unknown-unknown"
declare float @llvm.arithmetic.fence.f32(float)
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %p = getelementptr i8, ptr addrspace(1) %in, i64 1
  %w = load i8, ptr addrspace(1) %p
  %x = uitofp i8 %w to float
  %s = fadd fast float %x, 0x41D0000000000000
  %f = call float @llvm.arithmetic.fence.f32(float %s)
  %r = fsub fast float %f, 0x41D0000000000000
  store float %r, ptr addrspace(1) %out
  ret void
}
