; expect: 2a
target triple = "spir64-unknown-unknown"

define spir_kernel void @inner(i32 addrspace(1)* %p) noinline {
  store i32 42, i32 addrspace(1)* %p
  ret void
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  call spir_func void @inner(i32 addrspace(1)* %out)
  ret void
}
