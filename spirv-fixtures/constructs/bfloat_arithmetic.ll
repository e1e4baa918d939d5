; Each word is a checksum of one operation on every bfloat, from exact arithmetic on fractions.
; expect: 6405bda4 3c993d9a d1191dd4 6ac30ba1 80db5013 1d8a8084
target triple = "spir64-unknown-unknown"

define internal spir_func void @add(ptr addrspace(1) %out, i64 %index, bfloat %x) noinline {
  %is.nan = fcmp uno bfloat %x, 0xR0000
  %bits = bitcast bfloat %x to i16
  %wide = zext i16 %bits to i32
  %word = select i1 %is.nan, i32 1, i32 %wide
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %index
  %old = load i32, ptr addrspace(1) %place
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %word
  store i32 %new, ptr addrspace(1) %place
  ret void
}

declare bfloat @llvm.maximum.bf16(bfloat, bfloat)

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %count = phi i32 [0, %entry], [%next, %loop]
  %i = trunc i32 %count to i16
  %j = mul i16 %i, 40503
  %low = insertelement <2 x i16> poison, i16 %j, i32 0
  %both = insertelement <2 x i16> %low, i16 %i, i32 1
  %pair = bitcast <2 x i16> %both to <2 x bfloat>
  %a = extractelement <2 x bfloat> %pair, i32 1
  %b = extractelement <2 x bfloat> %pair, i32 0
  %sum = fadd bfloat %a, %b
  call spir_func void @add(ptr addrspace(1) %out, i64 0, bfloat %sum)
  %product = fmul bfloat %a, %b
  call spir_func void @add(ptr addrspace(1) %out, i64 1, bfloat %product)
  %quotient = fdiv bfloat %a, %b
  call spir_func void @add(ptr addrspace(1) %out, i64 2, bfloat %quotient)
  %float = bitcast <2 x bfloat> %pair to float
  %rounded = fptrunc float %float to bfloat
  call spir_func void @add(ptr addrspace(1) %out, i64 3, bfloat %rounded)
  %int = bitcast <2 x i16> %both to i32
  %converted = sitofp i32 %int to bfloat
  call spir_func void @add(ptr addrspace(1) %out, i64 4, bfloat %converted)
  %larger = call bfloat @llvm.maximum.bf16(bfloat %a, bfloat %b)
  call spir_func void @add(ptr addrspace(1) %out, i64 5, bfloat %larger)
  %next = add i32 %count, 1
  %is.done = icmp eq i32 %next, 65536
  br i1 %is.done, label %exit, label %loop
exit:
  ret void
}
