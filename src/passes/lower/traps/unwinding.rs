//! Makes a trap end the work-item by returning through its callers.
//!
//! OpenCL's SPIR-V has no instruction that ends a work-item, and runtimes delete the path to an
//! `OpUnreachable`. So a trap returns. If a caller would continue after that, the function gets one
//! more parameter: the address of a flag, which the trap sets and each caller tests.
//!
//! ```text
//! before                      after
//! void f() { trap(); }        void f(int *flag) { *flag = 1; return; }
//! kernel k() { f(); g(); }    kernel k() { int flag = 0; f(&flag); if (flag) return; g(); }
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spirv::{Decoration, FunctionControl, Op, StorageClass};

use crate::builder::{Builder, Value};
use crate::diagnostic::{Code, Diagnostic, Log, demangle};
use crate::module::{Function, Id, IdSet, Inst, Module, Site, Symbols, Type, Words, encode};

/// The functions that may trap, themselves or in a callee, and the calls of them.
pub(super) fn trapping_functions<'m>(
    module: &'m Module,
    traps: &[Site],
) -> (FxHashSet<Id>, Vec<Site<'m>>) {
    let trapping = module.call_graph().reaching(traps.iter().map(|trap| trap.function));
    let calls = module.find(Op::FunctionCall).filter(|call| trapping.contains(&call.callee()));
    let calls = module.sites(calls).collect();
    (trapping, calls)
}

/// The instruction that runs after `inst`.
fn next<'m>(module: &'m Module, inst: Inst) -> Option<Inst<'m>> {
    module.range(inst.at + 1..module.len()).find(|&next| !module.is_debug(next))
}

/// Puts `exit`, which ends the block, in the place of a trap.
pub(super) fn replace(b: &Builder, trap: Site, exit: impl FnOnce()) {
    let ty = b.ty(trap.inst.type_id());
    b.substitute(trap.inst, (!ty.is_void()).then(|| b.undef(ty)));
    match next(b.module, trap.inst).filter(|next| next.is(Op::Unreachable)) {
        Some(unreachable) => {
            b.before(Site { inst: unreachable, ..trap }, exit);
            b.remove(unreachable);
        }
        None => b.before(trap, || b.leave_early(exit)),
    }
}

pub(super) struct Unwinding<'b, 'm> {
    b: &'b Builder<'m>,
    /// The functions that may trap, themselves or in a callee.
    trapping: FxHashSet<Id>,
    /// The calls of those functions.
    calls: Vec<Site<'m>>,
    /// The functions that get a flag parameter.
    with_flag: BTreeMap<Id, Flagged>,
    /// The functions whose type must stay, since they are used other than by direct calls.
    exposed: IdSet,
}

#[derive(Clone, Copy)]
struct Flagged {
    /// The function that takes the flag. For an exposed function this id is new, and the old id
    /// goes to a wrapper with the old type.
    id: Id,
    flag: Value,
}

impl<'b, 'm> Unwinding<'b, 'm> {
    pub(super) fn plan(b: &'b Builder<'m>, traps: &[Site]) -> Self {
        let module = b.module;
        let (trapping, calls) = trapping_functions(module, traps);
        let exposed = trapping.iter().copied().filter(|&it| is_exposed(module, it));
        let exposed = IdSet::of(module.bound(), exposed);

        // After a call that is followed by a return, the caller stops anyway. So it needs the flag
        // only to pass it on.
        let is_last = |call: &Site| next(module, call.inst).is_some_and(|next| next.is(Op::Return));
        let tested = calls.iter().filter(|call| !is_last(call)).map(|call| call.inst.callee());
        let below_tested = module.call_graph().reached_from(tested);
        let mut with_flag = Vec::from_iter(below_tested.intersection(&trapping).copied());
        with_flag.sort_unstable();
        let with_flag = with_flag.into_iter().map(|function| {
            let id = if exposed.contains(function) { b.fresh_id() } else { function };
            let ty = b.pointer_type(StorageClass::Function as u32, flag_type(b));
            (function, Flagged { id, flag: Value { id: b.fresh_id(), ty } })
        });
        Self { b, with_flag: with_flag.collect(), trapping, calls, exposed }
    }

    /// Whether another module may call a function that traps.
    pub(super) fn has_outside_callers(&self) -> bool {
        self.b.module.linkages().any(|it| self.trapping.contains(&it.target()))
    }

