; Gather, scatter, expand and compress, under the mask 0, 1, 0, 1, 1.
; expect: 9 f0e0d0c 9 7060504 3020100 3020100 7060504 b0a0908 0 0 0 7060504 0 f0e0d0c
target triple = "spir64-unknown-unknown"

declare <5 x i32> @llvm.masked.gather.v5i32.v5p1(<5 x ptr addrspace(1)>, i32, <5 x i1>, <5 x i32>)
declare void @llvm.masked.scatter.v5i32.v5p1(<5 x i32>, <5 x ptr addrspace(1)>, i32, <5 x i1>)
declare <5 x i32> @llvm.masked.expandload.v5i32(ptr, <5 x i1>, <5 x i32>)
declare void @llvm.masked.compressstore.v5i32(<5 x i32>, ptr, <5 x i1>)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %bytes = load <5 x i8>, ptr addrspace(1) %in
  %rest = and <5 x i8> %bytes, <i8 1, i8 1, i8 1, i8 1, i8 4>
  %mask = icmp ne <5 x i8> %rest, zeroinitializer
  %from = getelementptr i32, ptr addrspace(1) %in, <5 x i8> <i8 4, i8 3, i8 2, i8 1, i8 0>
  %gathered = call <5 x i32> @llvm.masked.gather.v5i32.v5p1(<5 x ptr addrspace(1)> %from, i32 4, <5 x i1> %mask, <5 x i32> <i32 9, i32 9, i32 9, i32 9, i32 9>)
  store <5 x i32> %gathered, ptr addrspace(1) %out, align 4

  %local = alloca [3 x i32]
  %words = load [3 x i32], ptr addrspace(1) %in
  store [3 x i32] %words, ptr %local
  %spread = call <5 x i32> @llvm.masked.expandload.v5i32(ptr %local, <5 x i1> %mask, <5 x i32> zeroinitializer)
  store [3 x i32] zeroinitializer, ptr %local
  call void @llvm.masked.compressstore.v5i32(<5 x i32> %spread, ptr %local, <5 x i1> %mask)
  %packed = load [3 x i32], ptr %local
  %sixth = getelementptr i32, ptr addrspace(1) %out, i64 5
  store [3 x i32] %packed, ptr addrspace(1) %sixth

  %to = getelementptr i32, ptr addrspace(1) %out, <5 x i64> <i64 9, i64 13, i64 10, i64 11, i64 14>
  call void @llvm.masked.scatter.v5i32.v5p1(<5 x i32> %gathered, <5 x ptr addrspace(1)> %to, i32 4, <5 x i1> %mask)
  ret void
}
