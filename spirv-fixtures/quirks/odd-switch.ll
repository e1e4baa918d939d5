; expect: 1
; needs: SPV_VENDOR_arbitrary_precision_integers
; The case does not fit in one word.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %low = zext i32 %word to i40
  %selector = shl i40 %low, 8
  switch i40 %selector, label %done [ i40 u0x0302010000, label %taken ]
taken:
  store i32 1, i32 addrspace(1)* %out
  br label %done
done:
  ret void
}
