; The first loop gets a truncation to an odd width, and the second a sum in one.
; expect: afaeadac 10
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
  %high = lshr i32 %word, 24
  %past = add i32 %high, 3
  %count = and i32 %past, 3
  %is.empty = icmp eq i32 %count, 0
  br i1 %is.empty, label %exit, label %countdown
countdown:
  %left = phi i32 [%count, %end], [%fewer, %countdown]
  %total = phi i64 [1, %end], [%grown, %countdown]
  %long = zext i32 %left to i64
  %thrice = mul i64 %total, 3
  %grown = add i64 %thrice, %long
  %fewer = add i32 %left, -1
  %is.over = icmp eq i32 %fewer, 0
  br i1 %is.over, label %last, label %countdown
last:
  %second = getelementptr i32, i32 addrspace(1)* %out, i64 1
  %result = trunc i64 %grown to i32
  store i32 %result, i32 addrspace(1)* %second
  br label %exit
exit:
  ret void
}
