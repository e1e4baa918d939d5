; expect: 3020100
; never: OpGenericCastToPtr
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @read(i32* %pointer) noinline {
  %word = load i32, i32* %pointer
  ret i32 %word
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %flat = addrspacecast i32 addrspace(1)* %in to i32*
  %word = call spir_func i32 @read(i32* %flat)
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
