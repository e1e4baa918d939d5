; An `undef` of an odd width, as SROA leaves for a variable that is set on one path.
; expect: 00020101
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %x = load i24, ptr addrspace(1) %in
  %c = icmp ne i24 %x, 0
  br i1 %c, label %a, label %b
a:
  %y = add i24 %x, 1
  br label %b
b:
  %p = phi i24 [%y, %a], [undef, %entry]
  %z = zext i24 %p to i32
  store i32 %z, ptr addrspace(1) %out
  ret void
}
