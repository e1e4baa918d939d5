//! Scalarizes illegal vectors: those of unsupported lengths, of pointers and of odd widths.
//!
//! Each operation is repeated for every lane, and a dynamic index becomes a chain of selects.
//! LLVM's own scalarizer is not used: it ignores that narrow lanes are packed in memory, and
//! truncates lane numbers to the width of the index.
//!
//! In a shader, the backend splits long vectors itself. There only the calls that will be marked
//! are scalarized.
//!
//! ```text
//! fadd <5 x float> %a, %b   =>   fadd float %a0, %b0  ...  fadd float %a4, %b4
//! ```

use super::driver::{self, Parts, Scheme, Site};
use super::{bits, reductions};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::types::IllegalTypes;
use crate::ir::{calls, placeholder};
use crate::llvm::{Cursor, Ir, Type, Value, opcode};
use crate::names::symbol;
use crate::rules::{Rule, built_in};

pub(crate) const PASS: Pass =
    Pass::prepare("split-vectors", |cx| !cx.type_quirks().is_empty(), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let vectors = Vectors { illegal: cx.illegal(), only_calls_of: None };
    let quirks = vectors.illegal.quirks - Quirks::AGGREGATE_POINTERS;
    for function in cx.affected_functions(ir, quirks) {
        driver::run(ir, function, &vectors);
    }
    Ok(())
}

pub(crate) const SHADER_CALLS: Pass =
    Pass::prepare("split-shader-calls", |cx| !long_callees(cx).is_empty(), split_shader_calls);

/// The functions on a shader's long vectors whose calls need marking, and can be made by lanes.
fn long_callees<'a>(cx: &'a IrContext) -> Vec<&'a str> {
    let can_split =
        |rule: &Rule| rule.signature.is_by_lane() || rule.name.starts_with("llvm.vector.reduce.");
    let callees = cx.survey.declarations.iter().filter(|it| {
        calls::has_long_shader_vector(it, cx)
            && calls::is_unreliable(it, cx)
            && built_in(&it.name).is_some_and(can_split)
    });
    callees.map(|it| it.name.as_str()).collect()
}

fn split_shader_calls(ir: &Ir, cx: &IrContext) -> Result<()> {
    let illegal = IllegalTypes { quirks: Quirks::ODD_VECTORS, ..cx.illegal() };
    let vectors = Vectors { illegal, only_calls_of: Some(long_callees(cx)) };
    for function in ir.definitions() {
        if function.instructions().any(|it| vectors.rewrites(it)) {
            driver::run(ir, function, &vectors);
        }
    }
    Ok(())
}

struct Vectors<'a> {
    illegal: IllegalTypes,
    /// Limits the rewrite to the calls of these functions.
    only_calls_of: Option<Vec<&'a str>>,
}

impl Vectors<'_> {
    fn rewrites(&self, instruction: Value) -> bool {
        self.only_calls_of.as_ref().is_none_or(|names| {
            instruction.callee().is_some_and(|it| names.contains(&it.name().as_str()))
        })
    }
}

impl<'ir> Scheme<'ir> for Vectors<'_> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        ty.lanes().is_some() && self.illegal.as_value(ty)
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        vec![ty.lane(); length(ty)]
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        if whole.ty().lanes().is_some() { at.unpack(whole) } else { vec![whole] }
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        if ty.lanes().is_some() { at.pack(ty, parts) } else { parts[0] }
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let ty = instruction.ty();
        Some(match instruction.opcode().filter(|_| self.rewrites(instruction))? {
            opcode::EXTRACT_ELEMENT => {
                let (lanes, index) = (site.operand(0), instruction.operand(1));
                let pick = |chosen, (lane, &value)| choose(at, index, lane, value, chosen);
                vec![(0..).zip(&lanes).skip(1).fold(lanes[0], pick)]
            }
            opcode::INSERT_ELEMENT => {
                let (new, index) = (instruction.operand(1), instruction.operand(2));
                (0..)
                    .zip(site.operand(0))
                    .map(|(lane, old)| choose(at, index, lane, new, old))
                    .collect()
            }
            opcode::SHUFFLE_VECTOR => {
                let lanes = [site.operand(0), site.operand(1)].concat();
                instruction
                    .shuffle_mask()
                    .into_iter()
                    .map(|it| it.map_or(ty.lane().undef(), |it| lanes[it]))
                    .collect()
            }
            opcode::BITCAST => bits::regroup(at, &site.operand(0), ty.lane(), length(ty)),
            opcode::LOAD => load(at, instruction)?,
            opcode::STORE => store(at, instruction, &site.operand(0))?,
            opcode::CALL => call(site)?,
            _ => by_lane(site, |operands| at.like(instruction, ty.lane(), operands))?,
        })
    }
}

