; expect: 1
; As a signed number, true is the lesser.
target triple = "spir64-unknown-unknown"

declare i1 @llvm.smin.i1(i1, i1)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %yes = icmp ne i32 %word, 0
  %no = icmp ult i32 %word, 7
  %least = call i1 @llvm.smin.i1(i1 %yes, i1 %no)
  %wide = zext i1 %least to i32
  store i32 %wide, i32 addrspace(1)* %out
  ret void
}
