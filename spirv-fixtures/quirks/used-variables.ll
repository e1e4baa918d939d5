; expect: 7
target triple = "spir64-unknown-unknown"

@seven = addrspace(1) global i32 7
@llvm.used = appending addrspace(1) global [1 x i32*] [i32* addrspacecast (i32 addrspace(1)* @seven to i32*)], section "llvm.metadata"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* @seven
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
