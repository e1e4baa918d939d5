; expect: 1 0
; always: OpSelect
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z14get_local_sizej(i32)
declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %three = lshr i32 %word, 24
  %size = call spir_func i64 @_Z14get_local_sizej(i32 %three)
  %size.32 = trunc i64 %size to i32
  store i32 %size.32, i32 addrspace(1)* %out
  %id = call spir_func i64 @_Z13get_global_idj(i32 %three)
  %id.32 = trunc i64 %id to i32
  %out.1 = getelementptr i32, i32 addrspace(1)* %out, i64 1
  store i32 %id.32, i32 addrspace(1)* %out.1
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
