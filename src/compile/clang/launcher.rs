//! Compiler launchers, such as `env` and `ccache`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use super::nested::OwnFlags;
use crate::compile::process::{name_of, run, this_program};
use crate::diagnostic::{Error, Result};
use crate::spirv_val::find_program;

/// Holds the options of `cc` while ccache runs. ccache can put only bare programs in front of the
/// compiler, so this also tells spirv-mend that ccache started it.
pub(crate) const CCACHE_VARIABLE: &str = "SPIRV_MEND_CCACHE";

/// These send a compile elsewhere or cache it, and have no place for spirv-mend.
const REMOTE: [&str; 5] = ["buildcache", "distcc", "icecc", "pump", "sccache"];

/// Each number is the position of the command that is launched.
pub(super) enum Launcher {
    Ccache,
    /// It may change which compiler a name stands for.
    Env(usize),
    Remote(usize),
    /// Any other program that is given a clang to run, such as `nice` or `time`.
    Plain(usize),
}

impl Launcher {
    pub(super) fn of(command: &[OsString]) -> Option<Self> {
        let name = name_of(command[0].as_ref());
        let mut words = command.iter().map(|it| it.to_string_lossy()).enumerate().skip(1);
        match name.as_str() {
            "ccache" => Some(Self::Ccache),
            "env" => loop {
                match words.next()? {
                    (_, flag) if ["-u", "--unset", "-C", "--chdir"].contains(&&*flag) => {
                        drop(words.next())
                    }
                    (_, flag) if flag.starts_with("-S") || flag.starts_with("--split") => {
                        return None;
                    }
                    (_, word) if word.starts_with('-') || word.contains('=') => {}
                    (at, _) => return Some(Self::Env(at)),
                }
            },
            name if REMOTE.contains(&name) => words.next().map(|(at, _)| Self::Remote(at)),
            _ if is_clang(&command[0]) => None,
            _ => {
                let is_launcher = |word: &OsString| {
                    let name = name_of(word.as_ref());
                    ["ccache", "env"].iter().chain(&REMOTE).any(|it| *it == name)
                };
                // From the first such flag on, the arguments are a compiler's, and may name any file.
                let is_compilers =
                    |word: &&OsString| ["-c", "-o", "-x", "-E", "-S"].iter().any(|it| word == it);
                let compiler = command
                    .iter()
                    .take_while(|it| !is_compilers(it))
                    .position(|it| is_clang(it))?;
                Some(Self::Plain(
                    command[..compiler].iter().position(is_launcher).unwrap_or(compiler),
                ))
            }
        }
    }
}

pub(super) fn is_clang(word: &OsStr) -> bool {
    // Such as `clang++-22` or `x86_64-linux-gnu-clang`, but not `clang-tidy`.
    let says_so = |path: &Path| {
        let name = name_of(path);
        name.trim_end_matches(|c: char| c.is_ascii_digit() || "+-.".contains(c)).ends_with("clang")
    };
    find_program(word)
        .is_ok_and(|path| says_so(&path) || path.canonicalize().is_ok_and(|it| says_so(&it)))
}

/// The command, with `spirv-mend cc` moved in front of what it launches.
pub(super) fn around_cc(command: &[OsString], at: usize, flags: &OwnFlags) -> Result<Command> {
    let mut outer = Command::new(&command[0]);
    outer.args(&command[1..at]).args(flags.cc(None)?).args(&command[at..]);
    Ok(outer)
}

/// ccache, set up to run `spirv-mend cc` on a miss and to keep those results apart from any others.
pub(super) fn ccache(command: &[OsString], flags: &OwnFlags) -> Result<Command> {
    let this = this_program()?;
    if this.to_string_lossy().contains(char::is_whitespace) {
        return Err(Error::tool(format!(
            "ccache cannot run `{}`, whose path has a space",
            this.display()
        )));
    }
    let built = this.metadata().and_then(|it| it.modified()).ok();
    let identity = format!("spirv-mend {built:?} {}", flags.quoted().display());
    let mut ccache = Command::new(&command[0]);
    ccache.args(&command[1..]).env(CCACHE_VARIABLE, flags.quoted());
    for (variable, key, mut value) in [
        ("CCACHE_PREFIX", "prefix_command", this.into_os_string()),
        ("CCACHE_NAMESPACE", "namespace", identity.into()),
    ] {
        // The variable overrides the configuration file, so it has to carry the user's setting.
        let exit = run(Command::new(&command[0]).args(["--get-config", key]))?;
        let configured = OsStr::from_bytes(exit.messages.trim_ascii());
        if exit.succeeded() && !configured.is_empty() {
            value.extend([OsStr::new(" "), configured]);
        }
        ccache.env(variable, value);
    }
    Ok(ccache)
}
