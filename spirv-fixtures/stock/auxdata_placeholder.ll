; A marked call, whose placeholder gets a record under `--spirv-preserve-auxdata`.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %r = call i32 @llvm.bswap.i32(i32 %word)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
