; expect: 2
; pointers: opaque
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @one() noinline { ret i32 1 }
define internal spir_func i32 @two() noinline align 256 { ret i32 2 }

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %is.zero = icmp eq i32 %word, 0
  %chosen = select i1 %is.zero, ptr @one, ptr @two
  %returned = call spir_func i32 %chosen()
  %address = ptrtoint ptr %chosen to i32
  %misalignment = and i32 %address, 255
  %result = add i32 %returned, %misalignment
  store i32 %result, ptr addrspace(1) %out
  ret void
}
