; expect: 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %yes = icmp ne i32 %word, 0
  switch i1 %yes, label %done [ i1 true, label %taken ]
taken:
  store i32 1, i32 addrspace(1)* %out
  br label %done
done:
  ret void
}
