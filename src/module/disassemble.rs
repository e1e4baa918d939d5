//! A module as text, in the syntax of spirv-dis with raw ids.

use std::fmt::{self, Write};

use rspirv::binary::Disassemble;
use rspirv::grammar::OperandKind;
use spirv::Op;

use super::{Field, Inst, Kind, Module, Type, grammar, literal_bits};
use crate::diagnostic::printable;

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tool, tool_version) = self.generator();
        writeln!(f, "; SPIR-V\n; Version: {}", self.version)?;
        writeln!(f, "; Generator: {}; {tool_version}", generator_name(tool))?;
        writeln!(f, "; Bound: {}\n; Schema: {}", self.bound, self.words[4])?;
        for inst in self.insts() {
            let result = inst.result().map(|id| format!("%{id} =")).unwrap_or_default();
            writeln!(f, "{result:>14} {}", self.operation_text(inst))?;
        }
        Ok(())
    }
}

impl Module {
    /// The name of the tool that wrote the module.
    #[cfg(feature = "cli")]
    pub(crate) fn producer(&self) -> String {
        generator_name(self.generator().0)
    }

    /// The line of `inst`, without its indentation.
    pub(crate) fn text(&self, inst: Inst) -> String {
        let result = inst.result().map(|id| format!("%{id} = ")).unwrap_or_default();
        result + &self.operation_text(inst)
    }

    /// The opcode and operands of `inst`. What the grammar lacks is spelled `!word`.
    pub(crate) fn operation_text(&self, inst: Inst) -> String {
        let mut text = match inst.shape().entry {
            Some(entry) => format!("Op{}", entry.opname),
            None => format!("!{:#x}", inst.words[0]),
        };
        self.walk(inst, |field, words| {
            let first = inst.words[words.start];
            let operand = match field {
                Field::Result => return,
                Field::Id => format!("%{first}"),
                Field::Opaque => format!("!{first}"),
                Field::Other(OperandKind::LiteralString) => quote(&inst.string(words.start)),
                Field::Other(kind) => self.literal_text(inst, kind, &inst.words[words]),
            };
            let _ = write!(text, " {operand}");
        });
        let is_marker = self.set_of(inst) == Some(super::ExtSet::Marker);
        if let Some(name) =
            inst.arguments().first().filter(|_| is_marker).and_then(|&it| self.string(it))
        {
            let _ = write!(text, " ; {}", printable(&name));
        }
        text
    }

    fn literal_text(&self, inst: Inst, kind: OperandKind, words: &[u32]) -> String {
        let word = words[0];
        let name = match kind {
            OperandKind::LiteralInteger => return literal_bits(words).to_string(),
            OperandKind::LiteralContextDependentNumber => {
                return self.number_text(self.ty(inst.type_id()), words);
            }
            OperandKind::LiteralExtInstInteger => {
                let entry = self.ext_set(inst.set()).instruction(word);
                return entry.map_or(word.to_string(), |entry| entry.opname.into());
            }
            OperandKind::LiteralSpecConstantOpInteger => {
                Op::from_u32(word).map(|op| format!("{op:?}"))
            }
            _ => grammar::enumerant(kind, word).map(|operand| operand.disassemble()),
        };
        name.unwrap_or_else(|| format!("!{word}"))
    }

    fn number_text(&self, ty: Type, words: &[u32]) -> String {
        let bits = literal_bits(words);
        let signed = self.def(ty.id).is_some_and(|def| def.signedness() == 1);
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
        match (ty.kind, words.len()) {
            (Kind::Int(..=32), 1) if signed => (bits as i32).to_string(),
            (Kind::Int(33..=64), 2) if signed => (bits as i64).to_string(),
            (Kind::Int(_), ..=4) => bits.to_string(),
            (Kind::Float(32), 1) if single.is_finite() => format!("{single:?}"),
            (Kind::Float(64), 2) if double.is_finite() => format!("{double:?}"),
            _ => words.iter().map(|word| format!("!{word:#x}")).collect::<Vec<_>>().join(" "),
        }
    }
}

fn quote(text: &str) -> String {
    let lines =
        text.split('\n').map(|it| printable(&it.replace('\\', "\\\\").replace('"', "\\\"")));
    format!("\"{}\"", lines.collect::<Vec<_>>().join("\n"))
}

/// Some of the tools in Khronos's registry of generators.
fn generator_name(tool: u16) -> String {
    let name = match tool {
        0 => "Khronos",
        6 => "Khronos LLVM/SPIR-V Translator",
        7 => "Khronos SPIR-V Tools Assembler",
        8 => "Khronos Glslang",
        13 => "Google Shaderc",
        14 => "Google spiregg",
        15 => "Google rspirv",
        17 => "Khronos SPIR-V Tools Linker",
        21 => "Google Clspv",
        27 => "Rust GPU",
        43 => "LLVM SPIR-V Backend",
        _ => return format!("tool {tool}"),
    };
    name.into()
}
