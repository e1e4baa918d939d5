//! A module as rspirv's data representation.
//!
//! rspirv's own loader refuses module-level debug records, replaces the generator, and prints
//! when it meets an unknown instruction set.

use rspirv::dr::{self, Operand};
use spirv::Op;

use super::grammar::{self, OperandKind};
use super::{Field, Inst, Module, Section, literal_bits};

impl Module {
    /// `None` if the module has an opcode that rspirv lacks.
    pub(crate) fn to_rspirv(&self) -> Option<dr::Module> {
        let header = dr::ModuleHeader {
            version: self.version.0,
            generator: self.words[2],
            ..dr::ModuleHeader::new(self.bound)
        };
        let mut module = dr::Module { header: Some(header), ..dr::Module::new() };
        let mut function: Option<dr::Function> = None;
        for inst in self.insts() {
            let new = self.export(inst)?;
            match (inst.op(), &mut function) {
                (Op::Function, _) => {
                    function = Some(dr::Function { def: Some(new), ..dr::Function::new() })
                }
                (Op::FunctionEnd, _) => {
                    module.functions.push(dr::Function { end: Some(new), ..function.take()? })
                }
                (Op::Label, Some(function)) => {
                    function.blocks.push(dr::Block { label: Some(new), ..dr::Block::new() })
                }
                (_, Some(function)) => match function.blocks.last_mut() {
                    Some(block) => block.instructions.push(new),
                    None => function.parameters.push(new),
                },
                (Op::MemoryModel, None) => module.memory_model = Some(new),
                (op, None) => section(&mut module, op).push(new),
            }
        }
        Some(module)
    }

    fn export(&self, inst: Inst) -> Option<dr::Instruction> {
        let entry = inst.shape().entry?;
        let mut operands = Vec::new();
        self.walk(inst, |field, at| {
            let (word, words) = (inst.words[at.start], &inst.words[at.clone()]);
            match (field, entry.operands.get(at.start - 1).map(|operand| operand.kind)) {
                _ if at.start <= usize::from(inst.shape().result_word) => {}
                (Field::Id, Some(OperandKind::IdScope)) => operands.push(Operand::IdScope(word)),
                (Field::Id, Some(OperandKind::IdMemorySemantics)) => {
                    operands.push(Operand::IdMemorySemantics(word))
                }
                (Field::Id, _) => operands.push(Operand::IdRef(word)),
                (Field::Other(kind), _)
                    if let Some(operand) = literal(inst, kind, at.start, words) =>
                {
                    operands.push(operand)
                }
                _ => operands.extend(words.iter().copied().map(Operand::LiteralBit32)),
            }
        });
        Some(dr::Instruction::new(entry.opcode, inst.result_type(), inst.result(), operands))
    }
}

fn literal(inst: Inst, kind: OperandKind, start: usize, words: &[u32]) -> Option<Operand> {
    match kind {
        OperandKind::LiteralString => Some(Operand::LiteralString(inst.string(start))),
        OperandKind::LiteralExtInstInteger => Some(Operand::LiteralExtInstInteger(words[0])),
        OperandKind::LiteralSpecConstantOpInteger => {
            Op::from_u32(words[0]).map(Operand::LiteralSpecConstantOpInteger)
        }
        _ if words.len() == 2 => Some(Operand::LiteralBit64(literal_bits(words) as u64)),
        _ => grammar::enumerant(kind, words[0]),
    }
}

fn section(module: &mut dr::Module, op: Op) -> &mut Vec<dr::Instruction> {
    match (Section::of(op), op) {
        (_, Op::ModuleProcessed) => &mut module.debug_module_processed,
        (_, Op::ExecutionMode | Op::ExecutionModeId) => &mut module.execution_modes,
        (Section::Capabilities, _) => &mut module.capabilities,
        (Section::Extensions, _) => &mut module.extensions,
        (Section::Imports, _) => &mut module.ext_inst_imports,
        (Section::EntryPoints, _) => &mut module.entry_points,
        (Section::Strings, _) => &mut module.debug_string_source,
        (Section::Names, _) => &mut module.debug_names,
        (Section::Annotations, _) => &mut module.annotations,
        _ => &mut module.types_global_values,
    }
}
