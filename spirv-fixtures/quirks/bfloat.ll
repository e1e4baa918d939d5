; expect: 4c910000
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %narrow = uitofp i32 %word to bfloat
  %scaled = fmul bfloat %narrow, 0xR3FC0
  %wide = fpext bfloat %scaled to float
  %result = bitcast float %wide to i32
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
