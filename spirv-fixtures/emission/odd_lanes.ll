; expect: 00020100 ff060504
; A vector of odd integers, which the backends cannot pass to a function.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %words = load <2 x i32>, ptr addrspace(1) %in
  %narrow = trunc <2 x i32> %words to <2 x i24>
  %signed = or <2 x i24> %narrow, <i24 0, i24 u0x800000>
  %wide = sext <2 x i24> %signed to <2 x i32>
  %result = and <2 x i32> %wide, <i32 -1, i32 u0xFF7FFFFF>
  store <2 x i32> %result, ptr addrspace(1) %out
  ret void
}
