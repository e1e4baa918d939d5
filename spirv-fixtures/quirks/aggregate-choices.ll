; expect: 3020100
target triple = "spir64-unknown-unknown"

define internal spir_func { i32, i32 } @pair(i32 %x) noinline {
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %x, 1
  ret { i32, i32 } %pair
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %called = call spir_func { i32, i32 } @pair(i32 %word)
  %zero = icmp eq i32 %word, 0
  %chosen = select i1 %zero, { i32, i32 } { i32 1, i32 2 }, { i32, i32 } %called
  %member = extractvalue { i32, i32 } %chosen, 1
  store i32 %member, i32 addrspace(1)* %out
  ret void
}
