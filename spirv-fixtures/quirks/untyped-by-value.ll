; expect: 0b0a0908
; translators get: --spirv-ext=+all
target triple = "spir64-unknown-unknown"

%triple = type { i32, i32, i32 }

define internal spir_func i32 @last(%triple* byval(%triple) align 4 %copy) noinline {
  %place = getelementptr %triple, %triple* %copy, i64 0, i32 2
  %word = load i32, i32* %place
  ret i32 %word
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %own = alloca %triple, align 4
  %from = getelementptr i32, i32 addrspace(1)* %in, i64 2
  %word = load i32, i32 addrspace(1)* %from
  %to = getelementptr %triple, %triple* %own, i64 0, i32 2
  store i32 %word, i32* %to
  %result = call spir_func i32 @last(%triple* byval(%triple) align 4 %own)
  store i32 %result, i32 addrspace(1)* %out
  ret void
}
