; A vector of booleans lies in memory as bits.
; expect: fc 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %third = getelementptr i8, ptr addrspace(1) %in, i64 3
  %bits = load <8 x i1>, ptr addrspace(1) %third
  %flipped = xor <8 x i1> %bits, <i1 1, i1 1, i1 1, i1 1, i1 1, i1 1, i1 1, i1 1>
  store <8 x i1> %flipped, ptr addrspace(1) %out
  %second = extractelement <8 x i1> %bits, i32 1
  %word = zext i1 %second to i32
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %word, ptr addrspace(1) %next
  ret void
}
