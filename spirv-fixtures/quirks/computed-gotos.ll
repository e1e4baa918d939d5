; expect: 7
target triple = "spir64-unknown-unknown"

@targets = internal addrspace(1) global [2 x i8*] [i8* blockaddress(@k, %even), i8* blockaddress(@k, %odd)]

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
entry:
  %word = load i32, i32 addrspace(1)* %in
  %index = and i32 %word, 1
  %slot = getelementptr [2 x i8*], [2 x i8*] addrspace(1)* @targets, i32 0, i32 %index
  %target = load volatile i8*, i8* addrspace(1)* %slot
  indirectbr i8* %target, [label %even, label %odd, label %even]
odd:
  br label %even
even:
  %result = phi i32 [7, %entry], [7, %entry], [9, %odd]
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
