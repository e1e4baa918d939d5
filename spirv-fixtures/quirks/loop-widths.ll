; expect: afaeadac
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {
entry:
  %place = getelementptr i32, i32 addrspace(1)* %in, i64 11
  %word = load i32, i32 addrspace(1)* %place
  %masked = and i32 %word, 56
  %wide = zext i32 %masked to i64
  %start = add i64 %wide, 3
  br label %loop
loop:
  %index = phi i64 [%start, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %at = getelementptr inbounds i32, i32 addrspace(1)* %in, i64 %index
  %read = load i32, i32 addrspace(1)* %at
  %more = xor i32 %sum, %read
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, 60
  br i1 %done, label %end, label %loop
end:
  store i32 %more, i32 addrspace(1)* %out
  ret void
}
