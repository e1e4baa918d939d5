//! The built-in rules, by family and by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Rule, amdgpu, atomics, complex, constrained, fixed_point, float, hints, instructions};
use super::{integer, libm, memory, opencl, queries, soft_float, strings, traps, vector};
use crate::names::overload::Overload;
use crate::names::{opencl_c, symbol};

pub(crate) struct Family {
    pub(crate) title: &'static str,
    pub(crate) rules: Vec<Rule>,
}

pub(crate) static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let (float, libm) = (float::rules(), libm::rules());
    let constrained = constrained::rules(float.iter().chain(&libm));
    let families = [
        ("Queries", queries::rules()),
        ("Hints", hints::rules()),
        ("Memory", memory::rules()),
        ("Integer", integer::rules()),
        ("Fixed point", fixed_point::rules()),
        ("Float", float),
        ("Constrained floating point", constrained),
        ("Vector", vector::rules()),
        ("C math", libm),
        ("Complex arithmetic", complex::rules()),
        ("Strings", strings::rules()),
        ("OpenCL C", opencl::rules()),
        ("Traps", traps::rules()),
        ("AMD GPU", amdgpu::rules()),
        ("Instructions", instructions::rules()),
        ("Software floats", soft_float::rules()),
        ("Atomic instructions", atomics::rules()),
    ];
    families.into_iter().map(|(title, rules)| Family { title, rules }).collect()
});

fn rows() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| &family.rules)
}

static BY_NAME: LazyLock<FxHashMap<String, &'static Rule>> = LazyLock::new(|| {
    let plain = rows().filter(|rule| rule.serves.is_none());
    plain.flat_map(|rule| rule.names().map(move |name| (symbol::key(name), rule))).collect()
});

static OVERLOADED: LazyLock<Vec<&'static Rule>> =
    LazyLock::new(|| rows().filter(|rule| rule.serves.is_some()).collect());

/// The table's row for any spelling of a name.
pub(crate) fn built_in(symbol: &str) -> Option<&'static Rule> {
    let Some(overload) = Overload::parse(symbol) else {
        return symbol::keys(symbol).find_map(|key| BY_NAME.get(&key).copied());
    };
    let rule = OVERLOADED.iter().copied().find(|rule| {
        rule.names().any(|pattern| symbol::matches(pattern, overload.name))
            && rule.serves.is_some_and(|serves| serves(&overload))
    });
    rule.filter(|_| opencl_c::is_built_in(symbol) || overload.name.starts_with("__spirv_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_documented_and_owns_its_names() {
        for rule in rows() {
            assert!(!rule.becomes.is_empty(), "{rule:?} does not say what it becomes");
            for name in rule.names().filter(|_| rule.serves.is_none()) {
                assert!(built_in(name).is_some_and(|row| std::ptr::eq(row, rule)), "{name}");
            }
        }
    }
}
