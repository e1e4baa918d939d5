
; The entry point for words.rs, whose pointers are all in address space 0.
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %input = addrspacecast ptr addrspace(1) %in to ptr
  %output = addrspacecast ptr addrspace(1) %out to ptr
  call void @words(ptr %input, ptr %output)
  ret void
}
