; expect: 0 0 3020100
; never: Alignment 0
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %first = alloca i32, align 256
  %second = alloca i32, align 4096
  %word = load i32, i32 addrspace(1)* %in
  store volatile i32 %word, i32* %first
  %copy = load volatile i32, i32* %first
  store volatile i32 %copy, i32* %second
  %read = load volatile i32, i32* %second

  %first.address = ptrtoint i32* %first to i32
  %first.rest = and i32 %first.address, 255
  store i32 %first.rest, i32 addrspace(1)* %out
  %second.address = ptrtoint i32* %second to i32
  %second.rest = and i32 %second.address, 4095
  %out.1 = getelementptr i32, i32 addrspace(1)* %out, i64 1
  store i32 %second.rest, i32 addrspace(1)* %out.1
  %out.2 = getelementptr i32, i32 addrspace(1)* %out, i64 2
  store i32 %read, i32 addrspace(1)* %out.2
  ret void
}
