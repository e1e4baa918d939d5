; expect: 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %odd = lshr i32 %word, 8
  %bit = trunc i32 %odd to i1
  %byte = zext i1 %bit to i8
  %place = bitcast i32 addrspace(1)* %out to i8 addrspace(1)*
  store i8 %byte, i8 addrspace(1)* %place
  ret void
}
