//! Functions and variables.

use std::ffi::{c_int, c_uint};
use std::ptr::{null, null_mut};

use super::blocks::Block;
use super::ffi::{c_string, chain, terminated};
use super::functions::Ref;
use super::ir::Ir;
use super::types::{Shape, Space, Type};
use super::value::{Kind, Value};

const SPIR_FUNC: c_uint = 75;
const SPIR_KERNEL: c_uint = 76;

/// `LLVMLinkage` numbers.
const EXTERNAL: c_int = 0;
const AVAILABLE_EXTERNALLY: c_int = 1;
const LINK_ONCE_ANY: c_int = 2;
const WEAK_ODR: c_int = 6;
const INTERNAL: c_int = 8;
const PRIVATE: c_int = 9;
const EXTERNAL_WEAK: c_int = 12;
const COMMON: c_int = 14;

/// `LLVMVisibility` numbers.
const DEFAULT: c_int = 0;
const HIDDEN: c_int = 1;

impl<'ir> Value<'ir> {
    /// The calling convention of a function or a call.
    pub(super) fn convention(self) -> Option<c_uint> {
        match self.kind() {
            Kind::Function => Some(llvm!(self.llvm, GetFunctionCallConv(self.raw))),
            _ => self.is_call().then(|| llvm!(self.llvm, GetInstructionCallConv(self.raw))),
        }
    }

    /// Whether this is a kernel, or a call of one.
    pub(crate) fn is_kernel(self) -> bool {
        self.convention() == Some(SPIR_KERNEL)
    }

    /// Whether this is a global that other modules or the host may name.
    pub(crate) fn is_visible(self) -> bool {
        self.is_global() && !matches!(llvm!(self.llvm, GetLinkage(self.raw)), INTERNAL | PRIVATE)
    }

    pub(crate) fn is_weak_import(self) -> bool {
        self.is_global() && llvm!(self.llvm, GetLinkage(self.raw)) == EXTERNAL_WEAK
    }

    /// Whether the linkage is `linkonce`, `weak`, one of their ODR forms, or `common`.
    pub(crate) fn is_weak_definition(self) -> bool {
        self.is_global()
            && matches!(llvm!(self.llvm, GetLinkage(self.raw)), LINK_ONCE_ANY..=WEAK_ODR | COMMON)
    }

    pub(crate) fn is_available_externally(self) -> bool {
        self.is_global() && llvm!(self.llvm, GetLinkage(self.raw)) == AVAILABLE_EXTERNALLY
    }

    pub(crate) fn is_hidden(self) -> bool {
        self.is_global() && llvm!(self.llvm, GetVisibility(self.raw)) == HIDDEN
    }

    pub(crate) fn is_thread_local(self) -> bool {
        self.is(Kind::Variable) && llvm!(self.llvm, IsThreadLocal(self.raw)) != 0
    }

    /// Whether this is a variable that is not `constant`.
    pub(crate) fn is_writable(self) -> bool {
        self.is(Kind::Variable) && llvm!(self.llvm, IsGlobalConstant(self.raw)) == 0
    }

    pub(super) fn if_function(self, first: impl FnOnce() -> Ref) -> Ref {
        if self.is(Kind::Function) { first() } else { null_mut() }
    }

    pub(crate) fn parameters(self) -> impl Iterator<Item = Self> {
        let first = self.if_function(|| llvm!(self.llvm, GetFirstParam(self.raw)));
        chain(first, move |it| llvm!(self.llvm, GetNextParam(it))).map(move |raw| self.other(raw))
    }

    /// The instructions of a function. Collect them first if any are added on the way.
    pub(crate) fn instructions(self) -> impl Iterator<Item = Self> {
        self.blocks().flat_map(Block::instructions)
    }

    pub(crate) fn has_body(self) -> bool {
        self.blocks().next().is_some()
    }

    pub(crate) fn has_personality(self) -> bool {
        self.is(Kind::Function) && llvm!(self.llvm, HasPersonalityFn(self.raw)) != 0
    }

    pub(crate) fn section(self) -> String {
        let name = if self.is_global() { llvm!(self.llvm, GetSection(self.raw)) } else { null() };
        // SAFETY: this is null, or a C string that the context owns.
        unsafe { terminated(name) }
    }

    pub(crate) fn initializer(self) -> Option<Self> {
        self.operands().next().filter(|_| self.is(Kind::Variable))
    }
}

