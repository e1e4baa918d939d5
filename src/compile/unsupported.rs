//! Error messages for unsupported IR constructs.

use super::producer::Producer;
use super::suspects::Suspect;
use crate::diagnostic::{Code, Diagnostic, demangle};
use crate::ir::quirks::Quirks;
use crate::ir::{IrContext, ProducerFacts, UnsupportedType};
use crate::passes::check::types;
use crate::rules;
use crate::validate::dynamic_shared;

const SOFTWARE_FLOATS: &str = "in a kernel, its storage, conversions, comparisons and basic arithmetic are emulated; this use is not";

/// The error for a construct that made the producer fail with `message`.
pub(super) fn error_for(
    suspect: &Suspect,
    cx: &IrContext,
    producer: &Producer,
    message: &str,
) -> Diagnostic {
    let error = Diagnostic::error;
    let unless_enabled =
        |diagnostic: Diagnostic, cure: &str, extension: &str| match producer.allows(extension) {
            true if cx.target.enables(extension) => {
                let name = producer.name();
                let what = format!("`{name}` makes no valid module of this use of {extension}");
                error(diagnostic.kind, what).note(message).help(cure)
            }
            true => diagnostic.note(message).help(cure),
            false => {
                let flag = producer.flag_for(extension);
                diagnostic.help(format!(
                    "{cure}, or give `{}` `{flag}` if the runtime has that",
                    producer.name()
                ))
            }
        };
    match suspect {
        Suspect::Intrinsic(name) => rules::no_rule(name),
        Suspect::DynamicAlloca => unless_enabled(
            error(
                Code::Alloca,
                "SPIR-V has no dynamic alloca: the size of a local array must be a constant".into(),
            ),
            "give the array its largest size",
            "SPV_INTEL_variable_length_array",
        ),
        Suspect::DynamicShared(name) => dynamic_shared(error(
            Code::Alloca,
            format!("the shared array `{}` has no size", demangle(name)),
        )),
        Suspect::Type(UnsupportedType::Fp128) => types::fp128().note(SOFTWARE_FLOATS),
        Suspect::Type(UnsupportedType::Float("bfloat")) => unless_enabled(
            error(Code::Type, "SPIR-V has no bfloat".into()).note(SOFTWARE_FLOATS),
            "compute in `float`, and store the upper 16 bits",
            "SPV_KHR_bfloat16",
        ),
        Suspect::Type(UnsupportedType::Float(name)) => {
            error(Code::Type, format!("SPIR-V has no floating-point type like {name}"))
                .help("use `double`")
        }
        &Suspect::Type(UnsupportedType::Vector(lanes)) => types::odd_vector(lanes, &cx.target),
        Suspect::Type(UnsupportedType::Width(bits)) => {
            let what = format!("this use of a {bits}-bit integer (i{bits})");
            let uncured = cx.survey.all & (Quirks::WIDE_INTEGERS | Quirks::ODD_LANES);
            producer.cannot_carry(&what, uncured).note(message)
        }
        Suspect::Assembly => unless_enabled(
            error(Code::Assembly, "SPIR-V has no inline assembly".into()),
            "write it in the source language",
            "SPV_INTEL_inline_assembly",
        ),
        Suspect::FunctionPointer(function) => {
            let what = function.as_ref().map_or("an indirect call".into(), |it| {
                format!("the address of `{}`", demangle(it))
            });
            unless_enabled(
                error(
                    Code::Indirect,
                    format!("SPIR-V has no function pointers, and this is {what}"),
                ),
                "call each function by its name, as in a `switch`",
                "SPV_INTEL_function_pointers",
            )
        }
        Suspect::ComputedGoto => error(
            Code::Indirect,
            "SPIR-V has no addresses of labels, and no computed `goto`".into(),
        )
        .help("use a `switch`"),
        Suspect::Variadic(name) => error(
            Code::Variadic,
            format!("SPIR-V has no variadic functions, and `{}` is one", demangle(name)),
        )
        .help("give it fixed parameters, or pass an array"),
        Suspect::ConstantCast => error(
            Code::ConstantCast,
            "SPIR-V cannot cast a pointer from or to the constant address space".into(),
        )
        .help("put the data in global memory, which a generic pointer can reach"),
    }
}
