//! One run of the producer: survey, prepare, mark and produce.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::in_process;
use super::process::Exit;
use super::producer::Producer;
use super::source::Source;
use super::stock::Stock;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::quirks::{Quirks, Switch};
use crate::ir::{self, Pass};
use crate::ir::{IrContext, ProducerFacts, Survey};
use crate::llvm::{Ir, Llvm};
use crate::options::Options;
use crate::os::files::Scratch;
use crate::target::{Profile, Target};

/// What every attempt on one source has in common.
#[derive(Clone, Copy)]
pub(super) struct Setup<'a> {
    pub(super) llvm: &'static Llvm,
    pub(super) source: &'a Source,
    pub(super) producer: &'a Producer,
    pub(super) options: &'a Options,
    pub(super) is_for_linking: bool,
    pub(super) stack_size: u32,
    pub(super) allows_in_process: bool,
    pub(super) scratch: &'a Scratch,
    pub(super) output: &'a Path,
    /// Set by the first call of [`Setup::stock`].
    pub(super) stock: &'a OnceCell<Stock>,
}

pub(super) struct Attempt {
    pub(super) exit: Exit,
    /// Whether the producer was allowed integers of any width, only to get them through.
    pub(super) carries_odd_widths: bool,
    /// What the user, the producer's arguments and the IR say of the consumer.
    pub(super) profile: Profile,
    pub(super) findings: Vec<Diagnostic>,
    /// The passes that changed the IR, and the changes to how it is translated.
    pub(super) ir_passes: Vec<&'static str>,
    /// In a module for linking, the symbols whose definitions give way to another.
    pub(super) weak_symbols: Vec<String>,
}

impl<'a> Setup<'a> {
    /// The IR as the producer will see it. A backend overrides the triple and the data layout.
    pub(super) fn parse(&self) -> Result<Ir> {
        let mut ir = self.source.parse(self.llvm)?;
        if !self.producer.is_translator() {
            ir.retarget(&self.producer.triple_for(&ir.triple()));
        }
        Ok(ir)
    }

    /// What the producer makes of the untouched IR, judged by the validator of `options`.
    pub(super) fn stock(&self, options: &Options) -> Result<Stock> {
        if let Some(&known) = self.stock.get() {
            return Ok(known);
        }
        let (ir, output) = (self.parse()?, &self.scratch.path().join("stock.spv"));
        let exit = self.producer.clone().for_triple(&ir.triple()).run(&self.input(&ir)?, output)?;
        let stock = Stock::of(&exit, output, options)?;
        Ok(*self.stock.get_or_init(|| stock))
    }

    pub(super) fn survey(&self, ir: &Ir) -> IrContext<'a> {
        let triple = ir.triple();
        let target =
            Target::of_triple(&triple, self.producer.profile(Some(&triple), &self.options.profile));
        IrContext {
            options: self.options,
            survey: Survey::of(ir, &target),
            target,
            producer: self.producer,
            is_for_linking: self.is_for_linking,
            stack_size: self.stack_size,
            findings: Default::default(),
        }
    }

    /// Runs the passes on IR, with `retries` among them, and then the producer.
    pub(super) fn attempt(&self, mut ir: Ir, retries: &[&Pass]) -> Result<Attempt> {
        let mut cx = self.survey(&ir);
        // Debug records keep their types, whatever becomes of the code.
        let records_odd_widths = ir.has_debug_info() && cx.is_affected_by(Quirks::ODD_WIDTHS);
        let weak_symbols = if self.is_for_linking { ir::weak_definitions(&ir) } else { Vec::new() };
        let mut ir_passes = ir::run_passes(&mut ir, &mut cx, retries)?;

        let carries_odd_widths =
            records_odd_widths || cx.is_affected_by(Quirks::switching(Switch::AnyWidthOn));
        let mut producer = self.producer.clone().for_triple(&ir.triple());
        if carries_odd_widths {
            producer = producer.with_any_width(&cx.target);
        }
        if cx.is_affected_by(Quirks::switching(Switch::UntypedPointersOff)) {
            producer = producer.with_extension("-SPV_KHR_untyped_pointers");
            if self.producer.allows("SPV_KHR_untyped_pointers") {
                ir_passes.push("without untyped pointers");
            }
        }
        let is_done = self.allows_in_process
            && in_process::produce(&ir, self.llvm, &producer, self.scratch, self.output);
        let exit = match is_done {
            true => Exit::default(),
            false => producer.run(&self.input(&ir)?, self.output)?,
        };
        if exit.succeeded() {
            // Freeing a module takes almost as long as reading it, and the process is about to end.
            std::mem::forget(ir);
        }
        Ok(Attempt {
            exit,
            carries_odd_widths,
            profile: cx.target.profile().clone(),
            findings: cx.findings.take(),
            ir_passes,
            weak_symbols,
        })
    }

    /// The producer's input file. It is the source itself if that needs no change.
    fn input(&self, ir: &Ir) -> Result<PathBuf> {
        match ir.is_changed() || (self.producer.is_translator() && !self.source.is_bitcode()) {
            true => self.scratch.store("marked.bc", &ir.to_bitcode()),
            false => Ok(self.source.path.clone()),
        }
    }
}
