//! libLLVM, loaded at run time. Every call into it is in this file.
//!
//! Only functions that LLVM 15 to 23 share are used. The wrappers check the kind of a value before
//! they call a function that needs one kind, since the C API does not. One duty stays with the
//! caller: a [`Value`] must not be used after [`Ir::replace`] or [`Ir::erase_unused`] has removed it,
//! or after [`Ir::run_passes`].

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::diagnostic::{Error, Location, Result};

type Ref = *mut c_void;
type Text = *const c_char;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            fn find(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: each type below is the function's declaration in `llvm-c/*.h`.
                unsafe { Ok(Self { $($name: *library.get(concat!("LLVM", stringify!($name)))?,)* }) }
            }
        }
    };
}

functions! {
    InstallFatalErrorHandler(extern "C" fn(Text));
    ContextCreate() -> Ref;
    ContextDispose(Ref);
    CreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Ref;
    ParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> c_int;
    VerifyModule(Ref, c_int, *mut *mut c_char) -> c_int;
    DisposeMessage(*mut c_char);
    WriteBitcodeToMemoryBuffer(Ref) -> Ref;
    GetBufferStart(Ref) -> Text;
    GetBufferSize(Ref) -> usize;
    DisposeMemoryBuffer(Ref);
    GetTarget(Ref) -> Text;
    CreatePassBuilderOptions() -> Ref;
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, Text, Ref, Ref) -> Ref;
    ConsumeError(Ref);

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
    GetTypeKind(Ref) -> c_int;
    GetIntTypeWidth(Ref) -> c_uint;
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
    ReplaceAllUsesWith(Ref, Ref);
    InstructionEraseFromParent(Ref);
}

/// Calls a function of the library.
macro_rules! llvm {
    ($owner:expr, $name:ident($($argument:expr),*)) => {
        // SAFETY: handles come from one live module, and have the kind that the function needs,
        // as the file's header explains. Other pointers are to buffers that outlive the call.
        unsafe { ($owner.functions().$name)($($argument),*) }
    };
}

const FUNCTION_INDEX: c_uint = c_uint::MAX;
const SPIR_FUNC: c_uint = 75;
const SPIR_KERNEL: c_uint = 76;

pub(crate) struct Llvm {
    functions: Functions,
    pub(crate) path: PathBuf,
    /// LLVM 15 cannot tell its version, and is the oldest that works.
    pub(crate) major: u32,
    _library: libloading::Library,
}

impl Llvm {
    /// Two copies of LLVM cannot share a process, so the first one that is loaded serves for good.
    pub(crate) fn load(path: &Path) -> Result<&'static Self> {
        static LOADED: OnceLock<Llvm> = OnceLock::new();
        if let Some(llvm) = LOADED.get() {
            return Ok(llvm);
        }
        let failure = |cause: libloading::Error| {
            let cause =
                std::error::Error::source(&cause).map_or(cause.to_string(), |it| it.to_string());
            Error::tool(format!("cannot load `{}` as libLLVM: {cause}", path.display()))
        };
        // SAFETY: loading runs the library's initializers. It is the producer's or the user's
        // choice, and so is trusted as much as the producer.
        let library = unsafe { libloading::Library::new(path.as_os_str()) }.map_err(failure)?;
        let functions = Functions::find(&library).map_err(failure)?;
        let mut major = 15;
        // SAFETY: this is the declaration in `llvm-c/Core.h`, which allows null for the rest.
        unsafe {
            type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
            if let Ok(get_version) = library.get::<GetVersion>("LLVMGetVersion") {
                get_version(&raw mut major, null_mut(), null_mut());
            }
        }
        let llvm =
            LOADED.get_or_init(|| Self { functions, path: path.into(), major, _library: library });
        llvm!(llvm, InstallFatalErrorHandler(on_fatal_error));
        Ok(llvm)
    }

    fn functions(&self) -> &Functions {
        &self.functions
    }

    /// Reads bitcode or IR text. Fails with LLVM's own words.
    pub(crate) fn parse(&'static self, name: &str, bytes: &[u8]) -> Result<Ir, String> {
        let name = c_string(name);
        let mut ir = Ir { llvm: self, context: llvm!(self, ContextCreate()), module: null_mut() };
        let buffer = llvm!(
            self,
            CreateMemoryBufferWithMemoryRangeCopy(
                bytes.as_ptr().cast(),
                bytes.len(),
                name.as_ptr()
            )
        );
        let mut message = null_mut();
        if llvm!(self, ParseIRInContext(ir.context, buffer, &raw mut ir.module, &raw mut message))
            == 0
        {
            return Ok(ir);
        }
        let text = terminated(message);
        llvm!(self, DisposeMessage(message));
        Err(text.trim_end().into())
    }

    fn attribute_kind(&self, name: &str) -> c_uint {
        llvm!(self, GetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
    }
}

