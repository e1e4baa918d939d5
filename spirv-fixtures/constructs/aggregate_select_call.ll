; A select between two structs, one of them returned by a call.
; expect: 3
target triple = "spir64-unknown-unknown"

define internal spir_func {i32, float} @pair(i32 %x) noinline {
  %s = insertvalue {i32, float} {i32 0, float 2.0}, i32 %x, 0
  ret {i32, float} %s
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %a.p = getelementptr i8, ptr addrspace(1) %in, i64 1
  %a.8 = load i8, ptr addrspace(1) %a.p
  %a = zext i8 %a.8 to i32
  %c.p = getelementptr i8, ptr addrspace(1) %in, i64 3
  %c.8 = load i8, ptr addrspace(1) %c.p
  %c = zext i8 %c.8 to i32
  %p = call spir_func {i32, float} @pair(i32 %c)
  %on = icmp eq i32 %a, 1
  %s = select i1 %on, {i32, float} %p, {i32, float} {i32 9, float 1.0}
  %r = extractvalue {i32, float} %s, 0
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r, ptr addrspace(1) %out.0
  ret void
}
