//! Moves the addresses in global initializers into code while the producer runs.
//!
//! Producers mistranslate an address in an initializer, but not in a function. So the initializer
//! gets a dummy integer, and a temporary function passes the address to a placeholder. The
//! `restore` passes turn that call back into a constant. SPIR-V cannot express a cycle of
//! initializers, so an address that closes one is stored at run time.
//!
//! ```text
//! @p = global ptr @g   =>   @p = global i64 <dummy>
//!                           call void @<initialize>(ptr @p, i64 ptrtoint (ptr @g))
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::IrContext;
use super::expressions::Expander;
use super::placeholder;
use super::storage::Relocation;
use crate::diagnostic::{Code, Diagnostic, Error, Result, Severity, demangle};
use crate::llvm::{Cursor, Ir, Kind, Shape, Space, Value};
use crate::marker::Facts;
use crate::module::Graph;
use crate::passes::lower::restore::INITIALIZE;

/// Starts the names of the functions that compute the addresses.
const FUNCTION_PREFIX: &str = "spirv-mend.initializers.";

/// A variable, its replacement, and the relocations in the new initializer.
pub(super) struct ReplacedVariable<'ir> {
    pub(super) old: Value<'ir>,
    pub(super) new: Value<'ir>,
    pub(super) relocations: Vec<Relocation<'ir>>,
}

fn variables_in(constant: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    constant.referenced_constants().into_iter().filter(|it| it.is(Kind::Variable))
}

pub(super) fn fill(ir: &Ir, cx: &IrContext, variables: &[ReplacedVariable]) -> Result<()> {
    let relocations = || {
        variables.iter().flat_map(|replaced| {
            replaced.relocations.iter().map(move |relocation| (replaced, relocation))
        })
    };
    if relocations().next().is_none() {
        return Ok(());
    }
    let references = Graph::new(ir.variables().flat_map(|variable| {
        variable.initializer().into_iter().flat_map(variables_in).map(move |it| (variable, it))
    }));
    let order = references.postorder(variables.iter().map(|it| it.old));
    let rank: FxHashMap<Value, usize> = order.into_iter().zip(0..).collect();
    let closes_cycle = |(replaced, relocation): &(&ReplacedVariable, &Relocation)| {
        variables_in(relocation.value).any(|target| rank[&target] >= rank[&replaced.old])
    };
    let (late, early): (Vec<_>, Vec<_>) = relocations().partition(closes_cycle);
    let unknown = relocations()
        .filter(|(_, relocation)| !matches!(relocation.dummy.ty().shape(), Shape::Int(_)));
    let frozen = late
        .iter()
        .copied()
        .filter(|(replaced, _)| replaced.new.ty().space() != Some(Space::GLOBAL));
    let mut faults =
        Vec::from_iter(unknown.map(|(replaced, _)| unsupported_type_error(replaced.new)));
    faults.extend(frozen.map(|(replaced, _)| constant_cycle_error(replaced.new)));
    faults.dedup();
    Error::unless_empty(faults)?;

    emit_placeholders(ir, &early);
    // PoCL moves only writable variables, and crashes if another one points to them.
    relocations()
        .filter(|it| it.0.new.ty().space() == Some(Space::GLOBAL))
        .for_each(|it| ir.make_writable(it.0.new));
    for relocations in late.chunk_by(|a, b| a.0.old == b.0.old) {
        let replaced = relocations[0].0;
        let leading_here = references.reaching([replaced.old]);
        close_cycle(ir, replaced, relocations.iter().map(|it| it.1), &leading_here);
        if leading_here.iter().any(|it| it.is_visible()) {
            cx.say(run_time_store_warning(replaced.new));
        }
    }
    Ok(())
}

fn number<'ir>(at: &Cursor<'ir>, relocation: &Relocation<'ir>) -> Value<'ir> {
    let mut expander = Expander::new(at);
    let value = expander.expand(relocation.value);
    expander
        .unfolded(value, |value| Some(at.reinterpret(value, relocation.dummy.ty())))
        .unwrap_or(value)
}

fn emit_placeholders(ir: &Ir, relocations: &[(&ReplacedVariable, &Relocation)]) {
    let names = (0..).map(|number: u64| format!("{FUNCTION_PREFIX}{number}"));
    let functions = names.filter_map(|name| ir.declare(&name, ir.void(), &[]));
    // The backends visit every global for each function, and take quadratic time for a very long one.
    for (relocations, function) in
        relocations.chunks(16_384).zip(functions.filter(|it| !it.has_body()))
    {
        let at = ir.define(function);
        for (replaced, relocation) in relocations {
            let path = relocation.path.iter().map(|&index| ir.int(32).number(index));
            let args =
                Vec::from_iter([replaced.new, number(&at, relocation)].into_iter().chain(path));
            at.call(
                placeholder::declare(ir, INITIALIZE, &Facts::default(), ir.void(), &args),
                &args,
            );
        }
        at.ret(None);
    }
}

/// An initializer can refer only to earlier variables. So an address that closes a cycle is stored,
/// by compare-and-exchange, on entry to each function that may read it.
fn close_cycle<'a, 'ir: 'a>(
    ir: &'ir Ir,
    replaced: &ReplacedVariable<'ir>,
    relocations: impl Iterator<Item = &'a Relocation<'ir>> + Clone,
    leading_here: &FxHashSet<Value>,
) {
    let may_see = |function: &Value| {
        let mut operands = function.instructions().flat_map(Value::operands).flat_map(variables_in);
        !function.name().starts_with(FUNCTION_PREFIX)
            && operands.any(|it| leading_here.contains(&it))
    };
    for at in ir.definitions().into_iter().filter(may_see).map(|function| ir.at_start(function)) {
        // The backends would take the variable to have the type of the exchange's result.
        let address = at.freeze(at.reinterpret(replaced.new, ir.size_type()));
        let variable = at.reinterpret(address, replaced.new.ty());
        for relocation in relocations.clone() {
            at.exchange_if(variable, relocation.offset, relocation.dummy, number(&at, relocation));
        }
    }
}

fn about(variable: Value, code: Code, what: &str) -> Diagnostic {
    let message = format!("the initializer of `{}` {what}", demangle(&variable.name()));
    Diagnostic::error(code, message).at(variable.location())
}

fn unsupported_type_error(variable: Value) -> Diagnostic {
    about(
        variable,
        Code::Unsupported,
        "computes a value of a type that a constant expression cannot have",
    )
    .help("use a pointer or an integer of 32 or 64 bits, or set the variable in a kernel")
}

fn constant_cycle_error(variable: Value) -> Diagnostic {
    about(
        variable,
        Code::Unsupported,
        "leads back to it, which SPIR-V cannot express in constant memory",
    )
    .help("put the variable in global memory, or use indices in place of the pointers")
}

fn run_time_store_warning(variable: Value) -> Diagnostic {
    about(
        variable,
        Code::Caveat,
        "leads back to it, so a pointer in it is set by the first code that may read it",
    )
    .with_severity(Severity::Warning)
    .note("until then, the host and other modules find no address there")
}
