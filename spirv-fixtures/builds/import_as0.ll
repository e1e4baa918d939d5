; An imported variable in address space 0, which the backends make a local variable.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
@g = external global i32
define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %v = load i32, i32* @g
  store i32 %v, i32 addrspace(1)* %out
  ret void
}
