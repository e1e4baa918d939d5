//! A module of LLVM IR.

use std::cell::RefCell;
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use rustc_hash::FxHashSet;

use super::ffi::{c_string, chain, sized, terminated};
use super::functions::Ref;
use super::library::Llvm;
use super::types::{Space, Type, raw_types};
use super::value::Value;
use crate::module::Graph;

/// A module, with the context that owns it.
pub(crate) struct Ir {
    pub(super) llvm: &'static Llvm,
    pub(super) context: Ref,
    pub(super) module: Ref,
    pub(super) pending: RefCell<Pending>,
    pub(super) is_changed: bool,
}

/// The edits since the last commit.
#[derive(Default)]
pub(super) struct Pending {
    pub(super) has_changes: bool,
    /// Values, each with its replacement.
    pub(super) replaced: Vec<(Ref, Ref)>,
    pub(super) to_erase: Vec<Ref>,
    /// The spellings of each pipeline, and the functions that it is for.
    pub(super) pipelines: Vec<(&'static [&'static CStr], FxHashSet<usize>)>,
}

pub(crate) struct DirectCall<'ir> {
    pub(crate) caller: Value<'ir>,
    pub(crate) call: Value<'ir>,
    pub(crate) callee: Value<'ir>,
}

impl Drop for Ir {
    fn drop(&mut self) {
        llvm!(self.llvm, ContextDispose(self.context));
    }
}

impl Ir {
    /// Reads bitcode or IR text. Fails with LLVM's error message.
    pub(crate) fn parse(llvm: &'static Llvm, name: &str, bytes: &[u8]) -> Result<Self, String> {
        let (name, context) = (c_string(name), llvm!(llvm, ContextCreate()));
        let pending = RefCell::default();
        let mut ir = Self { llvm, context, module: null_mut(), pending, is_changed: false };
        let (start, mut message) = (bytes.as_ptr().cast(), null_mut());
        let buffer =
            llvm!(llvm, CreateMemoryBufferWithMemoryRangeCopy(start, bytes.len(), name.as_ptr()));
        if llvm!(llvm, ParseIRInContext(context, buffer, &raw mut ir.module, &raw mut message)) == 0
        {
            return Ok(ir);
        }
        // SAFETY: LLVM made this string for the caller.
        Err(unsafe { llvm.take_message(message) }.trim_end().into())
    }

    pub(super) fn value(&self, raw: Ref) -> Value<'_> {
        Value { llvm: self.llvm, raw }
    }

    /// Whether any commit has changed the module since it was read.
    pub(crate) fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Fails with the message of LLVM's verifier.
    pub(crate) fn verify(&self) -> Result<(), String> {
        const RETURN_STATUS: c_int = 2;
        let mut message = null_mut();
        let status = llvm!(self.llvm, VerifyModule(self.module, RETURN_STATUS, &raw mut message));
        // SAFETY: this is null, or a string that LLVM made for the caller.
        let text = unsafe { self.llvm.take_message(message) };
        if status == 0 { Ok(()) } else { Err(text.trim_end().into()) }
    }

    pub(crate) fn triple(&self) -> String {
        let text = llvm!(self.llvm, GetTarget(self.module));
        // SAFETY: the module owns this C string.
        unsafe { terminated(text) }
    }

    pub(crate) fn has_debug_info(&self) -> bool {
        llvm!(self.llvm, GetModuleDebugMetadataVersion(self.module)) != 0
    }

    pub(crate) fn to_bitcode(&self) -> Vec<u8> {
        let buffer = llvm!(self.llvm, WriteBitcodeToMemoryBuffer(self.module));
        let start = llvm!(self.llvm, GetBufferStart(buffer));
        let size = llvm!(self.llvm, GetBufferSize(buffer));
        // SAFETY: the buffer has this size, and is freed only below.
        let bitcode = unsafe { sized(start, size) };
        llvm!(self.llvm, DisposeMemoryBuffer(buffer));
        bitcode.unwrap_or_default()
    }

    pub(crate) fn to_text(&self) -> Vec<u8> {
        let text = llvm!(self.llvm, PrintModuleToString(self.module));
        // SAFETY: LLVM made this string for the caller.
        unsafe { self.llvm.take_message(text) }.into()
    }

    /// The functions that the module defines or declares.
    pub(crate) fn functions(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self.llvm, GetFirstFunction(self.module));
        chain(first, |it| llvm!(self.llvm, GetNextFunction(it))).map(|raw| self.value(raw))
    }

    /// The functions that have a body. Those that are added on the way are not among them.
    pub(crate) fn definitions(&self) -> Vec<Value<'_>> {
        self.functions().filter(|it| it.has_body()).collect()
    }

    /// The direct calls of the [`definitions`](Self::definitions).
    pub(crate) fn calls(&self) -> Vec<DirectCall<'_>> {
        let calls = self.definitions().into_iter().flat_map(|callee| {
            let calls = callee.direct_calls();
            calls
                .filter_map(move |call| Some(DirectCall { caller: call.function()?, call, callee }))
        });
        calls.collect()
    }

    pub(crate) fn call_graph(&self) -> Graph<Value<'_>> {
        Graph::new(self.calls().into_iter().map(|it| (it.caller, it.callee)))
    }

    pub(crate) fn aliases(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self.llvm, GetFirstGlobalAlias(self.module));
        chain(first, |it| llvm!(self.llvm, GetNextGlobalAlias(it))).map(|raw| self.value(raw))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self.llvm, GetFirstGlobal(self.module));
        chain(first, |it| llvm!(self.llvm, GetNextGlobal(it))).map(|raw| self.value(raw))
    }
}

/// The types that are made in the module's context.
impl Ir {
    fn ty(&self, raw: Ref) -> Type<'_> {
        Type { llvm: self.llvm, raw }
    }

    pub(crate) fn void(&self) -> Type<'_> {
        self.ty(llvm!(self.llvm, VoidTypeInContext(self.context)))
    }

    pub(crate) fn int(&self, bits: u32) -> Type<'_> {
        self.ty(llvm!(self.llvm, IntTypeInContext(self.context, bits)))
    }

    pub(crate) fn float(&self) -> Type<'_> {
        self.ty(llvm!(self.llvm, FloatTypeInContext(self.context)))
    }

    /// Whether pointers say what they point to, as they may up to LLVM 16.
    pub(crate) fn has_typed_pointers(&self) -> bool {
        !self.int(8).pointer(Space::PRIVATE).parts().is_empty()
    }

    /// A struct without a name.
    pub(crate) fn structure(&self, members: &[Type], is_packed: bool) -> Type<'_> {
        let (mut raw, count) = raw_types(members);
        self.ty(llvm!(
            self.llvm,
            StructTypeInContext(self.context, raw.as_mut_ptr(), count, is_packed.into())
        ))
    }
}
