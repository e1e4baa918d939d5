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
    InstallFatalErrorHandler(extern "C" fn(Text));
    ResetFatalErrorHandler();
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
    CreatePassBuilderOptions() -> Ref;
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, Text, Ref, Ref) -> Ref;
    ConsumeError(Ref);
    GetTargetFromTriple(Text, *mut Ref, *mut *mut c_char) -> c_int;
    CreateTargetMachine(Ref, Text, Text, Text, c_int, c_int, c_int) -> Ref;
    TargetMachineEmitToFile(Ref, Ref, Text, c_int, *mut *mut c_char) -> c_int;

    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    GetFirstBasicBlock(Ref) -> Ref;
    GetNextBasicBlock(Ref) -> Ref;
    GetFirstInstruction(Ref) -> Ref;
    GetNextInstruction(Ref) -> Ref;
    GetFirstUse(Ref) -> Ref;
    IsAFunction(Ref) -> Ref;
    IsAGlobalValue(Ref) -> Ref;
    IsAInstruction(Ref) -> Ref;
    IsAUser(Ref) -> Ref;
    IsAConstantInt(Ref) -> Ref;
    GetValueName2(Ref, *mut usize) -> Text;
    CountParams(Ref) -> c_uint;
    GetFunctionCallConv(Ref) -> c_uint;
    GetInstructionOpcode(Ref) -> c_int;
    GetICmpPredicate(Ref) -> c_int;
    GetNumOperands(Ref) -> c_int;
    GetOperand(Ref, c_uint) -> Ref;
    SetOperand(Ref, c_uint, Ref);
    PrintValueToString(Ref) -> *mut c_char;
    GetNumArgOperands(Ref) -> c_uint;
    GetCalledValue(Ref) -> Ref;
    GetMDString(Ref, *mut c_uint) -> Text;
    GetDebugLocDirectory(Ref, *mut c_uint) -> Text;
    GetDebugLocFilename(Ref, *mut c_uint) -> Text;
    GetDebugLocLine(Ref) -> c_uint;
    GetDebugLocColumn(Ref) -> c_uint;
    InstructionGetDebugLoc(Ref) -> Ref;
    InstructionSetDebugLoc(Ref, Ref);

    TypeOf(Ref) -> Ref;
    GlobalGetValueType(Ref) -> Ref;
    GetAllocatedType(Ref) -> Ref;
    GetGEPSourceElementType(Ref) -> Ref;
    GetTypeContext(Ref) -> Ref;
    ConstNull(Ref) -> Ref;
    GetTypeKind(Ref) -> c_int;
    GetIntTypeWidth(Ref) -> c_uint;
    GetPointerAddressSpace(Ref) -> c_uint;
    GetVectorSize(Ref) -> c_uint;
    GetNumContainedTypes(Ref) -> c_uint;
    GetSubtypes(Ref, *mut Ref);

    GetEnumAttributeKindForName(Text, usize) -> c_uint;
    GetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
    GetCallSiteEnumAttribute(Ref, c_uint, c_uint) -> Ref;
    GetEnumAttributeValue(Ref) -> u64;
    CreateEnumAttribute(Ref, c_uint, u64) -> Ref;
    AddAttributeAtIndex(Ref, c_uint, Ref);
    RemoveEnumAttributeAtIndex(Ref, c_uint, c_uint);

    FunctionType(Ref, *mut Ref, c_uint, c_int) -> Ref;
    GetNamedFunction(Ref, Text) -> Ref;
    AddFunction(Ref, Text, Ref) -> Ref;
    DeleteFunction(Ref);
    SetFunctionCallConv(Ref, c_uint);
    SetInstructionCallConv(Ref, c_uint);
    CreateBuilderInContext(Ref) -> Ref;
    DisposeBuilder(Ref);
    PositionBuilderBefore(Ref, Ref);
    BuildCall2(Ref, Ref, Ref, *mut Ref, c_uint, Text) -> Ref;
    AppendBasicBlockInContext(Ref, Ref, Text) -> Ref;
    PositionBuilderAtEnd(Ref, Ref);
    BuildUnreachable(Ref) -> Ref;
    ReplaceAllUsesWith(Ref, Ref);
    InstructionEraseFromParent(Ref);
}
