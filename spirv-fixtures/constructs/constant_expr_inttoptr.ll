; A global table holds inttoptr constants, as a vtable holds its offsets.
; expect: 18
target triple = "spir64-unknown-unknown"

@offsets = addrspace(1) global [2 x ptr addrspace(1)] [ptr addrspace(1) inttoptr (i64 8 to ptr addrspace(1)), ptr addrspace(1) inttoptr (i64 24 to ptr addrspace(1))]

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %a.p = getelementptr i8, ptr addrspace(1) %in, i64 1
  %a.8 = load i8, ptr addrspace(1) %a.p
  %a = zext i8 %a.8 to i32
  %p = getelementptr [2 x ptr addrspace(1)], ptr addrspace(1) @offsets, i32 0, i32 %a
  %q = load ptr addrspace(1), ptr addrspace(1) %p
  %r = ptrtoint ptr addrspace(1) %q to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r, ptr addrspace(1) %out.0
  ret void
}