/// LLVM gives up on some damaged input by calling this, and cannot go on afterwards.
extern "C" fn on_fatal_error(reason: Text) {
    crate::toolchain::abandon(&format!("LLVM cannot read the input: {}", terminated(reason)));
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

fn terminated(text: Text) -> String {
    // SAFETY: LLVM gave this pointer as a C string, and has not freed it.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.unwrap_or_default().to_string_lossy().into()
}

fn sized(text: Text, length: usize) -> Option<Vec<u8>> {
    // SAFETY: LLVM gave this pointer together with this length, and has not freed it.
    (!text.is_null()).then(|| unsafe { std::slice::from_raw_parts(text.cast(), length) }.to_vec())
}

/// The string from a function that stores its length through a pointer.
fn counted(get: impl FnOnce(*mut c_uint) -> Text) -> Option<String> {
    let mut length = 0;
    let text = get(&raw mut length);
    sized(text, length as usize).map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// A list that LLVM hands out one element at a time.
fn chain(first: Ref, next: impl Fn(Ref) -> Ref) -> impl Iterator<Item = Ref> {
    let non_null = |element: Ref| (!element.is_null()).then_some(element);
    std::iter::successors(non_null(first), move |&element| non_null(next(element)))
}

/// A module, with the context that owns it.
pub(crate) struct Ir {
    pub(crate) llvm: &'static Llvm,
    context: Ref,
    module: Ref,
}

impl Drop for Ir {
    fn drop(&mut self) {
        llvm!(self, ContextDispose(self.context));
    }
}

impl Ir {
    fn functions(&self) -> &Functions {
        &self.llvm.functions
    }

    fn value(&self, raw: Ref) -> Value<'_> {
        Value { ir: self, raw }
    }

    pub(crate) fn triple(&self) -> String {
        terminated(llvm!(self, GetTarget(self.module)))
    }

    pub(crate) fn to_bitcode(&self) -> Vec<u8> {
        let buffer = llvm!(self, WriteBitcodeToMemoryBuffer(self.module));
        let bitcode =
            sized(llvm!(self, GetBufferStart(buffer)), llvm!(self, GetBufferSize(buffer)));
        llvm!(self, DisposeMemoryBuffer(buffer));
        bitcode.unwrap_or_default()
    }

    /// Runs function passes on the definitions that `picks` holds for, unless the module is too
    /// broken for that. Pipelines are spelled differently over time, and the first that parses runs.
    pub(super) fn run_passes(&self, spellings: &[&CStr], picks: impl Fn(Value) -> bool) {
        const RETURN_STATUS: c_int = 2;
        if llvm!(self, VerifyModule(self.module, RETURN_STATUS, null_mut())) != 0 {
            return;
        }
        // Passes skip exactly the `optnone` functions, and function passes remove no definition.
        let definitions = self.all_functions().filter(|it| it.has_body());
        let was_skipped: Vec<_> = definitions.map(|it| (it, it.has_attribute("optnone"))).collect();
        was_skipped
            .iter()
            .for_each(|&(function, _)| function.set_attribute("optnone", !picks(function)));
        let options = llvm!(self, CreatePassBuilderOptions());
        for pipeline in spellings {
            let error = llvm!(self, RunPasses(self.module, pipeline.as_ptr(), null_mut(), options));
            if error.is_null() {
                break;
            }
            llvm!(self, ConsumeError(error));
        }
        llvm!(self, DisposePassBuilderOptions(options));
        was_skipped.into_iter().for_each(|(function, was)| function.set_attribute("optnone", was));
    }

    /// The functions that the module defines or declares.
    pub(super) fn all_functions(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self, GetFirstFunction(self.module));
        chain(first, |it| llvm!(self, GetNextFunction(it))).map(|raw| self.value(raw))
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self, GetFirstGlobal(self.module));
        chain(first, |it| llvm!(self, GetNextGlobal(it))).map(|raw| self.value(raw))
    }

    /// The `spir_func` declaration of this name that takes `args` and gives `result`. `None` if
    /// the name belongs to a function of another type.
    pub(super) fn declare(&self, name: &str, result: Type, args: &[Value]) -> Option<Value<'_>> {
        let name = c_string(name);
        let mut parameters: Vec<Ref> = args.iter().map(|arg| arg.ty().raw).collect();
        let ty =
            llvm!(self, FunctionType(result.raw, parameters.as_mut_ptr(), args.len() as c_uint, 0));
        let mut function = llvm!(self, GetNamedFunction(self.module, name.as_ptr()));
        if function.is_null() {
            function = llvm!(self, AddFunction(self.module, name.as_ptr(), ty));
            llvm!(self, SetFunctionCallConv(function, SPIR_FUNC));
        }
        (llvm!(self, GlobalGetValueType(function)) == ty).then(|| self.value(function))
    }

    /// Calls a function from [`declare`](Self::declare) before `next`, at its source location.
    pub(super) fn call_before(&self, next: Value, callee: Value, args: &[Value]) -> Value<'_> {
        assert!(next.opcode().is_some() && callee.is_function());
        let (mut args, count): (Vec<Ref>, _) =
            (args.iter().map(|arg| arg.raw).collect(), args.len() as c_uint);
        let (builder, ty) = (
            llvm!(self, CreateBuilderInContext(self.context)),
            llvm!(self, GlobalGetValueType(callee.raw)),
        );
        llvm!(self, PositionBuilderBefore(builder, next.raw));
        let call = llvm!(
            self,
            BuildCall2(builder, ty, callee.raw, args.as_mut_ptr(), count, c"".as_ptr())
        );
        llvm!(self, DisposeBuilder(builder));
        llvm!(self, SetInstructionCallConv(call, SPIR_FUNC));
        let location = llvm!(self, InstructionGetDebugLoc(next.raw));
        llvm!(self, InstructionSetDebugLoc(call, location));
        self.value(call)
    }

    /// Erases an instruction, and gives its uses `new`.
    pub(super) fn replace(&self, old: Value, new: Value) {
        assert!(old.opcode().is_some() && old.ty().raw == new.ty().raw);
        llvm!(self, ReplaceAllUsesWith(old.raw, new.raw));
        llvm!(self, InstructionEraseFromParent(old.raw));
    }

    pub(super) fn erase_unused(&self, function: Value) {
        if function.is_function() && !function.is_used() {
            llvm!(self, DeleteFunction(function.raw));
        }
    }
}

