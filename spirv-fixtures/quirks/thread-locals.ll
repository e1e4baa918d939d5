; expect: 7 9
; never: OpVariable %_ptr_CrossWorkgroup
target triple = "spir64-unknown-unknown"

@counts = internal thread_local global [2 x i32] [i32 5, i32 9]

define internal spir_func void @count() noinline {
  %old = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @counts, i64 0, i64 0)
  %new = add i32 %old, 1
  store i32 %new, i32* getelementptr ([2 x i32], [2 x i32]* @counts, i64 0, i64 0)
  ret void
}

define internal spir_func void @count_twice() noinline {
  call spir_func void @count()
  call spir_func void @count()
  ret void
}

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  call spir_func void @count_twice()
  %first = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @counts, i64 0, i64 0)
  store i32 %first, i32 addrspace(1)* %out
  %second = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @counts, i64 0, i64 1)
  %out.1 = getelementptr i32, i32 addrspace(1)* %out, i64 1
  store i32 %second, i32 addrspace(1)* %out.1
  ret void
}
