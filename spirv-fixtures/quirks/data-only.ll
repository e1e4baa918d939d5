; always: "counter" Export
target triple = "spir64-unknown-unknown"

@counter = addrspace(1) global i32 5
