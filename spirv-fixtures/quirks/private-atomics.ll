; expect: 3020100
; runtime: intel
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %own = alloca i32
  store i32 0, i32* %own
  %word = load i32, i32 addrspace(1)* %in
  %old = atomicrmw umax i32* %own, i32 %word monotonic
  %result = load i32, i32* %own
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
