; The extension for bfloat has a dot product, which OpenCL C lacks.
declare spir_func bfloat @_Z3dotDv2_DF16bS_(<2 x bfloat>, <2 x bfloat>)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %pair = load <2 x bfloat>, ptr addrspace(1) %in
  %square = call spir_func bfloat @_Z3dotDv2_DF16bS_(<2 x bfloat> %pair, <2 x bfloat> %pair)
  store bfloat %square, ptr addrspace(1) %out
  ret void
}
