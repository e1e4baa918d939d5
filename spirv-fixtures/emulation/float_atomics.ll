; Atomics on floats and on neighbouring bytes, which many work-items apply at once.
target triple = "spir64-unknown-unknown"

declare spir_func float @_Z21__spirv_AtomicFAddEXTPU3AS1fiif(ptr addrspace(1), i32, i32, float)
declare spir_func float @_Z21__spirv_AtomicFMinEXTPU3AS1fiif(ptr addrspace(1), i32, i32, float)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %least = getelementptr float, ptr addrspace(1) %out, i64 1
  %byte = getelementptr i8, ptr addrspace(1) %out, i64 8
  %next = getelementptr i8, ptr addrspace(1) %out, i64 9
  call spir_func float @_Z21__spirv_AtomicFAddEXTPU3AS1fiif(ptr addrspace(1) %out, i32 1, i32 0, float 0.5)
  call spir_func float @_Z21__spirv_AtomicFMinEXTPU3AS1fiif(ptr addrspace(1) %least, i32 1, i32 0, float -2.0)
  atomicrmw add ptr addrspace(1) %byte, i8 3 monotonic
  atomicrmw sub ptr addrspace(1) %next, i8 1 monotonic
  ret void
}
