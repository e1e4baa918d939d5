//! Emission for a producer that has no libLLVM to mark with.

use std::path::Path;

use super::attempt::Attempt;
use super::producer::Producer;
use super::source::Source;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::passes::on_ir::ProducerFacts;

/// The producer's flag for unknown intrinsics is then the only way past one. It turns
/// off good translations too, so it is the second choice.
pub(super) fn produce(source: &Source, producer: &Producer, output: &Path) -> Result<Attempt> {
    let producer = producer.clone().for_triple("");
    let message = format!(
        "`{}` has no libLLVM to mark with: it is linked statically, or a script",
        producer.name()
    );
    let help = "pass `--libllvm` with a libLLVM of the same version";
    let mut exit = producer.run(&source.path, output)?;
    if !exit.succeeded() {
        let words = exit.first_words();
        exit = producer.importing_unknown_intrinsics().run(&source.path, output)?;
        if !exit.succeeded() {
            let diagnostic = Diagnostic::error(Code::Tool, message)
                .note("it fails with its flag for unknown intrinsics too, or has no such flag")
                .note(words);
            return Err(Error::new(ErrorKind::Tool, diagnostic.help(help)));
        }
    }
    let warning = Diagnostic::warning(Code::NoLibllvm, message)
        .note("what it mistranslates without complaint stays wrong");
    Ok(Attempt {
        exit,
        carries_odd_widths: false,
        target: None,
        environment: None,
        findings: vec![warning.help(help)],
    })
}
