//! OpenCL C's built-ins, as far as a producer leaves them as imports or gets them wrong.
//!
//! A row serves some of the overloads that OpenCL C has. Any other function of the same name is
//! the program's own, and is left alone.

mod arithmetic;
pub(crate) mod atomics;
pub(crate) mod conversions;
mod images;
mod memory;

use super::{Call, Outcome, Rule, rule};
use crate::builder::{Builder, Value};
use crate::module::Kind;
use crate::names::overload::{Element, Overload, Parameter};
use crate::target::Support;

pub(super) fn rules() -> Vec<Rule> {
    let families =
        [conversions::rules, arithmetic::rules, atomics::rules, memory::rules, images::rules];
    families.iter().flat_map(|family| family()).collect()
}

/// A rule for the overloads that `serves` accepts, of the space-separated `names`. `lower` gets
/// only calls whose arguments match the mangled name.
fn family(
    names: &str,
    signature: &str,
    serves: fn(&Overload) -> bool,
    lower: impl Fn(&Builder, &Call, &Overload) -> Outcome + Send + Sync + 'static,
) -> Rule {
    let (first, others) = names.split_once(' ').unwrap_or((names, ""));
    let row = rule(first, signature, move |b, call| {
        if !b.target.supports(Support::OPENCL_STD) {
            return Err("is a built-in of OpenCL C, which a shader does not have".into());
        }
        let overload = Overload::parse(call.name()).filter(serves);
        let overload = overload.ok_or("is not the mangled name of a built-in")?;
        let fits = |(&parameter, &arg)| takes(parameter, arg);
        if overload.parameters.len() != call.args.len()
            || !overload.parameters.iter().zip(call.args).all(fits)
        {
            return Err("has other arguments than its mangled name says".into());
        }
        lower(b, call, &overload)
    });
    others
        .split_whitespace()
        .fold(Rule { serves: Some(serves), ..row.native().only_in_kernels() }, Rule::alias)
}

fn takes(parameter: Parameter, Value { ty, .. }: Value) -> bool {
    match parameter.element {
        _ if parameter.is_pointer => ty.is_pointer(),
        Element::Void | Element::Named(_) => true,
        number => (ty.kind, ty.lanes) == (kind_of(number), parameter.lanes),
    }
}

fn kind_of(number: Element) -> Kind {
    if number.is_float() { Kind::Float(number.bits()) } else { Kind::Int(number.bits()) }
}
