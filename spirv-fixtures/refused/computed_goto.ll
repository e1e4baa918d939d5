; says: no computed `goto`
target triple = "spir64-unknown-unknown"

@targets = addrspace(1) global [2 x ptr] [ptr blockaddress(@k, %even), ptr blockaddress(@k, %odd)]

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %index = load i32, ptr addrspace(1) %in
  %entry = getelementptr ptr, ptr addrspace(1) @targets, i32 %index
  %target = load ptr, ptr addrspace(1) %entry
  indirectbr ptr %target, [label %even, label %odd]
odd:
  store i32 1, ptr addrspace(1) %out
  ret void
even:
  ret void
}
