; expect: 3020100
; always: OpAtomicLoad
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %result = load atomic i32, i32 addrspace(1)* %in monotonic, align 4
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
