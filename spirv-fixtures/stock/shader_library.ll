; A library of shader functions, which is linked later.
target triple = "spirv-unknown-vulkan1.3-library"

define float @halve(float %x) {
  %r = fmul float %x, 0.5
  ret float %r
}
