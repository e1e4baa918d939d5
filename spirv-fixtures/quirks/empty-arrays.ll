; expect: 7060504
target triple = "spir64-unknown-unknown"

%record = type { i32, [0 x i32], i32 }

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %record = bitcast i32 addrspace(1)* %in to %record addrspace(1)*
  %last = getelementptr %record, %record addrspace(1)* %record, i64 0, i32 2
  %word = load i32, i32 addrspace(1)* %last
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
