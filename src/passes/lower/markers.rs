//! Lowers markers, and calls of imported functions that have a rule.
//!
//! A marker stands for a call that the producer cannot translate. For each one, this pass finds the
//! rule by the callee's name, checks the call against the rule's signature, and inserts the rule's
//! code. Calls that do not return are only recorded here, and [`traps`](super::traps) lowers them.
//!
//! ```text
//! before: %r = OpExtInst %uint %markers CALL "llvm.umin.i32" %x %y
//! after:  %r = OpExtInst %uint %opencl u_min %x %y
//! ```

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{FunctionControl, Op, StorageClass};

use super::rounding::Rounding;
use crate::builder::{Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Error, Log, Result};
use crate::marker::{self, Callee, Marker, Origin};
use crate::module::{Id, Module, Symbols};
use crate::names::symbol;
use crate::passes::fit::hints;
use crate::passes::fit::type_capabilities::TypeCapabilities;
use crate::passes::pass::{Context, Pass};
use crate::rules::{Call, Effects, Environment, Lowering, Rule, Signature, no_rule};

pub(in crate::passes) const PASS: Pass = Pass {
    name: "lower",
    is_due: |module, _| module.has(Op::ExtInstImport) || module.has(Op::Decorate),
    run,
};

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let markers = marker::find(module, |callee| cx.options.rules.claims(&callee.name, cx.target))?;
    let scaffolding = marker::scaffolding(module);
    if markers.is_empty() && scaffolding.is_empty() {
        return Ok(());
    }
    let sets_rounding = markers.iter().any(|it| it.callee.name == "llvm.set.rounding");
    let layouts = markers.iter().flat_map(|it| it.callee.facts.layouts.iter().cloned());
    let mut driver = Driver {
        b: Builder::new(module, cx.target).with_layouts(layouts.collect()),
        environment: Environment::new(module, sets_rounding),
        symbols: Symbols::new(module),
        log: &mut cx.log,
        traps: FxHashMap::default(),
        rounding: Rounding::default(),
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
    let Driver { b, traps, rounding, .. } = driver;
    Error::unless_empty(faults)?;
    scaffolding.into_iter().for_each(|id| b.drop_if_unused(id));
    rounding.finish(&b);
    let capabilities = cx.target.is_shader().then(|| TypeCapabilities::of(module, cx.target));
    module.commit(b.finish())?;
    if let Some(capabilities) = capabilities {
        capabilities.drop_unused(module, cx.target)?;
    }
    cx.traps = traps;
    if rules.values().flatten().any(|it| it.effects.contains(Effects::BOUNDS_ALIAS_SCOPES)) {
        let b = Builder::new(module, cx.target);
        hints::alias_scopes(&b);
        module.commit(b.finish())?;
    }
    Ok(())
}

struct Driver<'m, 'log> {
    b: Builder<'m>,
    environment: Environment<'m>,
    symbols: Symbols<'m>,
    log: &'log mut Log,
    traps: FxHashMap<Id, Rc<Callee>>,
    rounding: Rounding,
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
            caveats: RefCell::default(),
            is_forwarded: Cell::new(false),
        };
        check_signature(b, rule, &call)?;
        b.set_calls_removable(rule.effects.allow_removal());
        let is_fenced = rule.effects.contains(Effects::UNFUSED)
            && !self.rounding.forbid_fusing_in(b, site.function);
        let outcome = b.before(*site, || {
            if is_fenced { fenced(b, rule, &call) } else { expand(b, rule, &call) }
        });
        let outcome = b.take_refusal().map_or(outcome, Err);
        let refused =
            |reason| Diagnostic::error(Code::Unsupported, format!("`{}` {reason}", callee.name));
        let Some((mut action, value)) = outcome.map_err(refused)? else { return Ok(()) };

        if rule.effects.contains(Effects::NO_RETURN) {
            self.traps.insert(site.inst.id(), Rc::clone(callee));
            action = Action::Expanded;
        } else {
            b.substitute(site.inst, value);
        }
        if rule.effects.contains(Effects::BOUNDS_FAST_MATH) {
            self.rounding.fence(marker.args.iter().copied().chain([site.inst.id()]));
        }
        for caveat in call.caveats.take().into_iter().filter(|it| self.warned.insert(it)) {
            self.log.say(marker.locate(Diagnostic::warning(Code::Caveat, caveat), &self.symbols));
        }
        let mut rewrite =
            self.symbols.rewrite(action, rule.name_for(&callee.name), &callee.name, *site);
        rewrite.location = callee.facts.location.clone().or(rewrite.location);
        let fault = format!("`{}` is called, and no runtime supplies it", callee.name);
        let fault = Diagnostic::error(Code::Leftover, fault).about(&callee.name);
        self.log.rewrites.push(rewrite.curing(fault));
        Ok(())
    }
}

fn arguments(b: &Builder, marker: &Marker) -> Result<SmallVec<[Value; 4]>, Fault> {
    let values = (1..).zip(marker.args).map(|(number, &id)| {
        let id = if b.target.has_addresses() { id } else { without_bitcasts(b.module, id) };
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

/// LLVM's backend casts a placeholder's pointers to bytes, even in a shader, where that is invalid.
fn without_bitcasts(module: &Module, mut id: Id) -> Id {
    while let Some(cast) = module.def(id).filter(|it| it.is(Op::Bitcast))
        && let Some(source) = module.def(cast.operand(0)).filter(|it| it.at < cast.at)
        && module.ty(cast.type_id()).is_pointer()
        && module.ty(source.type_id()).kind == module.ty(cast.type_id()).kind
        && !module.ty(cast.type_id()).points_into(StorageClass::PhysicalStorageBuffer)
    {
        id = source.id();
    }
    id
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

/// How a call was lowered, and the value that replaces it. `None` if the call is kept.
type Expansion = Result<Option<(Action, Option<Value>)>, String>;

fn expand(b: &Builder, rule: &Rule, call: &Call) -> Expansion {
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

/// [`expand`], with a fence on each floating-point argument and result to prevent fusing.
fn fenced(b: &Builder, rule: &Rule, call: &Call) -> Expansion {
    let fence = |value: Value| if value.ty.is_float() { b.fence(value) } else { value };
    let args = &Vec::from_iter(call.args.iter().copied().map(fence));
    let inner = Call { args, caveats: RefCell::default(), is_forwarded: Cell::new(false), ..*call };
    let expansion = expand(b, rule, &inner)?;
    call.caveats.swap(&inner.caveats);
    Ok(expansion.map(|(action, value)| (action, value.map(fence))))
}
