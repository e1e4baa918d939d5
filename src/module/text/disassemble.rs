//! Disassembles a module into text that spirv-as assembles to the same words.
//!
//! An operand that would not round-trip is written as raw words, `!5`. From the first
//! of those to the end of the instruction, spirv-as takes only ids, strings and unsigned words.

use std::fmt::{self, Write};

use rspirv::grammar::OperandKind;
use spirv::Op;

use super::id_names::IdNames;
use super::literals::{self, Literal};
use crate::diagnostic::printable;
use crate::module::{ExtSet, Field, Inst, Module, grammar};

/// A module, with a name or a number for each id.
pub(crate) struct Listing<'m> {
    module: &'m Module,
    names: IdNames,
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.module;
        writeln!(f, "; SPIR-V\n; Version: {}", module.version)?;
        writeln!(f, "; Generator: {}; {}", module.producer(), module.generator().1)?;
        writeln!(f, "; Bound: {}\n; Schema: {}", module.bound, module.words[4])?;
        module.insts().try_for_each(|inst| f.write_str(&self.line(inst)))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Listing::numbered(self).fmt(f)
    }
}

impl Module {
    /// The line of `inst`, without its indentation.
    pub(crate) fn text(&self, inst: Inst) -> String {
        Listing::numbered(self).line(inst).trim().into()
    }
}

impl<'m> Listing<'m> {
    pub(crate) fn numbered(module: &'m Module) -> Self {
        Self { module, names: IdNames::default() }
    }

    pub(crate) fn named(module: &'m Module) -> Self {
        Self { module, names: IdNames::of(module) }
    }

    pub(crate) fn line(&self, inst: Inst) -> String {
        let result = inst.result().map(|id| format!("%{} =", self.names.get(id)));
        let mut line = format!("{:>14} ", result.unwrap_or_default());
        line += &match inst.shape().entry {
            Some(entry) => format!("Op{}", entry.opname),
            None => format!("OpUnknown({}, {})", inst.words[0] as u16, inst.words.len()),
        };
        let (mut is_raw, mut remarks) = (false, Vec::from_iter(self.marked_name(inst)));
        self.module.walk(inst, |field, at| {
            let words = &inst.words[at];
            let literal = match field {
                Field::Result => return,
                Field::Id => Literal::Exact(format!("%{}", self.names.get(words[0]))),
                Field::Opaque => Literal::Raw(None),
                Field::Other(kind) => self.literal(inst, kind, words, is_raw),
            };
            match literal {
                Literal::Exact(text) => line.extend([" ", &text]),
                Literal::Raw(meaning) => {
                    for word in words {
                        let _ = match word {
                            ..0x1_0000 => write!(line, " !{word}"),
                            _ => write!(line, " !{word:#x}"),
                        };
                    }
                    remarks.extend(meaning);
                    is_raw = true;
                }
            }
        });
        if !remarks.is_empty() {
            line.extend([" ; ", &printable(&remarks.join(" "))]);
        }
        line + "\n"
    }

    /// What a marker calls.
    fn marked_name(&self, inst: Inst) -> Option<String> {
        self.module.set_of(inst).filter(|&set| set == ExtSet::Marker)?;
        self.module.string(*inst.arguments().first()?)
    }

    fn literal(&self, inst: Inst, kind: OperandKind, words: &[u32], follows_raw: bool) -> Literal {
        use OperandKind::*;
        let (module, word) = (self.module, words[0]);
        let number = |ty| literals::number(module.def(ty).filter(|it| it.at < inst.at), words);
        let named = |name: Option<String>| name.map_or(Literal::Raw(None), Literal::Exact);
        let literal = match kind {
            LiteralString => {
                let is_source = matches!(inst.op(), Op::Source | Op::SourceContinued | Op::String);
                return literals::string(words, is_source);
            }
            LiteralInteger if inst.is(Op::Switch) => {
                let selector = module.def(inst.selector()).filter(|it| it.at < inst.at);
                number(selector.map_or(0, Inst::type_id))
            }
            LiteralInteger => return Literal::Exact(word.to_string()),
            LiteralContextDependentNumber => number(inst.type_id()),
            LiteralFloat => literals::float(f32::from_bits(word)),
            LiteralExtInstInteger => {
                let set = module.ext_set(inst.set());
                let takes_numbers = set.is_non_semantic() || set == ExtSet::Marker;
                let name = set.instruction(word).map(|entry| entry.opname.into());
                named(name.or(takes_numbers.then(|| word.to_string())))
            }
            LiteralSpecConstantOpInteger => named(Op::from_u32(word).map(|op| format!("{op:?}"))),
            _ => named(grammar::spelling(kind, word)),
        };
        match literal {
            Literal::Exact(text) if follows_raw => Literal::Raw(Some(text)),
            literal => literal,
        }
    }
}
