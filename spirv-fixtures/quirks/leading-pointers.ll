; expect: 3020100
; pointers: opaque
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %record = alloca { ptr addrspace(1), i32 }
  %unused = load ptr addrspace(1), ptr %record
  %second = getelementptr i8, ptr %record, i64 8
  %word = load i32, ptr addrspace(1) %in
  store i32 %word, ptr %second
  %read = load i32, ptr %second
  store i32 %read, ptr addrspace(1) %out
  ret void
}
