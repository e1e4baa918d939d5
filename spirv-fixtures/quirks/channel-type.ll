; expect: 0
; always: %uint_4304
; pointers: opaque
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z27get_image_channel_data_type14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))

define spir_kernel void @query(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, ptr addrspace(1) %out) {
  %type = call spir_func i32 @_Z27get_image_channel_data_type14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  store i32 %type, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  store i32 0, ptr addrspace(1) %out
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
