; says: cannot cast a pointer from or to the constant address space
target triple = "spir64-unknown-unknown"

@fixed = internal addrspace(2) constant i32 77

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %a.p = getelementptr i8, ptr addrspace(1) %in, i64 1
  %a.8 = load i8, ptr addrspace(1) %a.p
  %a = zext i8 %a.8 to i32
  %p = addrspacecast ptr addrspace(2) @fixed to ptr addrspace(4)
  %q = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %on = icmp eq i32 %a, 1
  %s = select i1 %on, ptr addrspace(4) %p, ptr addrspace(4) %q
  %r = load i32, ptr addrspace(4) %s
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r, ptr addrspace(1) %out.0
  ret void
}
