; expect: 7
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %place = bitcast i32 addrspace(1)* %out to i32 addrspace(1)* addrspace(1)*
  %seven = inttoptr i64 7 to i32 addrspace(1)*
  %old = atomicrmw xchg i32 addrspace(1)* addrspace(1)* %place, i32 addrspace(1)* %seven monotonic
  ret void
}
