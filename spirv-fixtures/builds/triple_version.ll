; expect: 03020100 07060504
; The limit is only in the triple, and a select of vectors by one condition needs SPIR-V 1.4.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64v1.2-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %v = load <2 x i32>, ptr addrspace(1) %in
  %w = load <2 x i32>, ptr addrspace(1) %out
  %e = extractelement <2 x i32> %v, i32 0
  %c = icmp ne i32 %e, 0
  %s = select i1 %c, <2 x i32> %v, <2 x i32> %w
  store <2 x i32> %s, ptr addrspace(1) %out
  ret void
}
