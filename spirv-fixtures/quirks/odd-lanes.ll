; expect: 60504
; needs: SPV_VENDOR_arbitrary_precision_integers
target triple = "spir64-unknown-unknown"

define internal spir_func <2 x i24> @same(<2 x i24> %lanes) noinline {
  ret <2 x i24> %lanes
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %pair = bitcast i32 addrspace(1)* %in to <2 x i32> addrspace(1)*
  %words = load <2 x i32>, <2 x i32> addrspace(1)* %pair
  %narrow = trunc <2 x i32> %words to <2 x i24>
  %passed = call spir_func <2 x i24> @same(<2 x i24> %narrow)
  %lane = extractelement <2 x i24> %passed, i32 1
  %wide = zext i24 %lane to i32
  store i32 %wide, i32 addrspace(1)* %out
  ret void
}
