; C's `sum(g)` for a global struct: clang casts `g` to private, and leaves the copy to `byval`.
; expect: b
target triple = "spir64-unknown-unknown"

%pair = type { i32, i32 }
@g = addrspace(1) global %pair { i32 5, i32 6 }

define spir_func i32 @sum(ptr byval(%pair) %s) noinline {
  %second = getelementptr %pair, ptr %s, i64 0, i32 1
  %x = load i32, ptr %s
  %y = load i32, ptr %second
  %r = add i32 %x, %y
  ret i32 %r
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %r = call spir_func i32 @sum(ptr byval(%pair) addrspacecast (ptr addrspace(1) @g to ptr))
  store i32 %r, ptr addrspace(1) %out
  ret void
}
