; says: `shared` cannot be thread-local, since it is shared with another module
target triple = "spir64-unknown-unknown"
@shared = external thread_local global i32
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr @shared
  store i32 %word, ptr addrspace(1) %out
  ret void
}
