//! Carries the addresses in initializers past the producer.
//!
//! Producers get an address right in code, so a function computes each and hands it to a
//! placeholder. Afterwards `restore` moves that computation into the initializer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::IrContext;
use super::expressions::Expander;
use super::placeholder;
use super::stand_in::Slot;
use crate::diagnostic::{Code, Diagnostic, Error, Result, Severity, demangle};
use crate::llvm::{Cursor, Ir, Kind, Shape, Space, Value};
use crate::marker::Facts;
use crate::module::Graph;
use crate::passes::lower::restore::INITIALIZE;

/// Starts the names of the functions that compute the addresses.
const CARRIER: &str = "spirv-mend.initializers.";

/// A variable, the stand-in that replaces it, and the slots in that.
pub(super) struct Holder<'ir> {
    pub(super) old: Value<'ir>,
    pub(super) new: Value<'ir>,
    pub(super) slots: Vec<Slot<'ir>>,
}

fn variables_in(constant: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    constant.referenced_constants().into_iter().filter(|it| it.is(Kind::Variable))
}

pub(super) fn fill(ir: &Ir, cx: &IrContext, holders: &[Holder]) -> Result<()> {
    let slots =
        || holders.iter().flat_map(|holder| holder.slots.iter().map(move |slot| (holder, slot)));
    if slots().next().is_none() {
        return Ok(());
    }
    let references = Graph::new(ir.variables().flat_map(|variable| {
        variable.initializer().into_iter().flat_map(variables_in).map(move |it| (variable, it))
    }));
    let order = references.bottom_up(holders.iter().map(|it| it.old));
    let rank: FxHashMap<Value, usize> = order.into_iter().zip(0..).collect();
    let closes_cycle = |(holder, slot): &(&Holder, &Slot)| {
        variables_in(slot.value).any(|target| rank[&target] >= rank[&holder.old])
    };
    let (late, early): (Vec<_>, Vec<_>) = slots().partition(closes_cycle);
    let unknown = slots().filter(|(_, slot)| !matches!(slot.blank.ty().shape(), Shape::Int(_)));
    let frozen =
        late.iter().copied().filter(|(holder, _)| holder.new.ty().space() != Some(Space::GLOBAL));
    let mut faults = Vec::from_iter(unknown.map(|(holder, _)| not_plain(holder.new)));
    faults.extend(frozen.map(|(holder, _)| cannot_close(holder.new)));
    faults.dedup();
    Error::unless_empty(faults)?;

    carry(ir, &early);
    // PoCL moves only writable variables, and crashes if another one points to them.
    slots()
        .filter(|it| it.0.new.ty().space() == Some(Space::GLOBAL))
        .for_each(|it| ir.make_writable(it.0.new));
    for slots in late.chunk_by(|a, b| a.0.old == b.0.old) {
        let holder = slots[0].0;
        let leading_here = references.reaching([holder.old]);
        close_cycle(ir, holder, slots.iter().map(|it| it.1), &leading_here);
        if leading_here.iter().any(|it| it.is_visible()) {
            cx.say(set_late(holder.new));
        }
    }
    Ok(())
}

fn number<'ir>(at: &Cursor<'ir>, slot: &Slot<'ir>) -> Value<'ir> {
    let mut expander = Expander::new(at);
    let value = expander.expand(slot.value);
    expander.unfolded(value, |value| Some(at.reinterpret(value, slot.blank.ty()))).unwrap_or(value)
}

fn carry(ir: &Ir, slots: &[(&Holder, &Slot)]) {
    let names = (0..).map(|number: u64| format!("{CARRIER}{number}"));
    let functions = names.filter_map(|name| ir.declare(&name, ir.void(), &[]));
    // The backends take quadratic time for a long function.
    for (slots, function) in slots.chunks(256).zip(functions.filter(|it| !it.has_body())) {
        let at = ir.define(function);
        for (holder, slot) in slots {
            let path = slot.path.iter().map(|&index| ir.int(32).number(index));
            let args = Vec::from_iter([holder.new, number(&at, slot)].into_iter().chain(path));
            at.call(
                placeholder::declare(ir, INITIALIZE, &Facts::default(), ir.void(), &args),
                &args,
            );
        }
        at.ret(None);
    }
}

/// An initializer can name only the variables before it. So the slots that close a cycle are
/// filled by the first work-item that enters a function which may get to see them.
fn close_cycle<'a, 'ir: 'a>(
    ir: &'ir Ir,
    holder: &Holder<'ir>,
    slots: impl Iterator<Item = &'a Slot<'ir>> + Clone,
    leading_here: &FxHashSet<Value>,
) {
    let may_see = |function: &Value| {
        let mut operands = function.instructions().flat_map(Value::operands).flat_map(variables_in);
        !function.name().starts_with(CARRIER) && operands.any(|it| leading_here.contains(&it))
    };
    for at in ir.definitions().into_iter().filter(may_see).map(|function| ir.at_start(function)) {
        // The backends would take the variable to have the type of the exchange's result.
        let address = at.freeze(at.reinterpret(holder.new, ir.size_type()));
        let variable = at.reinterpret(address, holder.new.ty());
        for slot in slots.clone() {
            at.exchange_if(variable, slot.offset, slot.blank, number(&at, slot));
        }
    }
}

fn about(variable: Value, code: Code, what: &str) -> Diagnostic {
    let message = format!("the initializer of `{}` {what}", demangle(&variable.name()));
    Diagnostic::error(code, message).at(variable.location())
}

fn not_plain(variable: Value) -> Diagnostic {
    about(
        variable,
        Code::Unsupported,
        "computes a value of a type that a constant expression cannot have",
    )
    .help("use a pointer or an integer of 32 or 64 bits, or set the variable in a kernel")
}

fn cannot_close(variable: Value) -> Diagnostic {
    about(
        variable,
        Code::Unsupported,
        "leads back to it, which SPIR-V cannot express in constant memory",
    )
    .help("put the variable in global memory, or use indices in place of the pointers")
}

fn set_late(variable: Value) -> Diagnostic {
    about(
        variable,
        Code::Caveat,
        "leads back to it, so a pointer in it is set by the first code that may read it",
    )
    .with_severity(Severity::Warning)
    .note("until then, the host and other modules find no address there")
}
