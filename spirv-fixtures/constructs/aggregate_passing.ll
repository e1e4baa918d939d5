; Structs with pointers, odd vectors and odd widths in them are passed, returned and chosen in a loop.
; expect: f0e0d0c 6 20100
target triple = "spir64-unknown-unknown"

%cursor = type { ptr addrspace(1), { <5 x i8>, i24 }, i1 }

define internal spir_func %cursor @step(%cursor %old) noinline {
  %at = extractvalue %cursor %old, 0
  %next = getelementptr i32, ptr addrspace(1) %at, i64 1
  %moved = insertvalue %cursor %old, ptr addrspace(1) %next, 0
  %lanes = extractvalue %cursor %old, 1, 0
  %more = add <5 x i8> %lanes, <i8 0, i8 0, i8 0, i8 0, i8 2>
  %new = insertvalue %cursor %moved, <5 x i8> %more, 1, 0
  ret %cursor %new
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %narrow = load i24, ptr addrspace(1) %in
  %placed = insertvalue %cursor zeroinitializer, ptr addrspace(1) %in, 0
  %first = insertvalue %cursor %placed, i24 %narrow, 1, 1
  br label %loop
loop:
  %old = phi %cursor [%first, %entry], [%new, %loop]
  %turn = phi i32 [0, %entry], [%next, %loop]
  %new = call spir_func %cursor @step(%cursor %old)
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  %at = extractvalue %cursor %new, 0
  %word = load i32, ptr addrspace(1) %at
  %lanes = extractvalue %cursor %new, 1, 0
  %lane = extractelement <5 x i8> %lanes, i32 4
  %count = zext i8 %lane to i32
  %kept = extractvalue %cursor %new, 1, 1
  %wide = zext i24 %kept to i32
  %a = insertelement <3 x i32> poison, i32 %word, i32 0
  %b = insertelement <3 x i32> %a, i32 %count, i32 1
  %c = insertelement <3 x i32> %b, i32 %wide, i32 2
  store <3 x i32> %c, ptr addrspace(1) %out
  ret void
}
