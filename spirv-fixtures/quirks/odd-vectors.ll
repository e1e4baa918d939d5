; expect: 3020106
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %one = insertelement <6 x i32> zeroinitializer, i32 %word, i32 5
  %sum = add <6 x i32> %one, <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  %mixed = shufflevector <6 x i32> %sum, <6 x i32> %one, <6 x i32> <i32 5, i32 4, i32 3, i32 8, i32 1, i32 0>
  %index = and i32 %word, 1
  %lane = extractelement <6 x i32> %mixed, i32 %index
  store i32 %lane, i32 addrspace(1)* %out
  ret void
}
