//! Edits a module. Additions happen at once. Replacements and deletions wait for the commit, so
//! that no `Value` dangles.

use std::cell::RefMut;
use std::ffi::{CStr, c_uint};
use std::ptr::null_mut;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ffi::terminated;
use super::functions::Ref;
use super::ir::{Ir, Pending};
use super::opcode;
use super::types::Type;
use super::value::{Kind, Value};
use crate::diagnostic::{Error, Result};

impl Ir {
    /// Notes a change that involves these types, which must be this module's.
    pub(super) fn change<'a>(
        &self,
        types: impl IntoIterator<Item = Type<'a>>,
    ) -> RefMut<'_, Pending> {
        assert!(types.into_iter().all(|ty| ty.context() == self.context));
        let mut pending = self.pending.borrow_mut();
        pending.has_changes = true;
        pending
    }

    pub(crate) fn set_operand(&self, instruction: Value, index: usize, new: Value) {
        assert!(instruction.is(Kind::Instruction) && index < instruction.operand_count());
        self.change([instruction.ty(), new.ty()]);
        llvm!(self.llvm, SetOperand(instruction.raw, index as c_uint, new.raw));
    }

    /// Has the commit give the uses of an instruction, a parameter or a global `new`, or what
    /// replaces that in turn, and then [erase](Self::erase_unused) it.
    pub(crate) fn replace(&self, old: Value, new: Value) {
        assert!(old.ty() == new.ty() && (new.is_constant() || !old.is_constant()));
        if !old.ty().is_void() {
            self.change([old.ty()]).replaced.push((old.raw, new.raw));
        }
        self.erase_unused(old);
    }

    /// Gives the uses of an instruction or a parameter `new` at once, and has the commit erase it.
    pub(crate) fn redirect(&self, old: Value, new: Value) {
        assert!(old.ty() == new.ty() && !old.is_constant());
        self.erase_unused(old);
        llvm!(self.llvm, ReplaceAllUsesWith(old.raw, new.raw));
    }

    /// Has the commit give the uses of a constant expression or a label `new`. That remakes the
    /// constants around `old`, so any of those that is replaced too must come first.
    pub(crate) fn replace_constant(&self, old: Value, new: Value) {
        assert!(matches!(old.kind(), Kind::Expression | Kind::Label));
        assert!(old.ty() == new.ty() && new.is_constant());
        self.change([old.ty()]).replaced.push((old.raw, new.raw));
    }

    /// Removes what an instruction promises about its function's frame, its scopes and its loops.
    pub(crate) fn drop_promises(&self, instruction: Value) {
        assert!(instruction.is(Kind::Instruction));
        self.change([instruction.ty()]);
        self.drop_metadata(
            instruction,
            &["alias.scope", "noalias", "llvm.loop", "llvm.access.group"],
        );
        if instruction.has_opcode(opcode::CALL) {
            llvm!(self.llvm, SetTailCall(instruction.raw, 0));
        }
    }

    fn drop_metadata(&self, instruction: Value, kinds: &[&str]) {
        for name in kinds {
            let (text, length) = (name.as_ptr().cast(), name.len() as c_uint);
            let kind = llvm!(self.llvm, GetMDKindIDInContext(self.context, text, length));
            llvm!(self.llvm, SetMetadata(instruction.raw, kind, null_mut()));
        }
    }

    /// Has the commit erase an instruction, and leave any uses undefined.
    pub(crate) fn erase(&self, instruction: Value) {
        self.replace(instruction, instruction.ty().undef());
    }

    /// Has the commit erase an instruction, a function or a variable, unless it is still used.
    pub(crate) fn erase_unused(&self, value: Value) {
        assert!(value.is_global() || !value.is_constant());
        self.change([value.ty()]).to_erase.push(value.raw);
    }

    /// Notes a change of attributes, which a [`Value`] makes on its own.
    pub(crate) fn note_change(&self) {
        self.change([]);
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

    /// Applies the pending edits, and tells whether the module has changed since the last commit.
    pub(crate) fn commit(&mut self) -> Result<bool> {
        let Pending { has_changes, replaced, to_erase, pipelines } = self.pending.take();
        let mut successors: FxHashMap<Ref, Ref> = replaced.iter().copied().collect();
        // Replacing a global remakes the constants that hold it, so the globals come last.
        let (globals, others): (Vec<Ref>, Vec<Ref>) =
            replaced.iter().map(|it| it.0).partition(|&old| self.value(old).is_global());
        for &old in &globals {
            let made_of = self.value(last_successor(old, &mut successors)).referenced_constants();
            assert!(made_of.iter().all(|it| it.raw == old || !successors.contains_key(&it.raw)));
        }
        // Hints on calls list functions, and the verifier allows nothing else in their place.
        let is_function = |raw| self.value(raw).is(Kind::Function);
        if replaced.iter().any(|&(old, new)| is_function(old) && !is_function(new)) {
            let instructions = self.functions().flat_map(Value::instructions);
            for call in instructions.filter(|it| it.has_opcode(opcode::CALL)) {
                self.drop_metadata(call, &["inline_history", "callees"]);
            }
        }
        for old in others.into_iter().chain(globals) {
            let new = last_successor(old, &mut successors);
            if new != old {
                llvm!(self.llvm, ReplaceAllUsesWith(old, new));
            }
        }
        let mut seen = FxHashSet::default();
        let mut to_erase: Vec<Ref> = to_erase.into_iter().filter(|&it| seen.insert(it)).collect();
        // A function takes its instructions with it.
        to_erase.sort_by_key(|&raw| self.value(raw).is_global());
        to_erase.retain(|&raw| !self.value(raw).is(Kind::Parameter));
        for value in to_erase.into_iter().map(|raw| self.value(raw)).filter(|it| !it.is_used()) {
            match value.kind() {
                Kind::Instruction => llvm!(self.llvm, InstructionEraseFromParent(value.raw)),
                Kind::Function => llvm!(self.llvm, DeleteFunction(value.raw)),
                Kind::Variable => llvm!(self.llvm, DeleteGlobal(value.raw)),
                _ => {}
            }
        }
        self.is_changed |= has_changes;
        for (spellings, picked) in &pipelines {
            self.run_pipeline(spellings, picked)?;
        }
        Ok(has_changes)
    }

    fn run_pipeline(&mut self, spellings: &[&CStr], picked: &FxHashSet<usize>) -> Result<()> {
        let failure = |words: &str| {
            let name = spellings[0].to_string_lossy();
            Error::tool(format!("LLVM cannot run the passes `{name}`: {words}"))
        };
        self.verify().map_err(|words| failure(words.lines().next().unwrap_or_default()))?;
        // Passes skip exactly the `optnone` functions.
        let definitions = || self.functions().filter(|it| it.has_body());
        let skipped = definitions().filter(|it| it.has_attribute("optnone"));
        let skipped: FxHashSet<usize> = skipped.map(Value::key).collect();
        definitions().for_each(|it| it.set_attribute("optnone", !picked.contains(&it.key())));
        let outcome =
            spellings[1..].iter().fold(self.try_pipeline(spellings[0]), |outcome, next| {
                outcome.or_else(|_| self.try_pipeline(next))
            });
        definitions().for_each(|it| it.set_attribute("optnone", skipped.contains(&it.key())));
        outcome.map_err(|words| failure(&words))
    }

    /// Fails with LLVM's message if the pipeline does not parse.
    fn try_pipeline(&self, pipeline: &CStr) -> Result<(), String> {
        let llvm = self.llvm;
        let options = llvm!(llvm, CreatePassBuilderOptions());
        let error = llvm!(llvm, RunPasses(self.module, pipeline.as_ptr(), null_mut(), options));
        llvm!(llvm, DisposePassBuilderOptions(options));
        if error.is_null() {
            return Ok(());
        }
        let message = llvm!(llvm, GetErrorMessage(error));
        // SAFETY: the message is a C string, and is freed only below.
        let text = unsafe { terminated(message) };
        llvm!(llvm, DisposeErrorMessage(message));
        Err(text)
    }
}

/// The end of the chain of replacements from `first`. A cycle, which only code that never runs can
/// hold, ends at one of its members.
fn last_successor(first: Ref, successors: &mut FxHashMap<Ref, Ref>) -> Ref {
    let (mut chain, mut last) = (Vec::new(), first);
    while let Some(next) = successors.remove(&last) {
        chain.push(last);
        last = next;
    }
    successors.extend(chain.into_iter().map(|link| (link, last)));
    last
}
