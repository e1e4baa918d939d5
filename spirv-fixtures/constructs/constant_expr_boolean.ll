; A constant expression cuts an odd address to one bit.
; pointers: opaque
; expect: 7
target triple = "spirv64-unknown-unknown"

@bytes = addrspace(1) global [4 x i8] zeroinitializer, align 2

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  br i1 ptrtoint (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @bytes, i64 1) to i1), label %odd, label %end
odd:
  store i32 7, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
