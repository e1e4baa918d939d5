//! Holds an integer of an odd width in a standard type, its container, whose further bits are
//! unspecified.
//!
//! What computes with one is marked, with the true widths as a fact. So each rule, and the
//! arithmetic at any width, is written only once, on SPIR-V.

use super::bits;
use super::driver::{self, Parts, Scheme, Site};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::types::Unfit;
use crate::ir::{calls, instructions, placeholder, prepare};
use crate::llvm::{Cursor, Ir, Kind, Shape, Type, Value, opcode};
use crate::marker::Facts;

pub(crate) const PASS: Pass =
    Pass::prepare("contain-widths", |cx| cx.retypes().contains(Quirks::ODD_WIDTHS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let widths = Widths { ir, cx, unfit: cx.unfit() };
    cx.meeting(ir, Quirks::ODD_WIDTHS).into_iter().for_each(|it| driver::run(ir, it, &widths));
    ir.functions()
        .filter(|&it| {
            !it.has_body() && it.object_type().is_some_and(|ty| widths.unfit.as_value(ty))
        })
        .for_each(|it| ir.erase_unused(it));
    prepare::drop_idle_casts(ir);
    Ok(())
}

/// The next standard integer, or above 64 bits a vector of two, which is what a kernel can take.
pub(crate) fn container(ir: &Ir, bits: u32) -> Type<'_> {
    if bits > 64 { ir.int(64).vector(2) } else { ir.int(bits.next_power_of_two().max(8)) }
}

pub(crate) fn contain<'ir>(at: &Cursor<'ir>, value: Value<'ir>) -> Value<'ir> {
    let ty = container(at.ir, value.ty().width().unwrap_or_default());
    match value.bits() {
        _ if value.is(Kind::Undefined) => ty.undef(),
        Some(bits) if ty.lanes().is_some() => {
            ty.composite(&[bits, bits >> 64].map(|it| ty.lane().number(it)))
        }
        _ => at.reinterpret(at.resize(value, at.ir.int(at.ir.bits_of(ty)), opcode::ZEXT), ty),
    }
}

/// The inverse of [`contain`].
pub(crate) fn take_out<'ir>(at: &Cursor<'ir>, container: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let whole = at.reinterpret(container, at.ir.int(at.ir.bits_of(container.ty())));
    at.resize(whole, ty, opcode::ZEXT)
}

struct Widths<'a, 'ir> {
    ir: &'ir Ir,
    cx: &'a IrContext<'a>,
    unfit: Unfit,
}

impl<'ir> Scheme<'ir> for Widths<'_, 'ir> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        matches!(ty.shape(), Shape::Int(_)) && self.unfit.as_value(ty)
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        vec![self.holder(ty)]
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        vec![if self.splits(whole.ty()) { contain(at, whole) } else { whole }]
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        if self.splits(ty) { take_out(at, parts[0], ty) } else { parts[0] }
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let (ty, holder) = (instruction.ty(), self.holder(instruction.ty()));
        let access = || instruction.access().filter(|it| !it.is_atomic());
        let pieces = || {
            site.operand(0)
                .into_iter()
                .flat_map(|it| if it.ty().lanes().is_some() { at.unpack(it) } else { vec![it] })
        };
        let cut = |pieces: &[Value<'ir>]| match holder.lanes() {
            Some(lanes) => {
                at.pack(holder, &bits::regroup(at, pieces, holder.lane(), lanes as usize))
            }
            None => bits::regroup(at, pieces, holder, 1)[0],
        };
        Some(vec![match instruction.opcode()? {
            opcode::LOAD => {
                cut(&bits::load(at, instruction.operand(0), self.ir.bits_of(ty), access()?))
            }
            opcode::STORE => {
                let bits = self.ir.bits_of(instruction.operand(0).ty());
                bits::store(at, &Vec::from_iter(pieces()), instruction.operand(1), bits, access()?);
                return Some(Vec::new());
            }
            opcode::TRUNC | opcode::BITCAST if site.operand(0)[0].ty() == holder => {
                site.operand(0)[0]
            }
            opcode::TRUNC => cut(&Vec::from_iter(pieces())),
            opcode::GET_ELEMENT_PTR => return self.extend_indices(site, opcode::SEXT),
            opcode::EXTRACT_ELEMENT | opcode::INSERT_ELEMENT | opcode::ALLOCA => {
                return self.extend_indices(site, opcode::ZEXT);
            }
            opcode::CALL => return self.call(site),
            _ => {
                let (name, facts) = instructions::marking_of(instruction)?;
                self.mark(site, &name, facts, ty, &instruction.arguments())
            }
        }])
    }
}

impl<'ir> Widths<'_, 'ir> {
    fn holder(&self, ty: Type<'ir>) -> Type<'ir> {
        if self.splits(ty) { container(self.ir, self.ir.bits_of(ty)) } else { ty }
    }

    fn mark(
        &self,
        site: &Site<'_, 'ir>,
        name: &str,
        facts: Facts,
        result: Type<'ir>,
        args: &[Value<'ir>],
    ) -> Value<'ir> {
        let types = [result].into_iter().chain(args.iter().map(|it| it.ty()));
        let widths =
            types.map(|ty| if self.splits(ty) { self.ir.bits_of(ty) } else { 0 }).collect();
        let args = Vec::from_iter(args.iter().map(|&it| site.parts(it)[0]));
        placeholder::call(
            &site.at,
            site.instruction,
            name,
            Facts { widths, ..facts },
            self.holder(result),
            &args,
        )
    }

    /// The instruction stays, with indices as wide as an address.
    fn extend_indices(&self, site: &Site<'_, 'ir>, extension: i32) -> Option<Parts<'ir>> {
        let (size, name) = (self.ir.size_type(), format!("ir.{}", opcode::name(extension)?));
        for (at, index) in
            site.instruction.operands().enumerate().filter(|(_, it)| self.splits(it.ty()))
        {
            let extended = match index.is_constant() {
                true => site.at.resize(index, size, extension),
                false => self.mark(site, &name, Facts::default(), size, &[index]),
            };
            self.ir.set_operand(site.instruction, at, extended);
        }
        None
    }

    fn call(&self, site: &Site<'_, 'ir>) -> Option<Parts<'ir>> {
        let (call, name) = (
            site.instruction,
            placeholder::read(site.instruction.callee().filter(|&it| self.cx.has_rule(it))?).0,
        );
        let (facts, args) = calls::facts_of(call);
        if !call.ty().is_aggregate() {
            return Some(vec![self.mark(site, &name, facts, call.ty(), &args)]);
        }
        site.for_each_member(|member, ty| {
            vec![self.mark(site, &name, Facts { member: Some(member), ..facts.clone() }, ty, &args)]
        })
    }
}
