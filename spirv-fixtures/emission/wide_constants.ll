; expect: 5 0 0 10 fffffffe ffffffff fffffffd ffffffff 7 0 0 80000000
; Wide constants where no call can stand for them: in initializers and aggregates.
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant { i128, i40, i72 } { i128 u0x10000000000000000000000005, i40 -2, i72 -3 }

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %all = load { i128, i40, i72 }, ptr addrspace(2) @table
  %a = extractvalue { i128, i40, i72 } %all, 0
  %b = extractvalue { i128, i40, i72 } %all, 1
  %c = extractvalue { i128, i40, i72 } %all, 2
  %b.long = sext i40 %b to i64
  %c.low = trunc i72 %c to i32
  %c.top = lshr i72 %c, 40
  %c.word = trunc i72 %c.top to i32
  %to.b = getelementptr i8, ptr addrspace(1) %out, i64 16
  %to.low = getelementptr i8, ptr addrspace(1) %out, i64 24
  %to.top = getelementptr i8, ptr addrspace(1) %out, i64 28
  %to.pair = getelementptr i8, ptr addrspace(1) %out, i64 32
  store i128 %a, ptr addrspace(1) %out
  store i64 %b.long, ptr addrspace(1) %to.b
  store i32 %c.low, ptr addrspace(1) %to.low
  store i32 %c.word, ptr addrspace(1) %to.top
  store { i128 } { i128 u0x80000000000000000000000000000007 }, ptr addrspace(1) %to.pair
  ret void
}
