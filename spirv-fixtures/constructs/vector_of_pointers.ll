; Two pointers are copied as one vector.
; expect: 3020100 7060504 b0a0908 f0e0d0c
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %v = load <2 x ptr addrspace(1)>, ptr addrspace(1) %in, align 8
  store <2 x ptr addrspace(1)> %v, ptr addrspace(1) %out, align 8
  ret void
}
