//! The program that the user names as the producer.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::emitter::{Emitted, Emitter};
use super::format::Format;
use super::process::{Failure, hand_over, name_of};
use super::producer::{Kind, Producer};
use super::source::Source;
use super::translator::Translation;
use super::{clang, response, shim};
use crate::diagnostic::{Error, Result};
use crate::os::files;
use crate::os::files::Scratch;
use crate::spirv_val::find_program;

/// What a program's name must contain, and what it is then. A driver is asked for its producer.
const NAMES: [(&str, Option<Kind>); 3] =
    [("llvm-spirv", Some(Kind::Translator)), ("clang", None), ("llc", Some(Kind::Llc))];

pub(crate) struct Tool {
    program: PathBuf,
    kind: Option<Kind>,
    args: Vec<OsString>,
    format: Format,
}

impl Tool {
    pub(crate) fn find(name: &OsStr, args: Vec<OsString>) -> Result<Self> {
        let found = find_program(name)?;
        // A link may have been given a name that tells nothing.
        let names = [name_of(&found), name_of(&found.canonicalize().unwrap_or_default())];
        let known =
            names.iter().find_map(|name| NAMES.iter().find(|(part, _)| name.contains(part)));
        let &(_, kind) = known.ok_or_else(|| {
            Error::usage(format!(
                "`{}` is no known producer: expected llvm-spirv, llc or clang in its name",
                name.display()
            ))
        })?;
        let program = if shim::is_shim(&found) {
            shim::find_translator(names[0].as_ref(), None)?
        } else {
            found
        };
        // A response file may hold the triple or the extensions.
        Ok(Self { program, kind, args: response::expand(&args).args, format: Format::Binary })
    }

    /// The translator that a shim was called in place of, with the input and the output. If
    /// `args` ask for anything but a translation, the translator replaces this process.
    pub(crate) fn behind_stand_in(
        name: &OsStr,
        known: &Path,
        args: &[OsString],
    ) -> Result<(Self, [PathBuf; 2])> {
        let program = shim::find_translator(name, Some(known))?;
        let expanded = response::expand(args);
        let args = if expanded.drained_a_pipe { &expanded.args } else { args };
        match Translation::parse(args) {
            Some(Translation { input, output, options, format }) => Ok((
                Self { program, kind: Some(Kind::Translator), args: options, format },
                [input, output],
            )),
            None => Err(hand_over(
                Command::new(program).args(args).env("PATH", shim::path_without_shims()),
            )),
        }
    }

    /// Turns the IR in `input` into a module, and writes that to `output`.
    pub(crate) fn emit(
        self,
        emitter: &Emitter,
        input: &Path,
        output: &Path,
    ) -> Result<Emitted, Failure> {
        let scratch = Scratch::folder()?;
        let source = Source::open(input, &files::name(input), &scratch)?;
        let emitted = match self.kind {
            Some(kind) => emitter.emit(
                &source,
                &Producer::new(kind, self.program.clone(), self.args),
                &scratch,
            )?,
            None => clang::emit(emitter, &source, &self.program, &self.args, &scratch)?,
        };
        let bytes = self.format.render(&emitted.module, &self.program, &scratch)?;
        files::write(output, |out| out.write_all(&bytes))?;
        Ok(emitted)
    }
}