/// The `LLVMOpcode` numbers that are told apart here.
pub(super) mod opcode {
    pub(crate) const SWITCH: i32 = 3;
    pub(crate) const ALLOCA: i32 = 26;
    pub(crate) const GET_ELEMENT_PTR: i32 = 29;
    pub(crate) const ICMP: i32 = 42;
    pub(crate) const CALL: i32 = 45;

    /// The name of an instruction that computes with integers.
    pub(crate) fn name(opcode: i32) -> Option<&'static str> {
        const NAMES: [(i32, &str); 25] = [
            (8, "add"),
            (10, "sub"),
            (12, "mul"),
            (14, "udiv"),
            (15, "sdiv"),
            (17, "urem"),
            (18, "srem"),
            (20, "shl"),
            (21, "lshr"),
            (22, "ashr"),
            (23, "and"),
            (24, "or"),
            (25, "xor"),
            (30, "trunc"),
            (31, "zext"),
            (32, "sext"),
            (33, "fptoui"),
            (34, "fptosi"),
            (35, "uitofp"),
            (36, "sitofp"),
            (39, "ptrtoint"),
            (40, "inttoptr"),
            (41, "bitcast"),
            (ICMP, "icmp"),
            (68, "freeze"),
        ];
        NAMES.iter().find(|(number, _)| *number == opcode).map(|(_, name)| *name)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value<'ir> {
    ir: &'ir Ir,
    raw: Ref,
}

