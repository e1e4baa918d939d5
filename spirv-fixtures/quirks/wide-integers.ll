; expect: 3
; needs: SPV_VENDOR_arbitrary_precision_integers
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %wide = zext i32 %word to i128
  %square = mul i128 %wide, %wide
  %cube = mul i128 %square, %wide
  %byte = lshr i32 %word, 24
  %count = zext i32 %byte to i128
  %sum = add i128 %cube, %count
  %narrow = trunc i128 %sum to i32
  %low = and i32 %narrow, 255
  store i32 %low, i32 addrspace(1)* %out
  ret void
}
