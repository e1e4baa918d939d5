; says: --spirv-ext=+SPV_INTEL_function_pointers
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @one() { ret i32 1 }
define internal spir_func i32 @two() { ret i32 2 }

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %in
  %zero = icmp eq i8 %byte, 0
  %f = select i1 %zero, ptr @two, ptr @one
  %r = call spir_func i32 %f()
  store i32 %r, ptr addrspace(1) %out
  ret void
}
