//! A module of LLVM IR.

use std::ffi::{CStr, c_int, c_uint};
use std::ptr::null_mut;

use super::{Functions, Llvm, Ref, Type, Value, c_string, chain, sized, terminated};

const SPIR_FUNC: c_uint = 75;

/// A module, with the context that owns it.
pub(crate) struct Ir {
    pub(crate) llvm: &'static Llvm,
    pub(super) context: Ref,
    pub(super) module: Ref,
}

impl Drop for Ir {
    fn drop(&mut self) {
        llvm!(self, ContextDispose(self.context));
    }
}

impl Ir {
    pub(super) fn functions(&self) -> &Functions {
        &self.llvm.functions
    }

    pub(super) fn value(&self, raw: Ref) -> Value<'_> {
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
    pub(crate) fn run_passes(&self, spellings: &[&CStr], picks: impl Fn(Value) -> bool) {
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
    pub(crate) fn all_functions(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self, GetFirstFunction(self.module));
        chain(first, |it| llvm!(self, GetNextFunction(it))).map(|raw| self.value(raw))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        let first = llvm!(self, GetFirstGlobal(self.module));
        chain(first, |it| llvm!(self, GetNextGlobal(it))).map(|raw| self.value(raw))
    }

    /// The `spir_func` declaration of this name that takes `args` and gives `result`. `None` if
    /// the name belongs to a function of another type.
    pub(crate) fn declare(&self, name: &str, result: Type, args: &[Value]) -> Option<Value<'_>> {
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
    pub(crate) fn call_before(&self, next: Value, callee: Value, args: &[Value]) -> Value<'_> {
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
    pub(crate) fn replace(&self, old: Value, new: Value) {
        assert!(old.opcode().is_some() && old.ty().raw == new.ty().raw);
        llvm!(self, ReplaceAllUsesWith(old.raw, new.raw));
        llvm!(self, InstructionEraseFromParent(old.raw));
    }

    pub(crate) fn erase_unused(&self, function: Value) {
        if function.is_function() && !function.is_used() {
            llvm!(self, DeleteFunction(function.raw));
        }
    }
}
