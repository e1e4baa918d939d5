//! The command line of `llvm-spirv`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::format::Format;
use super::response;

/// The options whose value may be the next argument.
const WITH_VALUE: [&str; 8] = [
    "spec-const",
    "spirv-builtin-format",
    "spirv-debug-info-version",
    "spirv-ext",
    "spirv-ext-inst",
    "spirv-fp-contract",
    "spirv-max-version",
    "spirv-target-env",
];

/// The options that ask for something other than a translation of bitcode.
const OTHER_MODES: [&str; 12] = [
    "h",
    "help",
    "help-hidden",
    "help-list",
    "help-list-hidden",
    "r",
    "s",
    "spec-const-info",
    "spirv-print-report",
    "to-binary",
    "to-text",
    "version",
];

/// A request to translate bitcode into SPIR-V.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Translation {
    /// `-` for standard input.
    pub(crate) input: PathBuf,
    pub(crate) output: PathBuf,
    pub(super) format: Format,
    pub(crate) options: Vec<OsString>,
}

impl Translation {
    /// `None` if the arguments ask for something else, or are wrong, which the translator reports.
    pub(crate) fn parse(args: &[OsString]) -> Option<Self> {
        let (mut inputs, mut output, mut format, mut options) =
            (Vec::new(), None, Format::Binary, Vec::new());
        let mut args = response::expand(args).args.into_iter();
        while let Some(arg) = args.next() {
            let text = arg.to_string_lossy().into_owned();
            let Some(option) = text.strip_prefix('-').filter(|option| !option.is_empty()) else {
                inputs.push(PathBuf::from(arg));
                continue;
            };
            let option = option.trim_start_matches('-');
            match option.split_once('=').map_or((option, false), |(name, _)| (name, true)) {
                ("", false) => inputs.extend(args.by_ref().map(PathBuf::from)),
                ("o", false) => output = Some(args.next()?.into()),
                ("o", true) => {
                    let bytes = arg.into_vec();
                    output = Some(
                        OsString::from_vec(bytes.splitn(2, |&it| it == b'=').nth(1)?.into()).into(),
                    );
                }
                ("spirv-text" | "spirv-tools-dis", true) if is_off(option) => {}
                ("spirv-text", _) => format = Format::TranslatorText,
                ("spirv-tools-dis", _) => format = Format::Assembly,
                (name, _) if OTHER_MODES.contains(&name) => return None,
                (name, false) if WITH_VALUE.contains(&name) => options.extend([arg, args.next()?]),
                _ => options.push(arg),
            }
        }
        let input = match &inputs[..] {
            [] => PathBuf::from("-"),
            [input] => input.clone(),
            _ => return None,
        };
        let extension = if format == Format::TranslatorText { "spt" } else { "spv" };
        let default = || {
            if input.as_os_str() == "-" { input.clone() } else { input.with_extension(extension) }
        };
        Some(Self { output: output.unwrap_or_else(default), input, format, options })
    }
}

/// Whether a switch is given a false value, as in `spirv-text=0`.
fn is_off(option: &str) -> bool {
    ["=0", "=false", "=False", "=FALSE"].iter().any(|value| option.ends_with(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Translation> {
        Translation::parse(&line.split_whitespace().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn flags_come_in_any_order_and_spelling() {
        let expected = parse("--spirv-ext +all a.bc -o b").unwrap();
        assert_eq!((expected.input.to_str(), expected.output.to_str()), (Some("a.bc"), Some("b")));
        assert_eq!(expected.options, ["--spirv-ext", "+all"]);
        assert_eq!(parse("--o=b a.bc --spirv-ext +all").unwrap(), expected);
    }

    #[test]
    fn the_default_output_follows_the_input() {
        assert_eq!(parse("x/a.bc").unwrap().output.to_str(), Some("x/a.spv"));
        assert_eq!(parse("").unwrap().output.to_str(), Some("-"));
    }

    #[test]
    fn other_modes_are_no_translation() {
        for line in ["-r a.spv", "a.spv --to-text", "--version", "a.bc b.bc", "a.bc -o"] {
            assert_eq!(parse(line), None, "{line}");
        }
    }
}
