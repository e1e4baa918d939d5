; expect: 1
; A switch on a boolean, and signed order, in which true is the lesser.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %word = load i32, ptr addrspace(1) %in
  %yes = icmp ne i32 %word, 0
  %no = icmp eq i32 %word, 0
  %less = icmp slt i1 %yes, %no
  switch i1 %less, label %done [ i1 true, label %taken ]
taken:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
}
