; always: "counter" Export
; always: "one" Export
target triple = "spir64-unknown-unknown"

@counter = hidden addrspace(1) global i32 5

define hidden spir_func i32 @one() {
  ret i32 1
}
