; expect: 3020100
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %same = call i32 asm sideeffect "", "=r,0"(i32 %word)
  store i32 %same, i32 addrspace(1)* %out
  ret void
}
