; expect: 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %is.set = icmp ne i32 addrspace(1)* %in, addrspacecast (i32* null to i32 addrspace(1)*)
  %word = zext i1 %is.set to i32
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
