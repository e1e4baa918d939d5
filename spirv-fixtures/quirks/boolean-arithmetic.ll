; expect: bf800000 0
; As a signed number, true is -1. And true + true wraps to false.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %yes = icmp ne i32 %word, 0
  %also = icmp ugt i32 %word, 7
  %float = sitofp i1 %yes to float
  %bits = bitcast float %float to i32
  store i32 %bits, i32 addrspace(1)* %out
  %sum = add i1 %yes, %also
  %wide = zext i1 %sum to i32
  %second = getelementptr i32, i32 addrspace(1)* %out, i64 1
  store i32 %wide, i32 addrspace(1)* %second
  ret void
}
