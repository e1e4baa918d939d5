; expect: ffffffff
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %old = atomicrmw nand i32 addrspace(1)* %out, i32 %word monotonic
  ret void
}
