; A table of small numbers in a wide type.
; expect: 5 0 0
target triple = "spir64-unknown-unknown"
@t = internal addrspace(1) constant [2 x i96] [i96 5, i96 7]
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %i = load i8, ptr addrspace(1) %in
  %p = getelementptr i96, ptr addrspace(1) @t, i8 %i
  %v = load i96, ptr addrspace(1) %p
  store i96 %v, ptr addrspace(1) %out
  ret void
}
