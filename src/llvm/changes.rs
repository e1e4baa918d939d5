//! Changes to a module. What adds to it happens at once; what frees a value waits for the commit.

use std::cell::RefMut;
use std::ffi::{CStr, c_int, c_uint};
use std::ptr::null_mut;

use rustc_hash::FxHashSet;

use super::ffi::c_string;
use super::functions::Ref;
use super::ir::{Ir, Pending};
use super::types::Type;
use super::value::Value;

const SPIR_FUNC: c_uint = 75;

impl Ir {
    /// Notes a change that involves these types, which must be this module's.
    fn change<'a>(&self, types: impl IntoIterator<Item = Type<'a>>) -> RefMut<'_, Pending> {
        assert!(types.into_iter().all(|ty| ty.context() == self.context));
        let mut pending = self.pending.borrow_mut();
        pending.has_changes = true;
        pending
    }

    /// The `spir_func` declaration of this name that takes `args` and gives `result`. `None` if
    /// the name belongs to a function of another type.
    pub(crate) fn declare(&self, name: &str, result: Type, args: &[Value]) -> Option<Value<'_>> {
        self.change(args.iter().map(|arg| arg.ty()).chain([result]));
        let (llvm, name) = (self.llvm, c_string(name));
        let mut parameters: Vec<Ref> = args.iter().map(|arg| arg.ty().raw).collect();
        let ty =
            llvm!(llvm, FunctionType(result.raw, parameters.as_mut_ptr(), args.len() as c_uint, 0));
        let mut function = llvm!(llvm, GetNamedFunction(self.module, name.as_ptr()));
        if function.is_null() {
            function = llvm!(llvm, AddFunction(self.module, name.as_ptr(), ty));
            llvm!(llvm, SetFunctionCallConv(function, SPIR_FUNC));
        }
        (llvm!(llvm, GlobalGetValueType(function)) == ty).then(|| self.value(function))
    }

    /// Gives a declaration a body that does nothing.
    pub(crate) fn define_as_unreachable(&self, function: Value) {
        assert!(function.is_function() && !function.has_body());
        self.change([function.ty()]);
        let block =
            llvm!(self.llvm, AppendBasicBlockInContext(self.context, function.raw, c"".as_ptr()));
        let builder = llvm!(self.llvm, CreateBuilderInContext(self.context));
        llvm!(self.llvm, PositionBuilderAtEnd(builder, block));
        llvm!(self.llvm, BuildUnreachable(builder));
        llvm!(self.llvm, DisposeBuilder(builder));
    }

    /// Calls a function from [`declare`](Self::declare) before `next`, at its source location.
    pub(crate) fn call_before(&self, next: Value, callee: Value, args: &[Value]) -> Value<'_> {
        assert!(next.opcode().is_some() && callee.is_function());
        self.change(args.iter().chain([&next, &callee]).map(|it| it.ty()));
        let (llvm, count) = (self.llvm, args.len() as c_uint);
        let mut args: Vec<Ref> = args.iter().map(|arg| arg.raw).collect();
        let ty = llvm!(llvm, GlobalGetValueType(callee.raw));
        let builder = llvm!(llvm, CreateBuilderInContext(self.context));
        llvm!(llvm, PositionBuilderBefore(builder, next.raw));
        let call = llvm!(
            llvm,
            BuildCall2(builder, ty, callee.raw, args.as_mut_ptr(), count, c"".as_ptr())
        );
        llvm!(llvm, DisposeBuilder(builder));
        llvm!(llvm, SetInstructionCallConv(call, SPIR_FUNC));
        let location = llvm!(llvm, InstructionGetDebugLoc(next.raw));
        llvm!(llvm, InstructionSetDebugLoc(call, location));
        self.value(call)
    }

    pub(crate) fn set_operand(&self, instruction: Value, index: usize, new: Value) {
        let old = instruction.opcode().and(instruction.operands().nth(index));
        assert!(old.is_some_and(|old| old.ty().raw == new.ty().raw));
        self.change([new.ty()]);
        llvm!(self.llvm, SetOperand(instruction.raw, index as c_uint, new.raw));
    }

    /// Has the commit give an instruction's uses `new`, and erase it unless it still has any.
    pub(crate) fn replace(&self, old: Value, new: Option<Value>) {
        assert!(old.opcode().is_some() && new.is_none_or(|new| old.ty().raw == new.ty().raw));
        self.change([old.ty()]).replaced.push((old.raw, new.map(|new| new.raw)));
    }

    /// Has the commit erase a function, unless it is still used.
    pub(crate) fn erase_unused(&self, function: Value) {
        assert!(function.is_function());
        self.change([function.ty()]).functions_to_erase.push(function.raw);
    }

    /// Has the commit run LLVM's own passes on the definitions that `picks` holds for. Pipelines
    /// are spelled differently over time, and the first that parses runs.
    pub(crate) fn run_passes(
        &self,
        spellings: &'static [&'static CStr],
        picks: impl Fn(Value) -> bool,
    ) {
        let picked = self.functions().filter(|&it| picks(it)).map(Value::key).collect();
        self.change([]).pipelines.push((spellings, picked));
    }

    /// Does what waits, and tells whether the module has changed since the last commit.
    pub(crate) fn commit(&mut self) -> bool {
        let Pending { has_changes, replaced, functions_to_erase, pipelines } = self.pending.take();
        for &(old, new) in &replaced {
            if let Some(new) = new.filter(|&new| new != old) {
                llvm!(self.llvm, ReplaceAllUsesWith(old, new));
            }
        }
        let mut seen = FxHashSet::default();
        let mut is_erasable = |raw: Ref| seen.insert(raw) && !self.value(raw).is_used();
        for (old, _) in replaced.into_iter().filter(|&(old, _)| is_erasable(old)) {
            llvm!(self.llvm, InstructionEraseFromParent(old));
        }
        for function in functions_to_erase.into_iter().filter(|&function| is_erasable(function)) {
            llvm!(self.llvm, DeleteFunction(function));
        }
        pipelines.iter().for_each(|(spellings, picked)| self.run_pipeline(spellings, picked));
        self.is_changed |= has_changes;
        has_changes
    }

    /// Does nothing to a module that is too broken for passes.
    fn run_pipeline(&mut self, spellings: &[&CStr], picked: &FxHashSet<usize>) {
        const RETURN_STATUS: c_int = 2;
        let llvm = self.llvm;
        if llvm!(llvm, VerifyModule(self.module, RETURN_STATUS, null_mut())) != 0 {
            return;
        }
        // Passes skip exactly the `optnone` functions.
        let definitions = || self.functions().filter(|it| it.has_body());
        let skipped = definitions().filter(|it| it.has_attribute("optnone"));
        let skipped: FxHashSet<usize> = skipped.map(Value::key).collect();
        definitions().for_each(|it| it.set_attribute("optnone", !picked.contains(&it.key())));
        let options = llvm!(llvm, CreatePassBuilderOptions());
        for pipeline in spellings {
            let error = llvm!(llvm, RunPasses(self.module, pipeline.as_ptr(), null_mut(), options));
            if error.is_null() {
                break;
            }
            llvm!(llvm, ConsumeError(error));
        }
        llvm!(llvm, DisposePassBuilderOptions(options));
        definitions().for_each(|it| it.set_attribute("optnone", skipped.contains(&it.key())));
    }
}
