; expect: 0
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z3anyDv2_i(<2 x i32>)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %v.at = bitcast i32 addrspace(1)* %in to <2 x i32> addrspace(1)*
  %v = load <2 x i32>, <2 x i32> addrspace(1)* %v.at
  %result = call spir_func i32 @_Z3anyDv2_i(<2 x i32> %v)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
