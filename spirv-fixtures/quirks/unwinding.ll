; expect: 1
target triple = "spir64-unknown-unknown"

declare i32 @personality()

define internal spir_func i32 @one() noinline {
  ret i32 1
}

define internal spir_func i32 @guarded() noinline personality i32 ()* @personality {
  %word = invoke spir_func i32 @one() to label %done unwind label %clean
done:
  ret i32 %word
clean:
  %thrown = landingpad { i8*, i32 } cleanup
  resume { i8*, i32 } %thrown
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = call spir_func i32 @guarded()
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
