; expect: e
; runtime: intel
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z3dotDv4_cS_(<4 x i8>, <4 x i8>)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %v.at = bitcast i32 addrspace(1)* %in to <4 x i8> addrspace(1)*
  %v = load <4 x i8>, <4 x i8> addrspace(1)* %v.at
  %result = call spir_func i32 @_Z3dotDv4_cS_(<4 x i8> %v, <4 x i8> %v)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