impl Ir {
    /// The `spir_func` function of this name that takes `args` and gives `result`, which is declared
    /// if it is missing. `None` if the name belongs to a function of another type.
    pub(crate) fn declare(&self, name: &str, result: Type, args: &[Value]) -> Option<Value<'_>> {
        self.change(args.iter().map(|arg| arg.ty()).chain([result]));
        let ty = result.function(&Vec::from_iter(args.iter().map(|arg| arg.ty())), false);
        let (llvm, symbol) = (self.llvm, c_string(name));
        let mut function = llvm!(llvm, GetNamedFunction(self.module, symbol.as_ptr()));
        if function.is_null() {
            function = llvm!(llvm, AddFunction(self.module, symbol.as_ptr(), ty.raw));
            if !crate::names::symbol::is_intrinsic(name) {
                llvm!(llvm, SetFunctionCallConv(function, SPIR_FUNC));
            }
        }
        Some(self.value(function)).filter(|it| it.object_type() == Some(ty))
    }

    /// Declares a `spir_func` function that only this module sees. LLVM makes its name unique.
    pub(crate) fn internal_function(
        &self,
        name: &str,
        result: Type,
        parameters: &[Type],
    ) -> Value<'_> {
        let (ty, symbol) = (result.function(parameters, false), c_string(name));
        self.change([ty]);
        let function =
            self.value(llvm!(self.llvm, AddFunction(self.module, symbol.as_ptr(), ty.raw)));
        llvm!(self.llvm, SetFunctionCallConv(function.raw, SPIR_FUNC));
        self.make_internal(function);
        function
    }

    /// Declares a function that takes over the name, the linkage and the metadata of `old`, and
    /// the calling convention of `model`.
    pub(crate) fn function_for(&self, old: Value, ty: Type, model: Value) -> Value<'_> {
        assert!(ty.shape() == Shape::Function);
        self.change([old.ty(), ty]);
        let new = self.value(llvm!(self.llvm, AddFunction(self.module, c"".as_ptr(), ty.raw)));
        llvm!(self.llvm, SetFunctionCallConv(new.raw, model.convention().unwrap_or(SPIR_FUNC)));
        self.pass_properties(old, new);
        new
    }

    /// Declares a variable that takes over the name and the properties of `old`.
    pub(crate) fn variable_for(&self, old: Value, ty: Type, space: Space, align: u32) -> Value<'_> {
        assert!(old.is(Kind::Variable));
        self.change([old.ty(), ty]);
        let llvm = self.llvm;
        let new = llvm!(llvm, AddGlobalInAddressSpace(self.module, ty.raw, c"".as_ptr(), space.0));
        let is_constant = llvm!(llvm, IsGlobalConstant(old.raw));
        let is_set_outside = llvm!(llvm, IsExternallyInitialized(old.raw));
        llvm!(llvm, SetGlobalConstant(new, is_constant));
        llvm!(llvm, SetExternallyInitialized(new, is_set_outside));
        llvm!(llvm, SetAlignment(new, align));
        self.pass_properties(old, self.value(new));
        self.value(new)
    }

    pub(crate) fn rename(&self, global: Value, name: &str) {
        assert!(global.is_global());
        self.change([global.ty()]);
        llvm!(self.llvm, SetValueName2(global.raw, name.as_ptr().cast(), name.len()));
    }

    pub(crate) fn pass_name(&self, old: Value, new: Value) {
        let name = old.name_bytes();
        llvm!(self.llvm, SetValueName2(old.raw, c"".as_ptr(), 0));
        llvm!(self.llvm, SetValueName2(new.raw, name.as_ptr().cast(), name.len()));
    }

    /// Gives `new` the linkage and the visibility of `old`.
    pub(crate) fn copy_linkage(&self, old: Value, new: Value) {
        assert!(old.is_global() && new.is_global());
        let llvm = self.llvm;
        let (linkage, visibility) =
            (llvm!(llvm, GetLinkage(old.raw)), llvm!(llvm, GetVisibility(old.raw)));
        llvm!(llvm, SetLinkage(new.raw, linkage));
        llvm!(llvm, SetVisibility(new.raw, visibility));
    }

    fn pass_properties(&self, old: Value, new: Value) {
        let llvm = self.llvm;
        self.copy_linkage(old, new);
        self.pass_name(old, new);
        if old.is(Kind::Alias) {
            return;
        }
        let section = llvm!(llvm, GetSection(old.raw));
        if !section.is_null() {
            llvm!(llvm, SetSection(new.raw, section));
        }
        let mut count = 0;
        let entries = llvm!(llvm, GlobalCopyAllMetadata(old.raw, &raw mut count));
        for index in 0..count as c_uint {
            let kind = llvm!(llvm, ValueMetadataEntriesGetKind(entries, index));
            let node = llvm!(llvm, ValueMetadataEntriesGetMetadata(entries, index));
            llvm!(llvm, GlobalSetMetadata(new.raw, kind, node));
        }
        llvm!(llvm, DisposeValueMetadataEntries(entries));
        llvm!(llvm, GlobalClearMetadata(old.raw));
    }

    pub(crate) fn initialize(&self, variable: Value, constant: Value) {
        assert!(variable.is(Kind::Variable) && constant.is_constant());
        self.change([variable.ty(), constant.ty()]);
        llvm!(self.llvm, SetInitializer(variable.raw, constant.raw));
    }

    pub(crate) fn make_writable(&self, variable: Value) {
        assert!(variable.is(Kind::Variable));
        self.change([variable.ty()]);
        llvm!(self.llvm, SetGlobalConstant(variable.raw, 0));
    }

    /// Hides a global from other modules, so that it may be dropped if it is unused.
    pub(crate) fn make_internal(&self, global: Value) {
        assert!(global.is_global());
        self.change([global.ty()]);
        llvm!(self.llvm, SetLinkage(global.raw, INTERNAL));
    }

    /// Gives a global the default visibility.
    pub(crate) fn expose(&self, global: Value) {
        assert!(global.is_global());
        self.change([global.ty()]);
        llvm!(self.llvm, SetVisibility(global.raw, DEFAULT));
    }

    /// Turns the definition of a variable into a declaration.
    pub(crate) fn make_import(&self, variable: Value) {
        assert!(variable.is(Kind::Variable));
        self.change([variable.ty()]);
        llvm!(self.llvm, SetInitializer(variable.raw, null_mut()));
        llvm!(self.llvm, SetLinkage(variable.raw, EXTERNAL));
    }

    pub(crate) fn drop_personality(&self, function: Value) {
        assert!(function.is(Kind::Function));
        self.change([function.ty()]);
        llvm!(self.llvm, SetPersonalityFn(function.raw, null_mut()));
    }
}
