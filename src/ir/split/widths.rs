//! Promotes integers of odd widths, up to 128 bits, to standard types.
//!
//! The extra bits of a promoted value are unspecified. Loads, stores and truncations are rewritten
//! here. Every other operation is marked, with the original widths in the marker, so that
//! arithmetic at any width is implemented only once, on SPIR-V.
//!
//! ```text
//! %s = add i33 %a, %b   =>   %s = call i64 @<ir.add, widths 33>(i64 %a, i64 %b)
//! ```

use super::bits;
use super::driver::{self, Parts, Scheme, Site};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::types::IllegalTypes;
use crate::ir::{calls, instructions, placeholder, prepare};
use crate::llvm::{Cursor, Ir, Kind, Shape, Type, Value, opcode};
use crate::marker::Facts;

pub(crate) const PASS: Pass =
    Pass::prepare("contain-widths", |cx| cx.type_quirks().contains(Quirks::ODD_WIDTHS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let widths = Widths { ir, cx, illegal: cx.illegal() };
    cx.affected_functions(ir, Quirks::ODD_WIDTHS)
        .into_iter()
        .for_each(|it| driver::run(ir, it, &widths));
    prepare::remove_leftovers(ir, &widths.illegal);
    Ok(())
}

/// The next standard integer type. Above 64 bits it is `<2 x i64>`, which a kernel can take.
pub(crate) fn promoted_type(ir: &Ir, bits: u32) -> Type<'_> {
    if bits > 64 { ir.int(64).vector(2) } else { ir.int(bits.next_power_of_two().max(8)) }
}

pub(crate) fn promote<'ir>(at: &Cursor<'ir>, value: Value<'ir>) -> Value<'ir> {
    let ty = promoted_type(at.ir, value.ty().width().unwrap_or_default());
    match value.bits() {
        _ if value.is(Kind::Undefined) => ty.undef(),
        Some(bits) if ty.lanes().is_some() => {
            ty.composite(&[bits, bits >> 64].map(|it| ty.lane().number(it)))
        }
        _ => at.reinterpret(at.resize(value, at.ir.int(at.ir.bits_of(ty)), opcode::ZEXT), ty),
    }
}

/// The inverse of [`promote`].
pub(crate) fn demote<'ir>(at: &Cursor<'ir>, promoted: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let whole = at.reinterpret(promoted, at.ir.int(at.ir.bits_of(promoted.ty())));
    at.resize(whole, ty, opcode::ZEXT)
}

struct Widths<'a, 'ir> {
    ir: &'ir Ir,
    cx: &'a IrContext<'a>,
    illegal: IllegalTypes,
}

impl<'ir> Scheme<'ir> for Widths<'_, 'ir> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        matches!(ty.shape(), Shape::Int(_)) && self.illegal.as_value(ty)
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        vec![self.legal_type(ty)]
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        vec![if self.splits(whole.ty()) { promote(at, whole) } else { whole }]
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        if self.splits(ty) { demote(at, parts[0], ty) } else { parts[0] }
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let (ty, legal_type) = (instruction.ty(), self.legal_type(instruction.ty()));
        let access = || instruction.access().filter(|it| !it.is_atomic());
        let pieces = || {
            site.operand(0)
                .into_iter()
                .flat_map(|it| if it.ty().lanes().is_some() { at.unpack(it) } else { vec![it] })
        };
        let cut = |pieces: &[Value<'ir>]| match legal_type.lanes() {
            Some(lanes) => {
                at.pack(legal_type, &bits::regroup(at, pieces, legal_type.lane(), lanes as usize))
            }
            None => bits::regroup(at, pieces, legal_type, 1)[0],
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
            opcode::TRUNC | opcode::BITCAST if site.operand(0)[0].ty() == legal_type => {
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
    fn legal_type(&self, ty: Type<'ir>) -> Type<'ir> {
        if self.splits(ty) { promoted_type(self.ir, self.ir.bits_of(ty)) } else { ty }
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
            self.legal_type(result),
            &args,
        )
    }

    /// Extends an instruction's odd-width indices to the width of an address, and keeps it.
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
