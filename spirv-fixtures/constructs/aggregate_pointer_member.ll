; A pointer is taken out of a nested struct value and read as a float.
; expect: f0e0d0c
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %c.p = getelementptr i8, ptr addrspace(1) %in, i64 3
  %c.8 = load i8, ptr addrspace(1) %c.p
  %c = zext i8 %c.8 to i32
  %slot = alloca {{ptr addrspace(1), i64}, i64}
  store ptr addrspace(1) %in, ptr %slot
  %s = load {{ptr addrspace(1), i64}, i64}, ptr %slot
  %p = extractvalue {{ptr addrspace(1), i64}, i64} %s, 0, 0
  %q = getelementptr float, ptr addrspace(1) %p, i32 %c
  %f = load float, ptr addrspace(1) %q
  %r = bitcast float %f to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r, ptr addrspace(1) %out.0
  ret void
}
