; A kernel takes a struct by reference.
target triple = "spir64-unknown-unknown"

%settings = type { i32, float, i64 }

define spir_kernel void @k(ptr byref(%settings) align 8 %given, ptr addrspace(1) %out) {
  %count = load i32, ptr %given
  store i32 %count, ptr addrspace(1) %out
  ret void
}
