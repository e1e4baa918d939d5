; expect: 3020100
; The optimizer describes a variable that it has removed by an expression over several values.
target triple = "spir64-unknown-unknown"

declare void @llvm.dbg.value(metadata, metadata, metadata)

define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) !dbg !3 {
  %word = load i32, i32 addrspace(1)* %in, !dbg !7
  call void @llvm.dbg.value(metadata i32 %word, metadata !5, metadata !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_unsigned, DW_OP_LLVM_convert, 64, DW_ATE_unsigned, DW_OP_stack_value)), !dbg !7
  store i32 %word, i32 addrspace(1)* %out, !dbg !7
  ret void, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "wide", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!7 = !DILocation(line: 2, scope: !3)
