//! rspirv's grammar, arranged for constant-time look-up.

use std::sync::LazyLock;

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
pub(crate) use rspirv::grammar::OperandKind;
use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, LogicalOperand, OperandQuantifier};
use spirv::Op;

/// `SPV_KHR_abort`, which is newer than rspirv's grammar.
pub(crate) mod abort {
    pub(crate) const EXTENSION: &str = "SPV_KHR_abort";
    pub(crate) const CAPABILITY: u32 = 5120;
    pub(crate) const OPCODE: u32 = 5121;
}

/// Opcodes from here on share one slot, whose shape is unknown.
const LAST_SLOT: usize = 7000;

/// What the grammar says of one opcode.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) entry: Option<&'static Instruction<'static>>,
    pub(crate) op: Op,
    /// Which word holds the result id; 0 if none does.
    pub(crate) result_word: u8,
    /// Whether every operand is an id, so that the instruction needs no decoding.
    pub(crate) only_ids: bool,
}

/// Corrects the entries to which rspirv's grammar gives a result that their extensions do not.
fn corrected(entry: &'static Instruction<'static>) -> &'static Instruction<'static> {
    const ID: LogicalOperand =
        LogicalOperand { kind: OperandKind::IdRef, quantifier: OperandQuantifier::One };
    const IDS: LogicalOperand = LogicalOperand { quantifier: OperandQuantifier::ZeroOrMore, ..ID };
    let operands: &[LogicalOperand] = match entry.opcode {
        Op::ReadPipeBlockingALTERA | Op::WritePipeBlockingALTERA => &[ID, ID, ID, ID],
        Op::CompositeConstructContinuedINTEL => &[IDS],
        _ => return entry,
    };
    Box::leak(Box::new(Instruction { operands, ..*entry }))
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let unknown = Shape { entry: None, op: Op::Nop, result_word: 0, only_ids: false };
    let mut shapes = vec![unknown; LAST_SLOT + 1];
    for entry in INSTRUCTION_TABLE.iter().map(corrected) {
        let mut kinds = entry.operands.iter().map(|operand| operand.kind);
        let result = kinds.clone().position(|kind| kind == OperandKind::IdResult);
        shapes[entry.opcode as usize] = Shape {
            entry: Some(entry),
            op: entry.opcode,
            result_word: result.map_or(0, |index| index as u8 + 1),
            only_ids: kinds.all(|kind| is_id(kind) || kind == OperandKind::IdResult),
        };
    }
    shapes
});

#[inline]
pub(crate) fn shapes() -> &'static [Shape] {
    &SHAPES
}

#[inline]
pub(crate) fn slot(opcode: u16) -> usize {
    usize::from(opcode).min(LAST_SLOT)
}

/// Whether an operand of this kind refers to ids, and to nothing else.
pub(crate) fn is_id(kind: OperandKind) -> bool {
    use OperandKind::*;
    matches!(kind, IdRef | IdResultType | IdScope | IdMemorySemantics | PairIdRefIdRef)
}

macro_rules! enumerant_kinds {
    (masks: $($mask:ident)*; values: $($value:ident)*) => {
        pub(crate) fn is_mask(kind: OperandKind) -> bool {
            matches!(kind, $(OperandKind::$mask)|*)
        }

        /// Every enumerant, and every bit of a mask.
        pub(crate) fn all_enumerants() -> impl Iterator<Item = Operand> {
            let bits = [$(OperandKind::$mask),*].into_iter().flat_map(|kind| (0..32).map(move |bit| (kind, 1 << bit)));
            let values = [$(OperandKind::$value),*].into_iter().flat_map(|kind| (0..LAST_SLOT as u32).map(move |word| (kind, word)));
            bits.chain(values).filter_map(|(kind, word)| enumerant(kind, word))
        }

        /// The enumerant or mask that `word` stands for, if the grammar knows it.
        pub(crate) fn enumerant(kind: OperandKind, word: u32) -> Option<Operand> {
            match kind {
                $(OperandKind::$mask => spirv::$mask::from_bits(word).map(Operand::$mask),)*
                $(OperandKind::$value => spirv::$value::from_u32(word).map(Operand::$value),)*
                _ => None,
            }
        }

        /// The same, as an assembler spells it. An `Operand` can spell only some of the masks.
        pub(crate) fn spelling(kind: OperandKind, word: u32) -> Option<String> {
            match kind {
                $(OperandKind::$mask => spirv::$mask::from_bits(word).map(|it| it.disassemble()),)*
                _ => enumerant(kind, word).map(|it| it.disassemble()),
            }
        }
    };
}

enumerant_kinds! {
    masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
        RawAccessChainOperands CooperativeMatrixOperands CooperativeMatrixReduce
        TensorAddressingOperands MatrixMultiplyAccumulateOperands TensorOperands;
    values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
        SamplerAddressingMode SamplerFilterMode ImageFormat FPRoundingMode FPDenormMode
        FPOperationMode LinkageType AccessQualifier HostAccessQualifier FunctionParameterAttribute
        Decoration BuiltIn GroupOperation Capability PackedVectorFormat InitializationModeQualifier
        LoadCacheControl StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding
}

/// The enumerants in `word`: one value, or each bit of a mask from the lowest up, which is the
/// order of their parameters. `None` stands for one that the grammar lacks.
pub(crate) fn enumerants(kind: OperandKind, word: u32) -> impl Iterator<Item = Option<Operand>> {
    let mask = is_mask(kind);
    let mut rest = Some(word).filter(|&word| !mask || word != 0);
    std::iter::from_fn(move || {
        let word = rest?;
        let part = if mask { 1 << word.trailing_zeros() } else { word };
        rest = Some(word ^ part).filter(|&rest| rest != 0);
        Some(enumerant(kind, part))
    })
}

/// What a message calls an enumerant: its name, or else its number.
pub(crate) fn name_of(kind: OperandKind, word: u32) -> String {
    spelling(kind, word).unwrap_or_else(|| word.to_string())
}
