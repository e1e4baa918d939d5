; expect: 11100f0e ffffffff 20100ff 1
; pointers: opaque
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, <4 x i32> addrspace(1)* %out) {
  %place = alloca { i168 }
  %run = bitcast { i168 }* %place to i168*
  %source = bitcast i32 addrspace(1)* %in to i168 addrspace(1)*
  %fields = load i168, i168 addrspace(1)* %source, align 4
  %moved = shl i168 %fields, 8
  %set = or i168 %moved, -187072209578355573530071658587684226515959365500673
  store volatile i168 %set, i168* %run
  %read = load volatile i168, i168* %run
  %high = lshr i168 %read, 120
  %sign = ashr i168 %read, 167
  %differ = icmp ne i168 %read, %moved
  %a = trunc i168 %high to i32
  %b = trunc i168 %sign to i32
  %c = trunc i168 %read to i32
  %d = zext i1 %differ to i32
  %va = insertelement <4 x i32> undef, i32 %a, i32 0
  %vb = insertelement <4 x i32> %va, i32 %b, i32 1
  %vc = insertelement <4 x i32> %vb, i32 %c, i32 2
  %vd = insertelement <4 x i32> %vc, i32 %d, i32 3
  store <4 x i32> %vd, <4 x i32> addrspace(1)* %out
  ret void
}
