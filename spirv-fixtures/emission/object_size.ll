; expect: 1c
; LLVM knows this size, although its pass skips optnone functions.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) noinline optnone {
  %array = alloca [40 x i8]
  %inside = getelementptr i8, ptr %array, i64 12
  %size = call i32 @llvm.objectsize.i32.p0(ptr %inside, i1 false, i1 true, i1 false)
  store i32 %size, ptr addrspace(1) %out
  ret void
}
