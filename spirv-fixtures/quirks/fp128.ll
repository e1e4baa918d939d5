; expect: 100ab00
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %wide = uitofp i32 %word to fp128
  %third = fdiv fp128 %wide, 0xL00000000000000004000800000000000
  %result = fptoui fp128 %third to i32
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
