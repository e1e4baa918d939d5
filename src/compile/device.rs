//! Tells a producer what the consumer has and lacks.
//!
//! A producer fails on the name of an extension that it does not know. So an extension is turned off
//! only after the producer has used it, and a run with changed arguments is only a trial.

use super::producer::Producer;
use crate::ir::ProducerFacts;
use crate::module::Module;
use crate::passes::fit::hints;
use crate::target::{Feature, Profile};

/// The extensions of real devices that spare a lowering if the producer may use them.
const USEFUL: [&str; 4] = [
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
];

/// The producer with the device's useful extensions turned on, if that changes it. One that the
/// user turned off stays off.
pub(super) fn with_extensions(producer: &Producer, profile: &Profile) -> Option<Producer> {
    let is_new =
        |name: &&str| profile.enables(name) && !producer.allows(name) && !producer.turns_off(name);
    let new = Vec::from_iter(USEFUL.into_iter().filter(is_new).map(|name| format!("+{name}")));
    (!new.is_empty()).then(|| producer.clone().with_extension(&new.join(",")))
}

/// The producer without what `module` has and the consumer lacks, if it can leave any of that off.
pub(super) fn without_lacking(
    producer: &Producer,
    module: &Module,
    profile: &Profile,
) -> Option<Producer> {
    let is_lacking = |name: &String| {
        let feature = Feature::Extension(name.clone());
        // Hints are stripped afterwards, which is quicker than a second run.
        !hints::is_only_for_hints(name)
            && (profile.lacks(&feature)
                || (name == "SPV_KHR_untyped_pointers" && profile.doubts(&feature)))
    };
    let lacking = module.extensions().filter(|name| is_lacking(name) && producer.allows(name));
    let lacking = Vec::from_iter(lacking.map(|name| format!("-{name}")));
    let limit = profile.required_version.filter(|&limit| module.version() > limit);
    let older = limit.and_then(|limit| producer.with_max_version(limit));
    match lacking.is_empty() {
        true => older,
        false => Some(older.unwrap_or_else(|| producer.clone()).with_extension(&lacking.join(","))),
    }
}
