; expect: 10203
; never: ContractionOff
target triple = "spir64-unknown-unknown"

declare spir_func i32 @"spirv-mend.1:llvm.bswap.i32"(i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %swapped = call spir_func i32 @"spirv-mend.1:llvm.bswap.i32"(i32 %word)
  store i32 %swapped, i32 addrspace(1)* %out
  ret void
}

!opencl.enable.FP_CONTRACT = !{}
