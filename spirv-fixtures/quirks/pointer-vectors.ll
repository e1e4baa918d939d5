; expect: 7060504
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %both = getelementptr i32, i32 addrspace(1)* %in, <2 x i64> <i64 1, i64 2>
  %word = load i32, i32 addrspace(1)* %in
  %lane = and i32 %word, 1
  %one = extractelement <2 x i32 addrspace(1)*> %both, i32 %lane
  %read = load i32, i32 addrspace(1)* %one
  store i32 %read, i32 addrspace(1)* %out
  ret void
}
