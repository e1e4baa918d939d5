; A compare-exchange straight on a struct in a variable, which must keep its other member.
; expect: 3020100 9 1
target triple = "spir64-unknown-unknown"

@record = internal addrspace(1) global { i32, i32 } { i32 5, i32 9 }

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %both = cmpxchg ptr addrspace(1) @record, i32 5, i32 %word seq_cst seq_cst
  %won = extractvalue { i32, i1 } %both, 1
  %record = load volatile i64, ptr addrspace(1) @record, align 4
  store i64 %record, ptr addrspace(1) %out
  %flag = zext i1 %won to i32
  %last = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %flag, ptr addrspace(1) %last
  ret void
}
