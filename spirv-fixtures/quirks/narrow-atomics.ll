; expect: 7
; runtime: intel
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %place = bitcast i32 addrspace(1)* %out to i8 addrspace(1)*
  %old = atomicrmw add i8 addrspace(1)* %place, i8 7 monotonic
  ret void
}
