; expect: 0 0
; refused by: llvm-spirv-15
; never: "hook"
target triple = "spir64-unknown-unknown"

@limit = extern_weak addrspace(1) global i32

declare extern_weak spir_func void @hook()

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
  %has.hook = icmp ne void ()* @hook, null
  br i1 %has.hook, label %call, label %done
call:
  call spir_func void @hook()
  br label %done
done:
  %word = zext i1 %has.hook to i32
  store i32 %word, i32 addrspace(1)* %out
  %has.limit = icmp ne i32 addrspace(1)* @limit, null
  %word.1 = zext i1 %has.limit to i32
  %out.1 = getelementptr i32, i32 addrspace(1)* %out, i64 1
  store i32 %word.1, i32 addrspace(1)* %out.1
  ret void
}
