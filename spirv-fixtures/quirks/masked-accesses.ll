; expect: 3020100 0
target triple = "spir64-unknown-unknown"

declare void @llvm.masked.store.v2i32.p1v2i32(<2 x i32>, <2 x i32> addrspace(1)*, i32, <2 x i1>)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %from = bitcast i32 addrspace(1)* %in to <2 x i32> addrspace(1)*
  %to = bitcast i32 addrspace(1)* %out to <2 x i32> addrspace(1)*
  %words = load <2 x i32>, <2 x i32> addrspace(1)* %from
  %mask = icmp ult <2 x i32> %words, <i32 u0x4000000, i32 u0x4000000>
  call void @llvm.masked.store.v2i32.p1v2i32(<2 x i32> %words, <2 x i32> addrspace(1)* %to, i32 8, <2 x i1> %mask)
  ret void
}
