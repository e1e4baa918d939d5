//! The driver: checks each marker against its rule, and puts the rule's code in its place.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{ExecutionMode, FunctionControl, Op};

use super::pass::{Context, Pass, Stage, Work};
use crate::builder::{Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Error, Log, Result};
use crate::marker::{self, Marker, Origin};
use crate::module::{Id, Module, Section, Symbols, encode};
use crate::rules::{Call, Effects, Environment, Lowering, Rule, Signature, no_rule};
use crate::symbol;

pub(super) const PASS: Pass = Pass {
    name: "lower",
    stage: Stage::Lower,
    work: Work::OnModule {
        is_due: |module, _| module.has(Op::ExtInstImport) || module.has(Op::Decorate),
        run,
    },
};

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let markers = marker::find(module, |callee| cx.options.rules.claims(&callee.name, &cx.target))?;
    let scaffolding = marker::scaffolding(module);
    if markers.is_empty() && scaffolding.is_empty() {
        return Ok(());
    }
    let sets_rounding = markers.iter().any(|it| it.callee.name == "llvm.set.rounding");
    let mut driver = Driver {
        b: Builder::new(module, cx.target),
        environment: Environment::new(module, sets_rounding),
        symbols: Symbols::new(module),
        log: &mut cx.log,
        traps: Vec::new(),
        unfused: FxHashSet::default(),
        warned: FxHashSet::default(),
    };
    let (mut rules, mut faults) = (FxHashMap::default(), Vec::new());
    for marker in &markers {
        let callee = &marker.callee;
        let rule = *rules.entry(callee.id).or_insert_with(|| cx.options.rules.get(&callee.name));
        let lowered = rule.ok_or_else(|| no_rule(&callee.name).into());
        if let Err(diagnostic) = lowered.and_then(|rule| driver.lower(marker, rule)) {
            faults.push(marker.locate(*diagnostic, &driver.symbols));
        }
    }
    let Driver { b, traps, unfused, .. } = driver;
    Error::unless_empty(faults)?;
    scaffolding.into_iter().for_each(|id| b.release(id));
    forbid_contraction(&b, unfused);
    module.commit(b.finish())?;
    cx.traps = traps;
    Ok(())
}

struct Driver<'m, 'log> {
    b: Builder<'m>,
    environment: Environment<'m>,
    symbols: Symbols<'m>,
    log: &'log mut Log,
    traps: Vec<Id>,
    /// The functions that hold an operation that must round on its own.
    unfused: FxHashSet<Id>,
    warned: FxHashSet<&'static str>,
}

type Fault = Box<Diagnostic>;

impl Driver<'_, '_> {
    fn lower(&mut self, marker: &Marker, rule: &Rule) -> Result<(), Fault> {
        let (b, Marker { site, callee, .. }) = (&self.b, marker);
        let args = arguments(b, marker)?;
        let call = Call {
            callee,
            result_type: b.ty(site.inst.type_id()),
            args: &args,
            environment: &self.environment,
            warning: Cell::new(None),
            is_forwarded: Cell::new(false),
        };
        check_signature(b, rule, &call)?;
        b.set_calls_removable(rule.effects.allow_removal());
        let outcome = b.before(*site, || expand(b, rule, &call));
        let outcome = b.take_refusal().map_or(outcome, |reason| Err(reason.into()));
        let refused =
            |reason| Diagnostic::error(Code::Unsupported, format!("`{}` {reason}", callee.name));
        let Some((mut action, value)) = outcome.map_err(refused)? else { return Ok(()) };

        if rule.effects.contains(Effects::NO_RETURN) {
            self.traps.push(site.inst.id());
            action = Action::Expanded;
        } else {
            b.substitute(site.inst, value);
        }
        if rule.effects.contains(Effects::UNFUSED) {
            self.unfused.insert(site.function);
        }
        if let Some(warning) = call.warning.get().filter(|warning| self.warned.insert(warning)) {
            self.log.say(marker.locate(Diagnostic::warning(Code::Caveat, warning), &self.symbols));
        }
        let mut rewrite = self.symbols.rewrite(action, &rule.name, &callee.name, *site);
        rewrite.location = callee.facts.location.clone().or(rewrite.location);
        self.log.rewrites.push(rewrite);
        Ok(())
    }
}

fn arguments(b: &Builder, marker: &Marker) -> Result<SmallVec<[Value; 4]>, Fault> {
    let values = (1..).zip(marker.args).map(|(number, &id)| {
        let is_value = b.module.def(id).is_some_and(|def| !def.is(Op::Function));
        b.value(id).filter(|_| is_value).ok_or_else(|| {
            let name = &marker.callee.name;
            let message = format!(
                "`{name}` expected a value as argument {number}, found %{id}, which is none"
            );
            Diagnostic::error(Code::Signature, message).into()
        })
    });
    values.collect()
}

fn check_signature(b: &Builder, rule: &Rule, call: &Call) -> Result<(), Fault> {
    rule.signature.check(b, call.result_type, call.args).map_err(|mismatch| {
        let name = call.name();
        let diagnostic = Diagnostic::error(Code::Signature, format!("`{name}` {mismatch}"))
            .note(format!("its signature is `{}`", rule.signature))
            .note(format!("the call is `{}`", Signature::of_call(b, call.result_type, call.args)));
        Box::new(match symbol::is_intrinsic(name) {
            true => diagnostic,
            false => {
                diagnostic.help(format!("if this is not the C function, pass `--keep {name}`"))
            }
        })
    })
}

/// Runs the rule. Gives what became of the call and the value for its uses, or `None` if it stays.
fn expand(
    b: &Builder,
    rule: &Rule,
    call: &Call,
) -> Result<Option<(Action, Option<Value>)>, String> {
    let lowering = match rule.lower(b, call)? {
        Lowering::Keep if call.callee.origin == Origin::Import => return Ok(None),
        Lowering::Keep => call.forward(b, &call.callee.symbol, FunctionControl::NONE),
        lowering => lowering,
    };
    let wrote_code = b.has_written();
    let ty = call.result_type;
    let value = match lowering {
        _ if ty.is_void() => None,
        Lowering::Value(value) => Some(
            b.coerce(value, ty)
                .ok_or_else(|| format!("returns {ty}, but its rule gave {}", value.ty))?,
        ),
        _ => return Err(format!("returns {ty}, but its rule gave no value")),
    };
    let action = match lowering {
        _ if call.is_forwarded.get() => Action::Forwarded,
        _ if wrote_code => Action::Expanded,
        Lowering::Value(value) if call.args.first() != Some(&value) => Action::Folded,
        _ => Action::Erased,
    };
    Ok(Some((action, value)))
}

/// Adds `ContractionOff` to each kernel that reaches one of `functions`.
fn forbid_contraction(b: &Builder, functions: FxHashSet<Id>) {
    if functions.is_empty() || !b.target.is_opencl() {
        return;
    }
    let mut lacking = b.module.call_graph().reaching(functions);
    for mode in b.module.find_any([Op::ExecutionMode, Op::ExecutionModeId]) {
        // A module may not combine the two, and the second says for itself what may be fused.
        let settled = [ExecutionMode::ContractionOff, ExecutionMode::FPFastMathDefault];
        if settled.iter().any(|&settled| mode.mode() == settled as u32) {
            lacking.remove(&mode.target());
        }
    }
    for kernel in b.module.entry_points().map(|it| it.function()).filter(|id| lacking.remove(id)) {
        let mode = encode(Op::ExecutionMode, &[kernel, ExecutionMode::ContractionOff as u32]);
        b.append(Section::EntryPoints, &mode);
    }
}
