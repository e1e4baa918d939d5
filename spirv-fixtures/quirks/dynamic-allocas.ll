; expect: 3
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %count = lshr i32 %word, 24
  %first = alloca i32, i32 %count
  %second = alloca i32, i32 %count
  %last = getelementptr i32, i32* %first, i32 2
  store volatile i32 %count, i32* %last
  store volatile i32 9, i32* %second
  %result = load volatile i32, i32* %last
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