    /// `report` writes what a trap does before it returns.
    pub(super) fn write(&self, traps: &[Site], report: impl Fn(Site), log: &mut Log) {
        let b = self.b;
        let mut sites: Vec<(Site, bool)> = traps.iter().map(|&trap| (trap, true)).collect();
        sites.extend(self.calls.iter().map(|&call| (call, false)));
        sites.sort_by_key(|(site, _)| site.inst.at);
        for (site, is_trap) in sites {
            let returns =
                b.ty(b.module.def(site.function).map_or(0, |function| function.type_id()));
            let own_flag = self.with_flag.get(&site.function).map(|own| own.flag);
            if is_trap {
                replace(b, site, || {
                    report(site);
                    if let Some(flag) = own_flag {
                        set(b, flag, 1);
                    }
                    b.return_early(returns);
                });
            } else if let Some(callee) = self.with_flag.get(&site.inst.callee()) {
                b.before(site, || call_and_test(b, site.inst, callee.id, own_flag, returns));
                b.remove(site.inst);
            }
        }
        for (&function, &flagged) in &self.with_flag {
            if let Some(function) = b.module.function(function) {
                add_flag(b, &function, flagged);
            }
        }
        self.retarget_debug_records();
        self.warn_of_outside_callers(log);
    }

    /// A function's debug record must name the function that holds its code, not the wrapper.
    fn retarget_debug_records(&self) {
        let module = self.b.module;
        for record in module.find(Op::ExtInst).filter(|&inst| module.is_debug(inst)) {
            let words = module.with_uses(record, |id| Some(self.with_flag.get(&id)?.id));
            if words[..] != *record.words {
                self.b.replace(record, &words);
            }
        }
    }

    fn warn_of_outside_callers(&self, log: &mut Log) {
        let (module, symbols) = (self.b.module, Symbols::new(self.b.module));
        let kernels: FxHashSet<String> =
            module.entry_points().map(|it| demangle(&it.name())).collect();
        let exposed = module.functions().map(|it| it.id);
        for function in
            exposed.filter(|id| self.trapping.contains(id) && self.exposed.contains(*id))
        {
            // Producers export a kernel's body under the kernel's name, but nothing links to it.
            let name =
                symbols.name(function).map_or(format!("%{function}"), |name| demangle(&name));
            if !kernels.contains(&name) {
                let message = format!(
                    "a trap in `{name}` cannot stop a caller in another module or one that calls through a pointer"
                );
                let warning = Diagnostic::warning(Code::Trap, message)
                    .note("the function is exported or has its address taken; direct callers in this module do stop")
                    .help("make it `static` if nothing else calls it");
                log.say(symbols.place(warning, function));
            }
        }
    }
}

/// Whether a function is exported, is an entry point, or has its address taken.
fn is_exposed(module: &Module, function: Id) -> bool {
    let only_calls =
        |inst: Inst| inst.is(Op::FunctionCall) && !inst.arguments().contains(&function);
    module.decoration(function, Decoration::LinkageAttributes).is_some()
        || !module.semantic_uses_of(function).all(|it| only_calls(it.inst))
}

fn flag_type(b: &Builder) -> Type {
    b.int_type(32)
}

fn set(b: &Builder, flag: Value, to: u128) {
    b.emit(Op::Store, &[flag.id, b.int(flag_type(b), to).id]);
}

fn cleared_flag(b: &Builder) -> Value {
    let flag = b.scratch(flag_type(b));
    set(b, flag, 0);
    flag
}

fn call_and_test(b: &Builder, call: Inst, callee: Id, own_flag: Option<Value>, returns: Type) {
    let flag = own_flag.unwrap_or_else(|| cleared_flag(b));
    let mut operands = Words::from_slice(&call.with_word(3, callee)[1..]);
    operands.push(flag.id);
    b.emit(Op::FunctionCall, &operands);
    b.return_if(b.ne(b.op(Op::Load, flag_type(b), &[flag]), 0), returns);
}

fn add_flag(b: &Builder, function: &Function, Flagged { id, flag }: Flagged) {
    let (head, returns) = (function.head(), b.ty(function.head().type_id()));
    let parameters: Vec<Type> = function.parameters().map(|inst| b.ty(inst.type_id())).collect();
    let ty = b.function_type(returns, parameters.iter().chain([&flag.ty]).map(|ty| ty.id));
    let control = head.control() & !(FunctionControl::CONST | FunctionControl::PURE).bits();
    if id != function.id {
        let wrapper =
            b.function_code(function.id, head.control(), returns, &parameters, |parameters| {
                b.pass_like(function.id, parameters);
                b.call(id, returns, &[parameters, &[cleared_flag(b)]].concat())
            });
        // The wrapper goes where its id was defined, since some uses cannot be forward references.
        b.insert(head.at, &wrapper);
    }
    b.replace(head, &encode(Op::Function, &[returns.id, id, control, ty]));
    let last = function.parameters().last().unwrap_or(head);
    b.insert_after(last.at, &encode(Op::FunctionParameter, &[flag.ty.id, flag.id]));
    b.drop_if_unused(head.function_type());
}
