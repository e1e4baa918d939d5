//! The command line of `llvm-spirv`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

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
const OTHER_MODES: [&str; 13] = [
    "h",
    "help",
    "help-hidden",
    "help-list",
    "help-list-hidden",
    "r",
    "s",
    "spec-const-info",
    "spirv-print-report",
    "spirv-text",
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
    /// Whether the output is to be spirv-dis's text.
    pub(crate) as_text: bool,
    pub(crate) options: Vec<OsString>,
}

impl Translation {
    /// `None` if the arguments ask for something else, or are for the translator to complain of.
    pub(crate) fn parse(args: &[OsString]) -> Option<Self> {
        let (mut inputs, mut output, mut as_text, mut options) =
            (Vec::new(), None, false, Vec::new());
        let mut args = expand_response_files(args)?.into_iter();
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
                ("spirv-tools-dis", _) => as_text = true,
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
        let default =
            || if input.as_os_str() == "-" { input.clone() } else { input.with_extension("spv") };
        Some(Self { output: output.unwrap_or_else(default), input, as_text, options })
    }
}

pub(super) fn expand_response_files(args: &[OsString]) -> Option<Vec<OsString>> {
    let mut expanded = Vec::new();
    for arg in args {
        match arg.to_str().and_then(|arg| std::fs::read_to_string(arg.strip_prefix('@')?).ok()) {
            Some(text) => {
                let text = text.trim_start_matches('\u{feff}').replace('\r', " ");
                expanded.extend(shlex::split(&text)?.into_iter().map(OsString::from));
            }
            None => expanded.push(arg.clone()),
        }
    }
    Some(expanded)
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
        for line in ["-r a.spv", "a.bc --spirv-text", "--version", "a.bc b.bc", "a.bc -o"] {
            assert_eq!(parse(line), None, "{line}");
        }
    }
}