impl<'ir> Value<'ir> {
    fn functions(&self) -> &Functions {
        self.ir.functions()
    }

    /// Tells values apart, for as long as they live.
    pub(super) fn key(self) -> usize {
        self.raw as usize
    }

    pub(super) fn name(self) -> String {
        let mut length = 0;
        let text = llvm!(self, GetValueName2(self.raw, &raw mut length));
        String::from_utf8_lossy(&sized(text, length).unwrap_or_default()).into()
    }

    pub(super) fn ty(self) -> Type<'ir> {
        Type { ir: self.ir, raw: llvm!(self, TypeOf(self.raw)) }
    }

    /// The type of what a global, an `alloca` or a `getelementptr` addresses.
    pub(super) fn object_type(self) -> Option<Type<'ir>> {
        let raw = match self.opcode() {
            Some(opcode::ALLOCA) => llvm!(self, GetAllocatedType(self.raw)),
            Some(opcode::GET_ELEMENT_PTR) => llvm!(self, GetGEPSourceElementType(self.raw)),
            None if !llvm!(self, IsAGlobalValue(self.raw)).is_null() => {
                llvm!(self, GlobalGetValueType(self.raw))
            }
            _ => return None,
        };
        Some(Type { ir: self.ir, raw })
    }

    pub(super) fn is_used(self) -> bool {
        !llvm!(self, GetFirstUse(self.raw)).is_null()
    }

    pub(super) fn is_constant_int(self) -> bool {
        !llvm!(self, IsAConstantInt(self.raw)).is_null()
    }

    fn is_function(self) -> bool {
        !llvm!(self, IsAFunction(self.raw)).is_null()
    }

    pub(super) fn is_kernel(self) -> bool {
        self.is_function() && llvm!(self, GetFunctionCallConv(self.raw)) == SPIR_KERNEL
    }

    /// The instructions of a function.
    pub(super) fn instructions(self) -> impl Iterator<Item = Self> {
        let first =
            if self.is_function() { llvm!(self, GetFirstBasicBlock(self.raw)) } else { null_mut() };
        let blocks = chain(first, move |block| llvm!(self, GetNextBasicBlock(block)));
        let instructions = blocks.flat_map(move |block| {
            chain(llvm!(self, GetFirstInstruction(block)), move |it| {
                llvm!(self, GetNextInstruction(it))
            })
        });
        instructions.map(move |raw| self.ir.value(raw))
    }

    pub(super) fn has_body(self) -> bool {
        self.instructions().next().is_some()
    }

    pub(super) fn has_attribute(self, name: &str) -> bool {
        let kind = self.ir.llvm.attribute_kind(name);
        self.is_function()
            && !llvm!(self, GetEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind)).is_null()
    }

    /// Adds or removes a function attribute that takes no value.
    pub(super) fn set_attribute(self, name: &str, present: bool) {
        assert!(self.is_function());
        let kind = self.ir.llvm.attribute_kind(name);
        if present {
            let attribute = llvm!(self, CreateEnumAttribute(self.ir.context, kind, 0));
            llvm!(self, AddAttributeAtIndex(self.raw, FUNCTION_INDEX, attribute));
        } else {
            llvm!(self, RemoveEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind));
        }
    }

    /// The `LLVMOpcode` of an instruction.
    pub(super) fn opcode(self) -> Option<i32> {
        (!llvm!(self, IsAInstruction(self.raw)).is_null())
            .then(|| llvm!(self, GetInstructionOpcode(self.raw)))
    }

    /// The predicate of an integer comparison.
    pub(super) fn predicate(self) -> Option<&'static str> {
        // `LLVMIntPredicate` counts from 32.
        const NAMES: [&str; 10] =
            ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
        let number =
            (self.opcode()? == opcode::ICMP).then(|| llvm!(self, GetICmpPredicate(self.raw)))?;
        NAMES.get(usize::try_from(number - 32).ok()?).copied()
    }

    /// The signed value of a scalar integer constant. Only its text has more than 64 bits.
    pub(super) fn decimal(self) -> Option<String> {
        let is_scalar = self.is_constant_int() && matches!(self.ty().shape(), Shape::Int(_));
        let printed = is_scalar.then(|| llvm!(self, PrintValueToString(self.raw)))?;
        let text = terminated(printed);
        llvm!(self, DisposeMessage(printed));
        Some(text.rsplit(' ').next()?.into())
    }

    pub(super) fn set_operand(self, index: usize, new: Value) {
        assert!(
            self.opcode().is_some()
                && self.operands().nth(index).is_some_and(|old| old.ty().raw == new.ty().raw)
        );
        llvm!(self, SetOperand(self.raw, index as c_uint, new.raw));
    }

    /// The operands of an instruction or a constant. Those of a call are its arguments.
    pub(super) fn operands(self) -> impl Iterator<Item = Self> {
        let count = match self.opcode() {
            Some(opcode::CALL) => llvm!(self, GetNumArgOperands(self.raw)),
            _ if llvm!(self, IsAUser(self.raw)).is_null() => 0,
            _ => llvm!(self, GetNumOperands(self.raw)) as c_uint,
        };
        (0..count).map(move |index| self.ir.value(llvm!(self, GetOperand(self.raw, index))))
    }

    /// The function that this instruction calls directly.
    pub(super) fn callee(self) -> Option<Self> {
        let callee =
            (self.opcode()? == opcode::CALL).then(|| llvm!(self, GetCalledValue(self.raw)))?;
        Some(self.ir.value(callee)).filter(|callee| callee.is_function())
    }

    /// The `align` attribute of a call's argument.
    pub(super) fn argument_alignment(self, index: usize) -> Option<u64> {
        self.callee()?;
        let kind = self.ir.llvm.attribute_kind("align");
        let attribute = llvm!(self, GetCallSiteEnumAttribute(self.raw, index as c_uint + 1, kind));
        (!attribute.is_null()).then(|| llvm!(self, GetEnumAttributeValue(attribute)))
    }

    pub(super) fn metadata_string(self) -> Option<String> {
        counted(|length| llvm!(self, GetMDString(self.raw, length)))
    }

    /// Where an instruction is in the source. The file is relative only if that works from here.
    pub(super) fn location(self) -> Option<Location> {
        self.opcode()?;
        let line = Some(llvm!(self, GetDebugLocLine(self.raw))).filter(|&line| line != 0)?;
        let file = counted(|length| llvm!(self, GetDebugLocFilename(self.raw, length)))?;
        let directory = counted(|length| llvm!(self, GetDebugLocDirectory(self.raw, length)));
        let path = Path::new(&directory.unwrap_or_default()).join(file);
        let here = std::env::current_dir().unwrap_or_default();
        let file = path.strip_prefix(here).unwrap_or(&path).display().to_string();
        Some(Location { file, line, column: llvm!(self, GetDebugLocColumn(self.raw)) })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Int(u32),
    Vector(u32),
    Fp128,
    Metadata,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Type<'ir> {
    ir: &'ir Ir,
    raw: Ref,
}

impl Type<'_> {
    fn functions(&self) -> &Functions {
        self.ir.functions()
    }

    /// Tells types apart.
    pub(super) fn key(self) -> usize {
        self.raw as usize
    }

    pub(super) fn shape(self) -> Shape {
        // The numbers are those of `LLVMTypeKind`.
        match llvm!(self, GetTypeKind(self.raw)) {
            5 => Shape::Fp128,
            8 => Shape::Int(llvm!(self, GetIntTypeWidth(self.raw))),
            13 => Shape::Vector(llvm!(self, GetVectorSize(self.raw))),
            14 => Shape::Metadata,
            _ => Shape::Other,
        }
    }

    /// The types that this one is made of.
    pub(super) fn parts(self) -> Vec<Self> {
        let mut parts = vec![null_mut(); llvm!(self, GetNumContainedTypes(self.raw)) as usize];
        llvm!(self, GetSubtypes(self.raw, parts.as_mut_ptr()));
        parts.into_iter().map(|raw| Self { ir: self.ir, raw }).collect()
    }
}
