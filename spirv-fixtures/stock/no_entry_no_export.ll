; A unit with nothing but a private variable.
target triple = "spir64-unknown-unknown"

@spare = internal addrspace(1) global i32 1
