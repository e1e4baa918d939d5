; expect: 6
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @nest(i32 %n) noinline {
entry:
  %is.last = icmp eq i32 %n, 0
  br i1 %is.last, label %last, label %deeper
last:
  ret i32 0
deeper:
  %less = sub i32 %n, 1
  %inner = call spir_func i32 @nest(i32 %less)
  %tripled = mul i32 %inner, 3
  %outer = sub i32 %n, %tripled
  ret i32 %outer
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %depth = lshr i32 %word, 24
  %result = call spir_func i32 @nest(i32 %depth)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
