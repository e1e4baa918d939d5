//! Gets plain instructions on types that SPIR-V lacks past the producer.
//!
//! Given their extension, producers can declare an integer of any width and pass it around. But
//! they refuse some operations on one, and get others wrong: the translator cuts the literals of a
//! switch, and a backend the high words of a constant. So they are left nothing to compute.

use std::ffi::CStr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::api::{Ir, Shape, Type, Value, opcode};
use super::mark::{Marked, placeholder, replace};
use super::survey::{Cause, TypeCache, oddity};
use crate::diagnostic::Location;
use crate::marker::Facts;

/// The widest integer that can be replaced. Wider ones are left as they are, for the error.
const WIDEST: u32 = 128;

/// With `freezes`, each `freeze` is marked too, which the translator of LLVM 15 lacks.
pub(super) fn prepare(ir: &Ir, freezes: bool, marked: &mut Marked) {
    let mut types = TypeCache::default();
    let (mut with_vectors, mut with_switches, mut with_integers) =
        <[FxHashSet<usize>; 3]>::default().into();
    for owner in ir.variables().chain(ir.all_functions()) {
        for value in [owner].into_iter().chain(owner.instructions()) {
            for cause in types.of_value(value) {
                match cause {
                    Cause::Width(bits) => {
                        marked.odd_widths.insert(bits);
                        with_integers.insert(owner.key());
                        // The backends crash on a vector of such integers in a function's type.
                        with_vectors.extend(
                            matches!(value.ty().shape(), Shape::Vector(_)).then(|| owner.key()),
                        );
                    }
                    Cause::Vector(_) => with_vectors.extend([owner.key()]),
                    _ => {}
                }
            }
            let is_unusual =
                |selector: Value| is_odd(selector.ty()) || width(selector.ty()) == Some(1);
            if value.opcode() == Some(opcode::SWITCH) && value.operands().take(1).any(is_unusual) {
                with_switches.insert(owner.key());
            }
            with_integers.extend(computes_with_booleans(value).then(|| owner.key()));
        }
    }
    let mut run = |pipeline: &[&CStr], functions: &FxHashSet<usize>| {
        if !functions.is_empty() {
            ir.run_passes(pipeline, |function| functions.contains(&function.key()));
            marked.is_changed = true;
        }
    };
    // Lowering a matrix leaves vectors of one lane. Only newer LLVMs split memory accesses too.
    run(&[c"scalarizer<load-store>,dce", c"scalarizer,dce"], &with_vectors);
    run(&[c"lower-switch", c"lowerswitch"], &with_switches);
    for function in ir.all_functions().filter(|it| freezes || with_integers.contains(&it.key())) {
        marked.is_changed |= mark_constants(ir, function) | mark_operations(ir, function, freezes);
    }
}

/// The first constant that needs more than 64 bits and that no call stands for, because it lies
/// in an initializer or an aggregate. Gives the function or variable, and the place.
pub(crate) fn unmarked_wide_constant(ir: &Ir) -> Option<(String, Option<Location>)> {
    let mut seen = FxHashSet::default();
    let mut holds_one = |user: Value| {
        let mut pending: Vec<Value> = user.operands().collect();
        while let Some(value) = pending.pop() {
            if value.opcode().is_none() && value.object_type().is_none() && seen.insert(value.key())
            {
                let number = (width(value.ty()) > Some(64)).then(|| value.decimal()).flatten();
                if number.is_some_and(|number| number.parse::<u64>().is_err()) {
                    return true;
                }
                pending.extend(value.operands());
            }
        }
        false
    };
    let code = ir
        .all_functions()
        .flat_map(|function| function.instructions().map(move |it| (function, it)));
    let mut users = ir.variables().map(|variable| (variable, variable)).chain(code);
    users.find(|&(_, user)| holds_one(user)).map(|(owner, user)| (owner.name(), user.location()))
}

/// The width of an integer, or of a vector's integers.
fn width(ty: Type) -> Option<u32> {
    match ty.shape() {
        Shape::Int(bits) => Some(bits),
        Shape::Vector(_) => width(*ty.parts().first()?),
        _ => None,
    }
}

fn is_odd(ty: Type) -> bool {
    width(ty).and_then(|bits| oddity(Shape::Int(bits))).is_some()
}

/// Whether this takes a boolean for a number, in a way that producers do not turn into logic.
fn computes_with_booleans(instruction: Value) -> bool {
    let is_boolean = |value: Value| width(value.ty()) == Some(1);
    match instruction.opcode().and_then(opcode::name) {
        None | Some("and" | "or" | "xor" | "trunc" | "zext" | "sext" | "uitofp" | "freeze") => {
            false
        }
        Some("icmp") => {
            !matches!(instruction.predicate(), Some("eq" | "ne"))
                && instruction.operands().any(is_boolean)
        }
        Some(_) => is_boolean(instruction) || instruction.operands().any(is_boolean),
    }
}

fn mark_operations(ir: &Ir, function: Value, freezes: bool) -> bool {
    let operations = function.instructions().filter_map(|instruction| {
        let types = || instruction.operands().chain([instruction]).map(Value::ty);
        let name = opcode::name(instruction.opcode()?)?;
        let is_wanted = (freezes && name == "freeze")
            || types().any(is_odd)
            || computes_with_booleans(instruction);
        let is_too_wide = types().any(|ty| width(ty) > Some(WIDEST));
        (is_wanted && !is_too_wide).then_some((instruction, name))
    });
    let operations: Vec<_> = operations.collect();
    for &(instruction, name) in &operations {
        let facts = Facts {
            metadata: Vec::from_iter(instruction.predicate().map(Into::into)),
            ..Facts::default()
        };
        replace(
            ir,
            instruction,
            &format!("ir.{name}"),
            facts,
            &instruction.operands().collect::<Vec<_>>(),
        );
    }
    !operations.is_empty()
}

/// Puts a call in the entry block for each constant that takes more than one word.
fn mark_constants(ir: &Ir, function: Value) -> bool {
    let Some(start) = function.instructions().find(|it| it.opcode() != Some(opcode::ALLOCA)) else {
        return false;
    };
    let mut calls = FxHashMap::default();
    for user in function
        .instructions()
        .filter(|it| !matches!(it.opcode(), Some(opcode::ALLOCA | opcode::SWITCH)))
    {
        for (index, operand) in user.operands().enumerate() {
            let is_long = is_odd(operand.ty())
                && width(operand.ty()).is_some_and(|bits| (33..=WIDEST).contains(&bits));
            if let Some(number) = operand.decimal().filter(|_| is_long) {
                let call = *calls.entry(operand.key()).or_insert_with(|| {
                    let facts = Facts { metadata: vec![number], ..Facts::default() };
                    ir.call_before(
                        start,
                        placeholder(ir, "ir.constant", &facts, operand.ty(), &[]),
                        &[],
                    )
                });
                user.set_operand(index, call);
            }
        }
    }
    !calls.is_empty()
}
