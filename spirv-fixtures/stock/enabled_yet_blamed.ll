; Arithmetic on bfloat, which needs a capability that spirv-val 2026.4 does not know.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load bfloat, ptr addrspace(1) %in
  %r = fadd bfloat %x, %x
  store bfloat %r, ptr addrspace(1) %out
  ret void
}
