; expect: 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %array = alloca i32, i32 8
  %in.0 = load i32, i32 addrspace(1)* %in
  %one = lshr i32 %in.0, 8
  %index = and i32 %one, 3
  %p = getelementptr i32, i32* %array, i32 %index
  store volatile i32 %index, i32* %p
  %word = load volatile i32, i32* %p
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
