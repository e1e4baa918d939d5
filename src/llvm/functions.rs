//! The functions of LLVM's C API that are used, without their `LLVM` prefix.

use std::ffi::{c_char, c_int, c_uint, c_void};

pub(super) type Ref = *mut c_void;
pub(super) type Text = *const c_char;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Functions {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            pub(super) fn find(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: each type below is the function's declaration in `llvm-c/*.h`.
                unsafe { Ok(Self { $($name: *library.get(concat!("LLVM", stringify!($name)))?,)* }) }
            }
        }
    };
}

functions! {
    InstallFatalErrorHandler(unsafe extern "C" fn(Text));
    ResetFatalErrorHandler();
    ParseCommandLineOptions(c_int, *const Text, Text);
    ContextCreate() -> Ref;
    ContextSetDiscardValueNames(Ref, c_int);
    ContextDispose(Ref);
    CreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Ref;
    ParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> c_int;
    VerifyModule(Ref, c_int, *mut *mut c_char) -> c_int;
    DisposeMessage(*mut c_char);
    WriteBitcodeToMemoryBuffer(Ref) -> Ref;
    GetBufferStart(Ref) -> Text;
    GetBufferSize(Ref) -> usize;
    DisposeMemoryBuffer(Ref);
    PrintModuleToString(Ref) -> *mut c_char;
    GetModuleDebugMetadataVersion(Ref) -> c_uint;
    GetTarget(Ref) -> Text;
    SetTarget(Ref, Text);
    CreatePassBuilderOptions() -> Ref;
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, Text, Ref, Ref) -> Ref;
    GetErrorMessage(Ref) -> *mut c_char;
    DisposeErrorMessage(*mut c_char);
    GetTargetFromTriple(Text, *mut Ref, *mut *mut c_char) -> c_int;
    CreateTargetMachine(Ref, Text, Text, Text, c_int, c_int, c_int) -> Ref;
    DisposeTargetMachine(Ref);
    CreateTargetDataLayout(Ref) -> Ref;
    CopyStringRepOfTargetData(Ref) -> *mut c_char;
    DisposeTargetData(Ref);
    TargetMachineEmitToFile(Ref, Ref, Text, c_int, *mut *mut c_char) -> c_int;

    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    GetFirstGlobalAlias(Ref) -> Ref;
    GetNextGlobalAlias(Ref) -> Ref;
    GetFirstParam(Ref) -> Ref;
    GetNextParam(Ref) -> Ref;
    GetFirstBasicBlock(Ref) -> Ref;
    GetNextBasicBlock(Ref) -> Ref;
    GetFirstInstruction(Ref) -> Ref;
    GetNextInstruction(Ref) -> Ref;
    GetBasicBlockTerminator(Ref) -> Ref;
    GetInstructionParent(Ref) -> Ref;
    GetBasicBlockParent(Ref) -> Ref;
    GetFirstUse(Ref) -> Ref;
    GetNextUse(Ref) -> Ref;
    GetUser(Ref) -> Ref;

    GetValueKind(Ref) -> c_int;
    IsAInstruction(Ref) -> Ref;
    IsAUndefValue(Ref) -> Ref;
    IsAConstant(Ref) -> Ref;
    IsAInlineAsm(Ref) -> Ref;
    GetValueName2(Ref, *mut usize) -> Text;
    SetValueName2(Ref, Text, usize);
    PrintValueToString(Ref) -> *mut c_char;
    GetNumOperands(Ref) -> c_int;
    GetOperand(Ref, c_uint) -> Ref;
    SetOperand(Ref, c_uint, Ref);
    GetMDString(Ref, *mut c_uint) -> Text;
    ReplaceAllUsesWith(Ref, Ref);

    GetInstructionOpcode(Ref) -> c_int;
    GetConstOpcode(Ref) -> c_int;
    GetICmpPredicate(Ref) -> c_int;
    GetFCmpPredicate(Ref) -> c_int;
    GetNumIndices(Ref) -> c_uint;
    GetIndices(Ref) -> *const c_uint;
    GetNumMaskElements(Ref) -> c_uint;
    GetMaskValue(Ref, c_uint) -> c_int;
    GetIncomingBlock(Ref, c_uint) -> Ref;
    AddIncoming(Ref, *mut Ref, *mut Ref, c_uint);
    GetAlignment(Ref) -> c_uint;
    SetAlignment(Ref, c_uint);
    GetVolatile(Ref) -> c_int;
    SetVolatile(Ref, c_int);
    GetOrdering(Ref) -> c_int;
    SetOrdering(Ref, c_int);
    GetCmpXchgSuccessOrdering(Ref) -> c_int;
    GetCmpXchgFailureOrdering(Ref) -> c_int;
    GetAtomicRMWBinOp(Ref) -> c_int;
    GetNumArgOperands(Ref) -> c_uint;
    GetCalledValue(Ref) -> Ref;
    GetCalledFunctionType(Ref) -> Ref;
    GetInstructionCallConv(Ref) -> c_uint;
    SetInstructionCallConv(Ref, c_uint);
    GetDebugLocDirectory(Ref, *mut c_uint) -> Text;
    GetDebugLocFilename(Ref, *mut c_uint) -> Text;
    GetDebugLocLine(Ref) -> c_uint;
    GetDebugLocColumn(Ref) -> c_uint;
    InstructionEraseFromParent(Ref);
    InstructionRemoveFromParent(Ref);
    SetTailCall(Ref, c_int);
    GetMDKindIDInContext(Ref, Text, c_uint) -> c_uint;
    SetMetadata(Ref, c_uint, Ref);

    TypeOf(Ref) -> Ref;
    GlobalGetValueType(Ref) -> Ref;
    GetAllocatedType(Ref) -> Ref;
    GetGEPSourceElementType(Ref) -> Ref;
    GetTypeContext(Ref) -> Ref;
    GetTypeKind(Ref) -> c_int;
    GetIntTypeWidth(Ref) -> c_uint;
    GetPointerAddressSpace(Ref) -> c_uint;
    GetVectorSize(Ref) -> c_uint;
    GetArrayLength(Ref) -> c_uint;
    GetNumContainedTypes(Ref) -> c_uint;
    GetSubtypes(Ref, *mut Ref);
    IsFunctionVarArg(Ref) -> c_int;
    TypeIsSized(Ref) -> c_int;
    VoidTypeInContext(Ref) -> Ref;
    FloatTypeInContext(Ref) -> Ref;
    IntTypeInContext(Ref, c_uint) -> Ref;
    PointerType(Ref, c_uint) -> Ref;
    VectorType(Ref, c_uint) -> Ref;
    ArrayType(Ref, c_uint) -> Ref;
    StructTypeInContext(Ref, *mut Ref, c_uint, c_int) -> Ref;
    FunctionType(Ref, *mut Ref, c_uint, c_int) -> Ref;

    GetDataLayoutStr(Ref) -> Text;
    SetDataLayout(Ref, Text);
    GetModuleDataLayout(Ref) -> Ref;
    ABISizeOfType(Ref, Ref) -> u64;
    SizeOfTypeInBits(Ref, Ref) -> u64;
    ABIAlignmentOfType(Ref, Ref) -> c_uint;
    OffsetOfElement(Ref, Ref, c_uint) -> u64;

    ConstNull(Ref) -> Ref;
    GetUndef(Ref) -> Ref;
    IsNull(Ref) -> c_int;
    ConstIntOfArbitraryPrecision(Ref, c_uint, *const u64) -> Ref;
    ConstVector(*mut Ref, c_uint) -> Ref;
    ConstArray(Ref, *mut Ref, c_uint) -> Ref;
    ConstNamedStruct(Ref, *mut Ref, c_uint) -> Ref;
    ConstBitCast(Ref, Ref) -> Ref;
    ConstPointerCast(Ref, Ref) -> Ref;
    ConstIntToPtr(Ref, Ref) -> Ref;
    GetAggregateElement(Ref, c_uint) -> Ref;

    GetEnumAttributeKindForName(Text, usize) -> c_uint;
    GetEnumAttributeValue(Ref) -> u64;
    GetTypeAttributeValue(Ref) -> Ref;
    CreateEnumAttribute(Ref, c_uint, u64) -> Ref;
    CreateTypeAttribute(Ref, c_uint, Ref) -> Ref;
    GetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
    GetCallSiteEnumAttribute(Ref, c_uint, c_uint) -> Ref;
    AddAttributeAtIndex(Ref, c_uint, Ref);
    AddCallSiteAttribute(Ref, c_uint, Ref);
    RemoveEnumAttributeAtIndex(Ref, c_uint, c_uint);
    RemoveCallSiteEnumAttribute(Ref, c_uint, c_uint);
    GetAttributeCountAtIndex(Ref, c_uint) -> c_uint;
    GetCallSiteAttributeCount(Ref, c_uint) -> c_uint;
    GetAttributesAtIndex(Ref, c_uint, *mut Ref);
    GetCallSiteAttributes(Ref, c_uint, *mut Ref);

    GetNamedFunction(Ref, Text) -> Ref;
    AddFunction(Ref, Text, Ref) -> Ref;
    DeleteFunction(Ref);
    AddGlobalInAddressSpace(Ref, Ref, Text, c_uint) -> Ref;
    DeleteGlobal(Ref);
    SetInitializer(Ref, Ref);
    IsGlobalConstant(Ref) -> c_int;
    SetGlobalConstant(Ref, c_int);
    IsExternallyInitialized(Ref) -> c_int;
    SetExternallyInitialized(Ref, c_int);
    IsThreadLocal(Ref) -> c_int;
    GetLinkage(Ref) -> c_int;
    SetLinkage(Ref, c_int);
    GetVisibility(Ref) -> c_int;
    SetVisibility(Ref, c_int);
    GetSection(Ref) -> Text;
    SetSection(Ref, Text);
    GetFunctionCallConv(Ref) -> c_uint;
    SetFunctionCallConv(Ref, c_uint);
    HasPersonalityFn(Ref) -> c_int;
    SetPersonalityFn(Ref, Ref);
    GlobalCopyAllMetadata(Ref, *mut usize) -> Ref;
    ValueMetadataEntriesGetKind(Ref, c_uint) -> c_uint;
    ValueMetadataEntriesGetMetadata(Ref, c_uint) -> Ref;
    DisposeValueMetadataEntries(Ref);
    GlobalSetMetadata(Ref, c_uint, Ref);
    GlobalClearMetadata(Ref);
    AppendBasicBlockInContext(Ref, Ref, Text) -> Ref;
    InsertBasicBlockInContext(Ref, Ref, Text) -> Ref;
    RemoveBasicBlockFromParent(Ref);
    AppendExistingBasicBlock(Ref, Ref);
    BasicBlockAsValue(Ref) -> Ref;
    BlockAddress(Ref, Ref) -> Ref;
    GetNumSuccessors(Ref) -> c_uint;
    GetSuccessor(Ref, c_uint) -> Ref;
    SetSuccessor(Ref, c_uint, Ref);

    CreateBuilderInContext(Ref) -> Ref;
    DisposeBuilder(Ref);
    PositionBuilderBefore(Ref, Ref);
    PositionBuilderAtEnd(Ref, Ref);
    BuildBinOp(Ref, c_int, Ref, Ref, Text) -> Ref;
    BuildCast(Ref, c_int, Ref, Ref, Text) -> Ref;
    BuildPointerCast(Ref, Ref, Ref, Text) -> Ref;
    BuildICmp(Ref, c_int, Ref, Ref, Text) -> Ref;
    BuildFCmp(Ref, c_int, Ref, Ref, Text) -> Ref;
    BuildFNeg(Ref, Ref, Text) -> Ref;
    BuildFreeze(Ref, Ref, Text) -> Ref;
    BuildSelect(Ref, Ref, Ref, Ref, Text) -> Ref;
    BuildPhi(Ref, Ref, Text) -> Ref;
    BuildExtractElement(Ref, Ref, Ref, Text) -> Ref;
    BuildInsertElement(Ref, Ref, Ref, Ref, Text) -> Ref;
    BuildExtractValue(Ref, Ref, c_uint, Text) -> Ref;
    BuildInsertValue(Ref, Ref, Ref, c_uint, Text) -> Ref;
    BuildGEP2(Ref, Ref, Ref, *mut Ref, c_uint, Text) -> Ref;
    BuildAlloca(Ref, Ref, Text) -> Ref;
    BuildLoad2(Ref, Ref, Ref, Text) -> Ref;
    BuildStore(Ref, Ref, Ref) -> Ref;
    BuildMemCpy(Ref, Ref, c_uint, Ref, c_uint, Ref) -> Ref;
    BuildMemMove(Ref, Ref, c_uint, Ref, c_uint, Ref) -> Ref;
    BuildAtomicCmpXchg(Ref, Ref, Ref, Ref, c_int, c_int, c_int) -> Ref;
    BuildCall2(Ref, Ref, Ref, *mut Ref, c_uint, Text) -> Ref;
    InsertIntoBuilder(Ref, Ref);
    BuildBr(Ref, Ref) -> Ref;
    BuildCondBr(Ref, Ref, Ref, Ref) -> Ref;
    BuildSwitch(Ref, Ref, Ref, c_uint) -> Ref;
    AddCase(Ref, Ref, Ref);
    BuildRet(Ref, Ref) -> Ref;
    BuildRetVoid(Ref) -> Ref;
    BuildUnreachable(Ref) -> Ref;
}
