//! The attributes that follow a marker's name: `NAME;key=value;key=value`.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::diagnostic::Location;
use crate::module::StatedLayout;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts {
    /// The known alignment of pointer arguments, by their index.
    pub(crate) alignments: BTreeMap<usize, u32>,
    /// The call's metadata strings, in order.
    pub(crate) metadata: Vec<String>,
    pub(crate) location: Option<Location>,
    /// For a copy or a fill in a shader: the layouts in which its length is measured.
    pub(crate) layouts: Vec<StatedLayout>,
    /// Only in a placeholder: the true integer width of its result and then of each argument, or 0
    /// where the declared type is the true one.
    pub(crate) widths: Vec<u32>,
    /// Only in a placeholder: which member of the call's result it gives.
    pub(crate) member: Option<u32>,
}

impl Facts {
    /// Splits a marker's text into its name and facts. Unknown facts are skipped, and so are
    /// malformed ones: every fact is optional.
    pub(crate) fn split(text: &str) -> (&str, Self) {
        let (name, rest) = text.split_once(';').unwrap_or((text, ""));
        let mut facts = Self::default();
        for (key, value) in rest.split(';').filter_map(|fact| fact.split_once('=')) {
            match (key, key.strip_prefix("align").and_then(|index| index.parse().ok())) {
                ("md", _) => facts.metadata.push(unescape(value)),
                ("at", _) => facts.location = parse_location(&unescape(value)),
                ("widths", _) => {
                    facts.widths = value.split(',').map_while(|it| it.parse().ok()).collect()
                }
                ("layout", _) => facts.layouts.extend(parse_layout(value)),
                ("member", _) => facts.member = value.parse().ok(),
                (_, Some(index)) => {
                    let align = value.parse().ok().filter(|align: &u32| align.is_power_of_two());
                    facts.alignments.extend(align.map(|align| (index, align)));
                }
                _ => {}
            }
        }
        (name, facts)
    }

    /// The inverse of [`split`](Self::split).
    pub(crate) fn join(&self, name: &str) -> String {
        let mut text = name.to_owned();
        for (index, align) in &self.alignments {
            let _ = write!(text, ";align{index}={align}");
        }
        for string in &self.metadata {
            let _ = write!(text, ";md={}", escape(string));
        }
        for (index, width) in self.widths.iter().enumerate() {
            let _ = write!(text, "{}{width}", if index == 0 { ";widths=" } else { "," });
        }
        for StatedLayout { spelling, size, offsets } in &self.layouts {
            let _ = write!(text, ";layout={spelling},{size}");
            text.extend(offsets.iter().map(|offset| format!(",{offset}")));
        }
        if let Some(member) = self.member {
            let _ = write!(text, ";member={member}");
        }
        if let Some(Location { file, line, column }) = &self.location {
            let _ = write!(text, ";at={}:{line}:{column}", escape(file));
        }
        text
    }
}

fn parse_layout(text: &str) -> Option<StatedLayout> {
    let mut parts = text.split(',');
    let spelling = parts.next()?.into();
    let mut numbers = parts.map(|it| it.parse::<u32>().ok().map(u64::from));
    Some(StatedLayout {
        spelling,
        size: numbers.next()??,
        offsets: numbers.collect::<Option<_>>()?,
    })
}

fn parse_location(text: &str) -> Option<Location> {
    let mut parts = text.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(Location { file: parts.next()?.into(), line, column })
}

/// `%` comes first, so that the escapes of the others are not escaped again. Producers take a
/// function with a parenthesis in its name for a demangled built-in.
const ESCAPES: [(&str, &str); 4] = [("%", "%25"), (";", "%3B"), ("(", "%28"), ("\0", "%00")];

fn escape(text: &str) -> String {
    ESCAPES.iter().fold(text.into(), |text, (plain, escaped)| text.replace(plain, escaped))
}

fn unescape(text: &str) -> String {
    ESCAPES.iter().rfold(text.into(), |text, (plain, escaped)| text.replace(escaped, plain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_survive_awkward_text() {
        let facts = Facts {
            alignments: [(0, 16), (1, 2)].into(),
            metadata: vec!["a;b=c".into(), "%3B".into()],
            location: Some(Location { file: "C:\\x (1);%.cl".into(), line: 3, column: 7 }),
            layouts: vec![StatedLayout {
                spelling: "s2i32i64".into(),
                size: 12,
                offsets: vec![0, 4],
            }],
            widths: vec![0, 33],
            member: Some(1),
        };
        assert_eq!(Facts::split(&facts.join("llvm.x")), ("llvm.x", facts));
    }

    #[test]
    fn unknown_and_malformed_facts_are_skipped() {
        let text = "llvm.x;new=1;align0=3;align=8;at=nowhere;;";
        assert_eq!(Facts::split(text), ("llvm.x", Facts::default()));
    }
}
