//! Splits struct and array values into their scalars and vectors.
//!
//! This applies to aggregates with an illegal member, and to those in a `phi`, `select` or
//! `freeze`, which many producers get wrong. Loads and stores are split by member offsets, and
//! `extractvalue` and `insertvalue` only pick parts.
//!
//! ```text
//! select i1 %c, {i32, float} %a, {i32, float} %b   =>   select i1 %c, i32 %a0, i32 %b0
//!                                                       select i1 %c, float %a1, float %b1
//! ```

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::driver::{self, Parts, Scheme, Site};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::types::IllegalTypes;
use crate::llvm::{Cursor, Ir, Shape, Type, Value, opcode};

pub(crate) const PASS: Pass = Pass::prepare(
    "split-aggregates",
    |cx| !cx.type_quirks().is_empty() || cx.is_affected_by(Quirks::AGGREGATE_CHOICES),
    run,
);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let illegal = &cx.illegal();
    for function in cx.affected_functions(ir, illegal.quirks | Quirks::AGGREGATE_CHOICES) {
        let is_choice =
            |it: &Value| matches!(it.opcode(), Some(opcode::PHI | opcode::SELECT | opcode::FREEZE));
        let chosen = function.instructions().filter(is_choice).map(|it| it.ty().key()).collect();
        driver::run(ir, function, &Aggregates { ir, illegal, chosen });
    }
    Ok(())
}

struct Aggregates<'a, 'ir> {
    ir: &'ir Ir,
    illegal: &'a IllegalTypes,
    /// The result types of the function's `phi`, `select` and `freeze` instructions.
    chosen: FxHashSet<usize>,
}

impl<'ir> Aggregates<'_, 'ir> {
    /// The offset and the type of each part.
    fn leaves(&self, ty: Type<'ir>) -> Vec<(u64, Type<'ir>)> {
        if !ty.is_aggregate() {
            return vec![(0, ty)];
        }
        let fields = self.ir.fields(ty).into_iter();
        fields
            .flat_map(|(at, member)| {
                self.leaves(member).into_iter().map(move |(offset, leaf)| (at + offset, leaf))
            })
            .collect()
    }

    /// The parts that make up the member at the end of `path`.
    fn range(&self, mut ty: Type<'ir>, path: &[u32]) -> Range<usize> {
        let mut start = 0;
        for &index in path {
            let members = ty.members();
            start +=
                members[..index as usize].iter().map(|&it| self.leaves(it).len()).sum::<usize>();
            ty = members[index as usize];
        }
        start..start + self.leaves(ty).len()
    }

    /// A boolean has no size in SPIR-V, so it is stored as a byte.
    fn stored(&self, ty: Type<'ir>) -> Type<'ir> {
        if ty.shape() == Shape::Int(1) { self.ir.int(8) } else { ty }
    }
}

impl<'ir> Scheme<'ir> for Aggregates<'_, 'ir> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        ty.is_aggregate() && (self.illegal.as_value(ty) || self.chosen.contains(&ty.key()))
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        self.leaves(ty).into_iter().map(|(_, leaf)| leaf).collect()
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        match whole.ty().is_aggregate() {
            true => {
                at.unpack(whole).into_iter().flat_map(|member| self.split(at, member)).collect()
            }
            false => vec![whole],
        }
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, mut parts: &[Value<'ir>]) -> Value<'ir> {
        if !ty.is_aggregate() {
            return parts[0];
        }
        let members = ty.members().into_iter().map(|member| {
            let own = parts.split_off(..self.leaves(member).len()).unwrap_or_default();
            self.join(at, member, own)
        });
        at.pack(ty, &Vec::from_iter(members))
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let range = || self.range(instruction.operand(0).ty(), &instruction.indices());
        Some(match instruction.opcode()? {
            opcode::EXTRACT_VALUE => site.operand(0)[range()].to_vec(),
            opcode::INSERT_VALUE => {
                let mut parts = site.operand(0);
                parts.splice(range(), site.operand(1));
                parts
            }
            opcode::LOAD => {
                let (pointer, access) = (instruction.operand(0), instruction.access()?);
                let load = |(offset, ty)| {
                    at.resize(at.load(self.stored(ty), pointer, offset, access), ty, opcode::ZEXT)
                };
                self.leaves(instruction.ty()).into_iter().map(load).collect()
            }
            opcode::STORE => {
                let (pointer, access) = (instruction.operand(1), instruction.access()?);
                for ((offset, ty), part) in
                    self.leaves(instruction.operand(0).ty()).into_iter().zip(site.operand(0))
                {
                    at.store(
                        at.resize(part, self.stored(ty), opcode::ZEXT),
                        pointer,
                        offset,
                        access,
                    );
                }
                Vec::new()
            }
            _ => return None,
        })
    }
}
