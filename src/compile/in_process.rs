//! Runs a plain job of clang's backend without starting clang again, which would cost a third of
//! a typical compile.
//!
//! It is the same code, from the same library. But clang passes it settings that the C API cannot,
//! so any argument that is not known to have no such effect is left to clang. So is any job that
//! fails or prints a message. `--no-in-process` leaves every job to clang.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::path::Path;

use super::producer::Producer;
use crate::ir::ProducerFacts;
use crate::ir::quirks::MEASURED;
use crate::llvm::{self, Ir, Llvm, Settings};
use crate::names::symbol;
use crate::os::files::Scratch;

/// The arguments that do not reach the backend, or that ask for its defaults. A `*` stands for the
/// rest of an argument, and `_` for the next one.
const PLAIN: &str = "-cc1, -triple _, -triple=*, -main-file-name _, -resource-dir _, \
    -I _, -D _, -U _, -include _, -isystem _, -internal-isystem _, -sys-header-deps, -MP, \
    -cl-std=*, -cl-ext=*, -cl-kernel-arg-info, -finclude-default-header, -fdeclare-opencl-builtins, \
    -W*, -w, -ferror-limit _, -fmessage-length=*, \
    -disable-free, -clear-ast-before-backend, -disable-llvm-verifier, \
    -mrelocation-model static, -mframe-pointer=all, -ffp-contract=on, -ffp-contract=off, \
    -fno-rounding-math, -mconstructor-aliases, -fgnuc-version=*, -fno-threadsafe-statics, \
    -fskip-odr-check-in-gmf, -vectorize-loops, -vectorize-slp, \
    -debugger-tuning=*, -fdebug-compilation-dir=*, -fcoverage-compilation-dir=*";

/// Tells whether `output` now holds what the producer would have written.
pub(super) fn produce(
    ir: &Ir,
    llvm: &Llvm,
    producer: &Producer,
    scratch: &Scratch,
    output: &Path,
) -> bool {
    if let Some(settings) = producer.args_of_cc1().and_then(settings_if_plain)
        && llvm::library_of(&producer.program).as_ref() == Some(&llvm.path)
        && MEASURED.contains(&producer.version())
        && producer.triple() == Some(ir.triple())
        && let Ok(messages) = File::create(scratch.path().join("messages"))
    {
        return ir.compile(&settings, output, &messages)
            && messages.metadata().is_ok_and(|it| it.len() == 0);
    }
    false
}

/// `None` if the arguments may tell the backend anything more.
fn settings_if_plain(args: &[OsString]) -> Option<Settings> {
    let args: Vec<&str> = args.iter().map(|arg| arg.to_str()).collect::<Option<_>>()?;
    let (mut rest, mut settings) = (&args[..], Settings::default());
    while let Some(&first) = rest.first() {
        let mut length = 1;
        match first {
            "-O0" | "-O1" | "-O2" | "-O3" => settings.level = first[2..].parse().ok()?,
            "-discard-value-names" => settings.discards_names = true,
            "-mllvm" if rest.get(1)?.starts_with("--spirv-ext=") && settings.option.is_none() => {
                (settings.option, length) = (CString::new(rest[1]).ok(), 2);
            }
            _ => length = PLAIN.split(", ").find_map(|pattern| length_of_match(pattern, rest))?,
        }
        rest = &rest[length..];
    }
    Some(settings)
}

fn length_of_match(pattern: &str, args: &[&str]) -> Option<usize> {
    let mut words = pattern.split(' ').enumerate();
    let fits = words.all(|(index, word)| {
        args.get(index).is_some_and(|&arg| word == "_" || symbol::matches(word, arg))
    });
    fits.then(|| pattern.split(' ').count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_that_is_not_listed_is_left_to_clang() {
        let level = |line: &str| {
            settings_if_plain(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
                .map(|it| it.level)
        };
        assert_eq!(
            level("-cc1 -triple spirv64 -O3 -D -O1 -Wall -mrelocation-model static"),
            Some(3)
        );
        assert_eq!(level("-cc1"), Some(0));
        for line in
            ["-mllvm -disable-lsr", "-ffp-contract=fast", "-mrelocation-model pic", "-Os", "-I"]
        {
            assert_eq!(level(line), None, "{line}");
        }
    }
}
