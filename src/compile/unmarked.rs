//! Emission under `--libllvm none`, where the producer gets the IR as it is.

use std::path::Path;

use super::attempt::Attempt;
use super::outcome::{Finish, Product};
use super::process::Failure;
use super::producer::Producer;
use super::source::Source;
use super::stock::{self, Stock};
use crate::options::Options;

/// The producer's flag for unknown intrinsics is then the only way past one. It turns off good
/// translations too, so it is the second choice.
pub(super) fn produce(
    source: &Source,
    producer: &Producer,
    output: &Path,
    options: &Options,
    finish: Finish,
) -> Result<Product, Failure> {
    let first = producer.run(&source.path, output)?;
    // If the first run succeeds, the gate has compared the result with the stock module already.
    let stock = if first.succeeded() { Stock::Invalid } else { Stock::Fails };
    let exit = if first.succeeded() {
        first
    } else {
        let second = producer.clone().importing_unknown_intrinsics().run(&source.path, output)?;
        // The first failure names the cause. The second may only say that there is no such flag.
        second.or_fail().map_err(|_| Failure::Compiler(first.without_stack_dump()))?
    };
    let triple = producer.triple();
    let attempt = Attempt {
        exit,
        carries_odd_widths: false,
        profile: producer.profile(triple.as_deref(), &options.profile),
        findings: Vec::new(),
        ir_passes: Vec::new(),
        weak_symbols: Vec::new(),
    };
    let product = finish(attempt, options)?;
    if stock::needs_excuse(&product.report) {
        stock.excuse(&product.report)?;
    }
    Ok(product)
}
