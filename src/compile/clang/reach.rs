//! Fails a command that makes SPIR-V where `cc` cannot mend it.
//!
//! The jobs of a clang are known beforehand. Any other program, such as `sh -c` or `llc`, has to
//! run first, since its arguments prove nothing. Then the files that it names are searched.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::job::Job;
use super::output;
use crate::compile::process::{Failure, Streams, run_with};
use crate::compile::translator::Translation;
use crate::container::{DEFAULT_MAX_DECOMPRESSED_MIB, Item, Part};
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind};
use crate::module::Module;
use crate::os::files;
use crate::os::files::Bytes;

pub(super) fn refusal(job: &Job) -> Error {
    let message = format!("`{}` makes SPIR-V where `cc` cannot reach it", job.name());
    let diagnostic = Diagnostic::error(Code::OutOfReach, message).help(
        "put `spirv-mend cc` right before clang, or use `spirv-mend emit` or the shim in its place; \
         without `cc`, the command builds as before, unmended",
    );
    Error::new(ErrorKind::Usage, diagnostic)
}

/// A file's inode, and the time when it was last written.
type Stamp = (u64, i64, i64);

/// The files that a command may write SPIR-V to.
pub(super) struct Watch {
    /// Each with its state before the command ran.
    files: Vec<(PathBuf, Option<Stamp>)>,
    /// Whether the command names a producer or a SPIR-V target. Any other may link modules that
    /// are mended already, so it fails only for an output that is a bare module.
    is_suspect: bool,
}

impl Watch {
    pub(super) fn start(command: &Job) -> Self {
        let is_suspect = match command.name() {
            name if name.contains("llvm-spirv") => Translation::parse(&command.args).is_some(),
            name => name.starts_with("llc") || command.asks_for_spirv(),
        };
        let paths = if is_suspect { named_files(command) } else { compiled_files(command) };
        Self { files: paths.into_iter().map(|it| (it.clone(), stamp(&it))).collect(), is_suspect }
    }

    /// Runs the command. SPIR-V that it made is removed, so that no build takes it for current.
    pub(super) fn run(self, command: &Job) -> Result<(), Failure> {
        let is_spirv = |bytes: Bytes| match self.is_suspect {
            true => is_assembly(&bytes) || holds_module(bytes),
            false => Module::from_bytes(&bytes).is_ok(),
        };
        let streams = if self.is_suspect { Streams::OutputHeldBack } else { Streams::Shared };
        let mut exit = run_with(&mut command.command(), streams)?;
        let printed = Bytes::new(std::mem::take(&mut exit.messages));
        let written =
            self.files.iter().filter(|(path, old)| stamp(path).is_some_and(|it| Some(it) != *old));
        let made =
            Vec::from_iter(written.filter(|(path, _)| files::read(path).is_ok_and(is_spirv)));
        if !made.is_empty() || is_spirv(printed.clone()) {
            let refusal = made.iter().fold(refusal(command), |refusal, (path, _)| {
                output::discard(path);
                refusal.note(&format!("`{}` was not mended, so it is removed", path.display()))
            });
            return Err(refusal.into());
        }
        files::write(Path::new("-"), |out| out.write_all(&printed))?;
        exit.or_fail().map(drop)
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file =
        path.metadata().ok().filter(|it| it.is_file() && files::descriptor(path).is_none())?;
    Some((file.ino(), file.mtime(), file.mtime_nsec()))
}

/// Every file that the command names or that a compiler would name for it, in each folder that
/// it names, since a shell may change to one.
fn named_files(command: &Job) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::from_iter(command.words().skip(1).map(PathBuf::from));
    paths.extend(command.args.iter().map(PathBuf::from));
    paths.extend(default_outputs(command));
    let folders = paths.iter().filter(|it| it.is_dir());
    let moved = Vec::from_iter(folders.flat_map(|folder| paths.iter().map(|it| folder.join(it))));
    paths.into_iter().chain(moved).collect()
}

/// The output file of the command, if it is read as a compiler's. One that is given a module only copies or
/// changes SPIR-V, and has none.
fn compiled_files(command: &Job) -> BTreeSet<PathBuf> {
    let words = Vec::from_iter(command.words());
    let (outputs, inputs): (Vec<&[&str; 2]>, Vec<_>) =
        words.array_windows().partition(|[flag, _]| *flag == "-o");
    if inputs.iter().any(|[_, word]| is_module(word.as_ref())) {
        BTreeSet::new()
    } else if outputs.is_empty() {
        default_outputs(command).collect()
    } else {
        outputs.iter().map(|[_, word]| word.into()).chain(command.output()).collect()
    }
}

/// Without `-o`, a compiler names its output after its input, here or beside that.
fn default_outputs(command: &Job) -> impl Iterator<Item = PathBuf> {
    let inputs = command.words().skip(1).map(Path::new).filter(|it| it.extension().is_some());
    let beside = inputs.flat_map(|it| ["o", "s", "spt", "spv"].map(|end| it.with_extension(end)));
    beside.flat_map(|it| [it.file_name().unwrap_or_default().into(), it]).chain(["a.out".into()])
}

fn is_module(path: &Path) -> bool {
    stamp(path).is_some() && files::read(path).is_ok_and(|it| Module::from_bytes(&it).is_ok())
}

fn holds_module(bytes: Bytes) -> bool {
    Part::read(bytes, "", Path::new("."), DEFAULT_MAX_DECOMPRESSED_MIB)
        .is_ok_and(|part| part.found().iter().any(|(_, item)| matches!(item, Item::Module(_))))
}

/// Every module has one `OpMemoryModel`. The translator's text starts it with its word count.
fn is_assembly(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
    lines.any(|line| line.starts_with(b"OpMemoryModel ") || line.starts_with(b"3 MemoryModel "))
}
