; The IR is for 32-bit pointers, and the producer's arguments ask for 64. A backend overrides the
; data layout then, so the second member of @item must be laid out behind a 64-bit pointer.
target datalayout = "e-p:32:32-i64:64"
target triple = "spirv32-unknown-unknown"
%link = type { ptr addrspace(1), i32 }
@cell = addrspace(1) global i32 5
@item = addrspace(1) global %link { ptr addrspace(1) @cell, i32 9 }
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %tag.p = getelementptr %link, ptr addrspace(1) @item, i32 0, i32 1
  %tag = load i32, ptr addrspace(1) %tag.p
  store i32 %tag, ptr addrspace(1) %out
  ret void
}
