; A blocking read of a pipe. The instruction has no result.
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(target("spirv.Pipe", 0) %source, ptr addrspace(1) %out) {
  %slot = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  call spir_func void @_Z29__spirv_ReadPipeBlockingINTEL8ocl_pipePU3AS4iii(target("spirv.Pipe", 0) %source, ptr addrspace(4) %slot, i32 4, i32 4)
  ret void
}

declare spir_func void @_Z29__spirv_ReadPipeBlockingINTEL8ocl_pipePU3AS4iii(target("spirv.Pipe", 0), ptr addrspace(4), i32, i32)
