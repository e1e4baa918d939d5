//! What spirv-val answers, in one form for the program and the library.

use crate::module::{Inst, Module};

pub(crate) enum Verdict {
    Valid,
    Invalid(Complaint),
    /// The text says how the process ended.
    Crashed(String),
    TimedOut,
}

/// Why spirv-val refuses a module.
#[derive(Clone)]
pub(crate) struct Complaint {
    /// The position of the instruction that it is about.
    pub(crate) position: Option<usize>,
    /// Its message, with ids as `dis` spells them.
    pub(crate) words: String,
}

impl Complaint {
    /// Reads `line N: message`, where `N` counts instructions from 1, and the instruction may follow.
    pub(crate) fn parse(text: &str) -> Self {
        let numbered = text.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
        let (line, text) = numbered
            .and_then(|(line, rest)| Some((line.parse::<usize>().ok()?, rest)))
            .unwrap_or((0, text));
        let instruction = ["\n  %", "\n  Op"].iter().filter_map(|start| text.rfind(start)).max();
        let words = without_names(text[..instruction.unwrap_or(text.len())].trim());
        Self { position: line.checked_sub(1), words }
    }

    /// Whether these words say that spirv-val's grammar lacks something, so that it gave no verdict.
    pub(crate) fn admits_ignorance(words: &str) -> bool {
        ["Invalid capability operand", "Internal error: Unhandled operand type"]
            .iter()
            .any(|start| words.starts_with(start))
    }

    /// The instruction that it is about, in the module that was judged.
    pub(crate) fn instruction_in<'m>(&self, module: &'m Module) -> Option<Inst<'m>> {
        self.position.filter(|&at| at < module.len()).map(|at| module.inst(at))
    }
}

/// Turns `7[%name]` into `%7`. Only the program knows the names.
fn without_names(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, name)) = rest.split_once("[%")
        && let Some((_, after)) = name.split_once(']')
    {
        let (words, id) =
            before.split_at(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        plain.extend([words, "%", id]);
        rest = after;
    }
    plain + rest
}
