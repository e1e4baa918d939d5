; The lanes of `<2 x i24>` are 3 bytes apart.
; expect: 00050403 00000000 00000000 00000000
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out)  {
entry:
  %v = load <2 x i24>, ptr addrspace(1) %in, align 8
  %e = extractelement <2 x i24> %v, i32 1
  %z = zext i24 %e to i32
  store i32 %z, ptr addrspace(1) %out
  ret void
}
