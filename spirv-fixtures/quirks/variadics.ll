; expect: 3020105
target triple = "spir64-unknown-unknown"

declare void @llvm.va_start(i8*)

define internal spir_func i32 @sum(i32 %first, ...) noinline {
  %list = alloca i8*
  %address = bitcast i8** %list to i8*
  call void @llvm.va_start(i8* %address)
  %second = va_arg i8** %list, i32
  %sum = add i32 %first, %second
  ret i32 %sum
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %word = load i32, i32 addrspace(1)* %in
  %result = call spir_func i32 (i32, ...) @sum(i32 5, i32 %word)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
