; HIP's `__device__ int *p = &table[1];`, where the code uses `table` too.
; expect: 16 b
target triple = "spir64-unknown-unknown"

@table = addrspace(1) global [5 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55]
@p = addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) addrspacecast (ptr addrspace(1) @table to ptr addrspace(4)), i64 4)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %q = load ptr addrspace(4), ptr addrspace(1) @p
  %x = load i32, ptr addrspace(4) %q
  %y = load i32, ptr addrspace(4) addrspacecast (ptr addrspace(1) @table to ptr addrspace(4))
  %o = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %x, ptr addrspace(1) %out
  store i32 %y, ptr addrspace(1) %o
  ret void
}
