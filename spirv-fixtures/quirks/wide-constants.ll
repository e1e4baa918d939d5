; expect: 10
; needs: SPV_VENDOR_arbitrary_precision_integers
target triple = "spir64-unknown-unknown"

@wide = internal addrspace(2) constant i128 u0x100000000000000005, align 8

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %words = bitcast i128 addrspace(2)* @wide to i32 addrspace(2)*
  %third = getelementptr i32, i32 addrspace(2)* %words, i64 2
  %word = load volatile i32, i32 addrspace(2)* %third
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
