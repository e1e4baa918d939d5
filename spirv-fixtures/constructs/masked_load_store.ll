; llvm.masked.load and llvm.masked.store under a run-time mask.
; expect: 0 7060504 0 f0e0d0c
target triple = "spir64-unknown-unknown"

declare <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1), i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p1(<4 x i32>, ptr addrspace(1), i32, <4 x i1>)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %y = load <4 x i8>, ptr addrspace(1) %in, align 1
  %m = icmp ugt <4 x i8> %y, <i8 1, i8 0, i8 5, i8 1>
  %v = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %in, i32 4, <4 x i1> %m, <4 x i32> zeroinitializer)
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %v, ptr addrspace(1) %out, i32 4, <4 x i1> %m)
  ret void
}
