; always: "counter" Import
target triple = "spir64-unknown-unknown"

@counter = external hidden addrspace(1) global i32

define spir_func i32 @read() {
  %word = load i32, i32 addrspace(1)* @counter
  ret i32 %word
}
