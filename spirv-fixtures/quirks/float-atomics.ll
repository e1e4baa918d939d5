; expect: 40000000
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %place = bitcast i32 addrspace(1)* %out to float addrspace(1)*
  %old = atomicrmw fadd float addrspace(1)* %place, float 2.0 monotonic
  ret void
}
