; An array of length 0 moves nothing that follows it.
; expect: 7 7060504
target triple = "spir64-unknown-unknown"

%record = type { i32, [0 x i32], i32 }
@record = addrspace(1) global %record { i32 5, [0 x i32] zeroinitializer, i32 7 }

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %second = getelementptr i32, ptr addrspace(1) @record, i64 1
  %seven = load volatile i32, ptr addrspace(1) %second
  store i32 %seven, ptr addrspace(1) %out
  %whole = load %record, ptr addrspace(1) %in
  %last = extractvalue %record %whole, 2
  %next = getelementptr %record, ptr addrspace(1) %out, i64 0, i32 2
  store i32 %last, ptr addrspace(1) %next
  ret void
}
