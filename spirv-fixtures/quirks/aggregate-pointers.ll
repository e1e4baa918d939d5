; expect: 3020100
target triple = "spir64-unknown-unknown"

%inner = type { float addrspace(1)*, i32 }

define internal spir_func %inner @wrap(float addrspace(1)* %pointer) noinline {
  %inner = insertvalue %inner zeroinitializer, float addrspace(1)* %pointer, 0
  ret %inner %inner
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %floats = bitcast i32 addrspace(1)* %in to float addrspace(1)*
  %inner = call spir_func %inner @wrap(float addrspace(1)* %floats)
  %outer = insertvalue { i32, %inner } undef, %inner %inner, 1
  %pointer = extractvalue { i32, %inner } %outer, 1, 0
  %float = load float, float addrspace(1)* %pointer
  %word = bitcast float %float to i32
  store i32 %word, i32 addrspace(1)* %out
  ret void
}
