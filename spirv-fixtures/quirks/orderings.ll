; 784 is sequential consistency for local and global memory, and 772 is a release for both.
; expect: 3020100 1
; always: %uint_784
; always: %uint_772
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  store i32 %word, i32 addrspace(1)* %out
  fence seq_cst
  %out.1 = getelementptr i32, i32 addrspace(1)* %out, i64 1
  atomicrmw add i32 addrspace(1)* %out.1, i32 1 release
  ret void
}
