; expect: 2
; pointers: opaque
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @one() noinline { ret i32 1 }
define internal spir_func i32 @two() noinline { ret i32 2 }

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %is.zero = icmp eq i32 %word, 0
  %chosen = select i1 %is.zero, ptr @one, ptr @two
  %result = call spir_func i32 %chosen()
  store i32 %result, ptr addrspace(1) %out
  ret void
}
