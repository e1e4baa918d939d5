; expect: 3020100 0 0
target triple = "spir64-unknown-unknown"

define spir_func i32 @fill([2 x i32] addrspace(1)* %place, i32 %word) noinline {
  %array = insertvalue [2 x i32] zeroinitializer, i32 %word, 0
  store [2 x i32] %array, [2 x i32] addrspace(1)* %place
  %rest = urem i32 0, 1
  ret i32 %rest
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %place = bitcast i32 addrspace(1)* %out to [2 x i32] addrspace(1)*
  %zero = call spir_func i32 @fill([2 x i32] addrspace(1)* %place, i32 %word)
  ret void
}
