; says: --spirv-ext=+SPV_KHR_bfloat16
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %c.p = getelementptr i8, ptr addrspace(1) %in, i64 3
  %c.8 = load i8, ptr addrspace(1) %c.p
  %c = zext i8 %c.8 to i32
  %x = uitofp i32 %c to float
  %h = fptrunc float %x to bfloat
  %m = fmul bfloat %h, 0xR3FC0
  %i = bitcast bfloat %m to i16
  %r = zext i16 %i to i32
  %f = fpext bfloat %m to float
  %s = bitcast float %f to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r, ptr addrspace(1) %out.0
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %s, ptr addrspace(1) %out.1
  ret void
}
