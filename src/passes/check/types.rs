//! Refuses types that producers write although no runtime accepts them.
//!
//! The error names the first value of the type, which says more than the validator's message.
//!
//! ```text
//! %quad = OpTypeFloat 128         ; refused
//! %v5 = OpTypeVector %float 5     ; refused, unless the target has such vectors
//! ```

use spirv::Op;

use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::module::{Inst, Module, Symbols};
use crate::passes::pass::{Context, Pass};
use crate::target::{Support, Target};

pub(in crate::passes) const PASS: Pass = Pass {
    name: "check-types",
    is_due: |module, _| module.has(Op::TypeFloat) || module.has(Op::TypeVector),
    run,
};

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let complaint = |inst: Inst| match inst.op() {
        Op::TypeFloat => (inst.width() == 128).then(fp128),
        _ if cx.target.has_vector_length(inst.lanes()) => None,
        _ => Some(odd_vector(inst.lanes(), cx.target)),
    };
    let symbols = Symbols::new(module);
    let faults = module.find_any([Op::TypeFloat, Op::TypeVector]).filter_map(|inst| {
        let diagnostic = complaint(inst)?;
        let users = module.uses_of(inst.id()).map(|it| it.inst);
        let values = users.filter(|it| it.result_type() == Some(inst.id()));
        Some(match module.sites(values).find(|site| site.block != 0) {
            Some(site) => symbols.locate(diagnostic, site),
            None => diagnostic,
        })
    });
    Error::unless_empty(faults.collect())
}

pub(crate) fn fp128() -> Diagnostic {
    Diagnostic::error(Code::Type, "SPIR-V has no 128-bit floating-point type (fp128)")
        .note("in OpenCL C, `long double` is fp128")
        .help("use `double`")
}

pub(crate) fn odd_vector(lanes: u32, target: &Target) -> Diagnostic {
    let (subject, lengths) = match target.supports(Support::LONG_VECTORS) {
        true => ("SPIR-V", "2, 3, 4, 8 or 16"),
        false => ("a shader", "2, 3 or 4"),
    };
    Diagnostic::error(Code::Type, format!("{subject} has no vector of {lanes} components"))
        .help(format!("use vectors of {lengths} components"))
}
