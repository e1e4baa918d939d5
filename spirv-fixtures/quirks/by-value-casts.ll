; expect: 3020100
; never: OpGenericCastToPtr
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @first({ i32 }* byval({ i32 }) %copy) noinline {
  %member = getelementptr { i32 }, { i32 }* %copy, i64 0, i32 0
  %word = load i32, i32* %member
  ret i32 %word
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %struct = bitcast i32 addrspace(1)* %in to { i32 } addrspace(1)*
  %cast = addrspacecast { i32 } addrspace(1)* %struct to { i32 }*
  %word = call spir_func i32 @first({ i32 }* byval({ i32 }) %cast)
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
