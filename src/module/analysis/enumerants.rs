//! The enumerants that a module uses, each once.

use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::Op;

use crate::module::grammar::{self, OperandKind};
use crate::module::{Field, IdSet, Inst, Module, Section};

impl Module {
    /// Each enumerant that may need a capability or an extension, with its first use. Image and memory
    /// operands are left out: they are many, and what they need comes with their types or
    /// the memory model.
    pub(crate) fn enumerants(&self) -> impl Iterator<Item = (Inst<'_>, &Operand)> {
        self.analyses
            .enumerants
            .get_or_init(|| find(self))
            .iter()
            .map(|(at, it)| (self.inst(*at), it))
    }
}

fn find(module: &Module) -> Vec<(usize, Operand)> {
    let head = module.range(0..module.section_end(Section::Globals)).filter(|inst| {
        let has_none = matches!(inst.op(), Op::Name | Op::ExtInst) || inst.op().is_constant();
        !inst.shape().only_ids && !has_none
    });
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    seen.reserve(100);
    // Decorations that were seen and take no enumerant as a parameter, so that repeats add nothing.
    let mut plain = IdSet::new(1 << 16);
    for inst in head.chain(module.find_any([Op::Function, Op::LoopMerge])) {
        let is_decoration = inst.is(Op::Decorate) || inst.is(Op::DecorateId);
        // Most instructions differ only in their target, their result or a name.
        let key = match inst.op() {
            _ if is_decoration && plain.contains(inst.decoration()) => continue,
            Op::Decorate => Some([inst.decoration(), inst.word(inst.words.len() - 1)]),
            Op::TypePointer | Op::Variable => Some([u32::MAX, inst.storage_class()]),
            _ => None,
        };
        if key.is_some_and(|[a, b]| !seen.insert((OperandKind::IdRef, a, b))) {
            continue;
        }
        let mut count = 0;
        module.walk(inst, |field, at| {
            let word = inst.words[at.start];
            if let Field::Other(kind) = field
                && !matches!(kind, OperandKind::LiteralInteger | OperandKind::LiteralString)
            {
                count += 1;
                if seen.insert((kind, word, 0)) {
                    found.extend(grammar::enumerants(kind, word).flatten().map(|it| (inst.at, it)));
                }
            }
        });
        if is_decoration && count == 1 {
            plain.insert(inst.decoration());
        }
    }
    found
}