fn length(ty: Type) -> usize {
    ty.lanes().unwrap_or(1) as usize
}

/// `yes` if `index` names this lane, and else `no`.
fn choose<'ir>(
    at: &Cursor<'ir>,
    index: Value<'ir>,
    lane: u32,
    yes: Value<'ir>,
    no: Value<'ir>,
) -> Value<'ir> {
    // Cutting a wider index changes only a result that is poison.
    let word = at.ir.int(32);
    let is_it = at.equals(at.resize(index, word, opcode::ZEXT), word.number(lane));
    match is_it.bits() {
        Some(0) => no,
        Some(_) => yes,
        None => at.select(is_it, yes, no),
    }
}

/// Calls `write` for each lane of the arguments. A scalar argument is used in every lane.
fn by_lane<'ir>(
    site: &Site<'_, 'ir>,
    write: impl Fn(&[Value<'ir>]) -> Option<Value<'ir>>,
) -> Option<Parts<'ir>> {
    let args = Vec::from_iter(site.instruction.arguments().into_iter().map(|it| site.parts(it)));
    let lane = |lane: usize| Vec::from_iter(args.iter().map(|it| it[lane.min(it.len() - 1)]));
    (0..args.iter().map(Vec::len).max()?).map(|it| write(&lane(it))).collect()
}

fn call<'ir>(site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>) -> Option<Parts<'ir>> {
    let (callee, ty) = (instruction.callee()?, instruction.ty());
    let (name, facts) = placeholder::read(callee);
    let is_placeholder = name != callee.name();
    let rule = built_in(&name).filter(|_| is_placeholder || symbol::is_intrinsic(&name))?;
    at.ir.erase_unused(callee);
    if !rule.signature.is_by_lane() {
        return Some(vec![reductions::write(site, &rule.name)?]);
    }
    // Such as `llvm.ctpop.v5i32`, whose form for a lane is `llvm.ctpop.i32`.
    let (stem, types) = name.split_at(symbol::stem(&name).len());
    let types = types
        .split('.')
        .map(|it| it.strip_prefix('v').map_or(it, |it| it.trim_start_matches(char::is_numeric)));
    let name = format!("{stem}{}", Vec::from_iter(types).join("."));
    let result = match ty.is_aggregate() {
        true => at.ir.structure(&Vec::from_iter(ty.members().into_iter().map(Type::lane)), false),
        false => ty.lane(),
    };
    let lanes = by_lane(site, |args| match is_placeholder {
        true => Some(placeholder::call(at, instruction, &name, facts.clone(), result, args)),
        false => placeholder::call_intrinsic(at, &name, result, args),
    })?;
    match ty.is_aggregate() {
        true => site.for_each_member(|index, _| {
            lanes.iter().map(|&it| at.unpack(it)[index as usize]).collect()
        }),
        false => Some(lanes),
    }
}

/// The distance between lanes in memory, unless some share a byte.
fn stride(ir: &Ir, ty: Type) -> Option<u64> {
    let bits = u64::from(ir.bits_of(ty.lane()));
    bits.is_multiple_of(8).then_some(bits / 8)
}

fn load<'ir>(at: &Cursor<'ir>, load: Value<'ir>) -> Option<Parts<'ir>> {
    let (ty, pointer, access) =
        (load.ty(), load.operand(0), load.access().filter(|it| !it.is_atomic())?);
    Some(match stride(at.ir, ty) {
        Some(stride) => (0..length(ty) as u64)
            .map(|lane| at.load(ty.lane(), pointer, lane * stride, access))
            .collect(),
        None => bits::regroup(
            at,
            &bits::load(at, pointer, at.ir.bits_of(ty), access),
            ty.lane(),
            length(ty),
        ),
    })
}

fn store<'ir>(at: &Cursor<'ir>, store: Value<'ir>, lanes: &[Value<'ir>]) -> Option<Parts<'ir>> {
    let (ty, pointer, access) =
        (store.operand(0).ty(), store.operand(1), store.access().filter(|it| !it.is_atomic())?);
    match stride(at.ir, ty) {
        Some(stride) => {
            (0..).zip(lanes).for_each(|(lane, &it)| at.store(it, pointer, lane * stride, access))
        }
        None => bits::store(at, lanes, pointer, at.ir.bits_of(ty), access),
    }
    Some(Vec::new())
}
