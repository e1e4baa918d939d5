//! Finds out why a producer refused a module. It names one cause at best, and often crashes.

use super::emit::{Failure, succeed};
use super::structure;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Location, demangle};
use crate::llvm::{Cause, Finding};
use crate::rewrite::imports;
use crate::toolchain::{Exit, Producer};

/// Each trial is one more run of the producer.
const MAX_TRIALS: usize = 8;

const WIDTH_HELP: &str = "use llvm-spirv 19 or LLVM 23, or integers of 8, 16, 32 or 64 bits";

/// `retry` runs the producer with each rule's intrinsic marked, and those that it is given. If
/// that alone helps, its result is the answer.
pub(super) fn explain(
    producer: &Producer,
    findings: &[Finding],
    retry: impl Fn(&[&str]) -> Result<Exit, Error>,
) -> Result<Exit, Failure> {
    let mut suspects: Vec<&str> = findings.iter().filter_map(intrinsic).collect();
    suspects.sort_unstable();
    suspects.dedup();
    let without_suspects = retry(&suspects)?;
    let mut accepted = Vec::new();
    if without_suspects.succeeded() {
        let portable = suspects.iter().filter(|it| imports::foreign_target(it).is_none());
        for &suspect in portable.take(MAX_TRIALS) {
            let others: Vec<&str> = suspects.iter().copied().filter(|&it| it != suspect).collect();
            if retry(&others)?.succeeded() {
                accepted.push(suspect);
            }
        }
        if accepted.len() == suspects.len() {
            return succeed(if suspects.is_empty() { without_suspects } else { retry(&[])? });
        }
    }

    // Odd widths are most often carried, so the widest is blamed, and only if nothing else can be.
    let has_obstacle =
        findings.iter().any(|it| !matches!(it.cause, Cause::Intrinsic(_) | Cause::Width(_)));
    let widest =
        findings.iter().map(|it| &it.cause).filter(|it| matches!(it, Cause::Width(_))).max();
    let mut diagnostics = Vec::new();
    for finding in findings {
        let diagnostic = match &finding.cause {
            Cause::Intrinsic(name) if accepted.contains(&name.as_str()) => continue,
            Cause::Intrinsic(name) => imports::no_rule(name),
            _ if without_suspects.succeeded() => continue,
            Cause::Width(_) if has_obstacle || Some(&finding.cause) != widest => continue,
            Cause::Width(bits) => {
                uncarried_width(producer, *bits).note(first_words(producer, &without_suspects))
            }
            Cause::Vector(lanes) => structure::odd_vector(*lanes),
            Cause::Fp128 => structure::fp128(),
            Cause::DynamicAlloca => dynamic_alloca(),
        };
        diagnostics.push(finding.locate(diagnostic));
    }
    if diagnostics.is_empty() {
        return Err(Failure::Compiler(without_suspects));
    }
    if !without_suspects.succeeded() && findings.iter().all(|it| intrinsic(it).is_some()) {
        let message = format!("`{}` fails even without those intrinsics", producer.name());
        diagnostics.push(
            Diagnostic::error(Code::Producer, message)
                .note(first_words(producer, &without_suspects)),
        );
    }
    Err(Error::many(ErrorKind::Unsupported, diagnostics).into())
}

fn intrinsic(finding: &Finding) -> Option<&str> {
    if let Cause::Intrinsic(name) = &finding.cause { Some(name) } else { None }
}

/// The producer's message, without the stack dump.
pub(super) fn first_words(producer: &Producer, exit: &Exit) -> String {
    let text = String::from_utf8_lossy(&exit.messages);
    let lines = text.lines().filter(|line| !line.contains("warning: "));
    let lines =
        lines.take_while(|line| !line.starts_with("PLEASE") && !line.starts_with("Stack dump"));
    match lines.take(2).collect::<Vec<_>>().join(" ").trim() {
        "" => format!("`{}` ended with status {}", producer.name(), exit.status),
        words => format!("`{}` says: {words}", producer.name()),
    }
}

fn uncarried_width(producer: &Producer, bits: u32) -> Diagnostic {
    Diagnostic::error(
        Code::Width,
        format!("`{}` cannot carry this use of a {bits}-bit integer (i{bits})", producer.name()),
    )
    .help(WIDTH_HELP)
}

pub(super) fn cut_constant(producer: &Producer, owner: &str, location: Option<Location>) -> Error {
    let message = format!(
        "`{}` cannot carry the constant of more than 64 bits in `{}`",
        producer.name(),
        demangle(owner)
    );
    Error::new(
        ErrorKind::Unsupported,
        Diagnostic::error(Code::Width, message).at(location).help(WIDTH_HELP),
    )
}

fn dynamic_alloca() -> Diagnostic {
    Diagnostic::error(Code::Alloca, "SPIR-V has no dynamic alloca: the size of a local array must be a constant")
        .help("give the array its largest size, or enable SPV_INTEL_variable_length_array if the runtime has it")
}
