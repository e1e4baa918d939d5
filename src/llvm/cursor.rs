//! Builds instructions with LLVM's `IRBuilder`, which folds those whose operands are all constant.

use std::ffi::c_int;

use super::functions::{Ref, Text};
use super::ir::Ir;
use super::opcode;
use super::types::{Shape, Type};
use super::value::{Kind, Value, raw_values};

pub(super) const UNNAMED: Text = c"".as_ptr();

/// An insertion point in a function. What is written there comes after what was written before.
pub(crate) struct Cursor<'ir> {
    pub(crate) ir: &'ir Ir,
    pub(super) builder: Ref,
}

/// Calls one of the `Build` functions that take a name for the result.
macro_rules! build {
    ($at:expr, $name:ident($($argument:expr),*)) => {
        $at.wrote(llvm!($at.ir.llvm, $name($at.builder, $($argument,)* UNNAMED)))
    };
}
pub(super) use build;

impl Drop for Cursor<'_> {
    fn drop(&mut self) {
        llvm!(self.ir.llvm, DisposeBuilder(self.builder));
    }
}

impl Ir {
    pub(super) fn cursor(&self) -> Cursor<'_> {
        Cursor { ir: self, builder: llvm!(self.llvm, CreateBuilderInContext(self.context)) }
    }

    /// In front of an instruction, and at its source location.
    pub(crate) fn before(&self, next: Value) -> Cursor<'_> {
        assert!(next.is(Kind::Instruction) && next.ty().context() == self.context);
        let at = self.cursor();
        llvm!(self.llvm, PositionBuilderBefore(at.builder, next.raw));
        at
    }

    /// At the start of a function's code, after its variables.
    pub(crate) fn at_start(&self, function: Value) -> Cursor<'_> {
        let first = function.instructions().find(|it| !it.has_opcode(opcode::ALLOCA));
        self.before(first.expect("a block ends with a terminator"))
    }
}

impl<'ir> Cursor<'ir> {
    pub(super) fn wrote(&self, raw: Ref) -> Value<'ir> {
        self.ir.change([]);
        self.ir.value(raw)
    }

    pub(crate) fn binary(&self, opcode: i32, x: Value, y: Value) -> Value<'ir> {
        assert!(opcode::BINARY.contains(&opcode) && x.ty() == y.ty());
        build!(self, BuildBinOp(opcode, x.raw, y.raw))
    }

    /// `value` itself, if it has the type already.
    pub(crate) fn cast(&self, opcode: i32, value: Value, ty: Type) -> Value<'ir> {
        assert!(opcode::CASTS.contains(&opcode) || opcode == opcode::ADDRESS_SPACE_CAST);
        build!(self, BuildCast(opcode, value.raw, ty.raw))
    }

    /// Truncates an integer, or extends it by `ZEXT` or `SEXT`.
    pub(crate) fn resize(&self, value: Value, ty: Type, extension: i32) -> Value<'ir> {
        self.cast(
            if ty.width() < value.ty().width() { opcode::TRUNC } else { extension },
            value,
            ty,
        )
    }

    /// The same bits, as another scalar type of that size.
    pub(crate) fn reinterpret(&self, value: Value, ty: Type) -> Value<'ir> {
        match (value.ty().space(), ty.space()) {
            (Some(_), Some(_)) if value.ty() != ty && value.has_opcode(opcode::BITCAST) => {
                build!(self, BuildPointerCast(value.operand(0).raw, ty.raw))
            }
            (Some(_), Some(_)) => build!(self, BuildPointerCast(value.raw, ty.raw)),
            (Some(_), None) => self.cast(opcode::PTR_TO_INT, value, ty),
            (None, Some(_)) => self.cast(opcode::INT_TO_PTR, value, ty),
            (None, None) => self.cast(opcode::BITCAST, value, ty),
        }
    }

    pub(crate) fn equals(&self, x: Value, y: Value) -> Value<'ir> {
        const EQUAL: c_int = 32;
        build!(self, BuildICmp(EQUAL, x.raw, y.raw))
    }

    /// An unsigned comparison.
    pub(crate) fn is_below(&self, x: Value, y: Value) -> Value<'ir> {
        const UNSIGNED_LESS: c_int = 36;
        build!(self, BuildICmp(UNSIGNED_LESS, x.raw, y.raw))
    }

    pub(crate) fn select(&self, condition: Value, yes: Value, no: Value) -> Value<'ir> {
        build!(self, BuildSelect(condition.raw, yes.raw, no.raw))
    }

    /// Never a constant, whatever `value` is.
    pub(crate) fn freeze(&self, value: Value) -> Value<'ir> {
        build!(self, BuildFreeze(value.raw))
    }

    /// What `model` does, on other operands and with a result of type `ty`. It has none of the
    /// flags that allow the optimizer more. `None` unless it only computes a value.
    pub(crate) fn like(&self, model: Value, ty: Type, operands: &[Value]) -> Option<Value<'ir>> {
        let llvm = self.ir.llvm;
        Some(match (model.opcode()?, operands) {
            (opcode, &[x, y]) if opcode::BINARY.contains(&opcode) => self.binary(opcode, x, y),
            (opcode, &[x]) if opcode::CASTS.contains(&opcode) => self.cast(opcode, x, ty),
            (opcode::ADDRESS_SPACE_CAST, &[x]) => build!(self, BuildPointerCast(x.raw, ty.raw)),
            (opcode::ICMP, [x, y]) => {
                let predicate = llvm!(llvm, GetICmpPredicate(model.raw));
                build!(self, BuildICmp(predicate, x.raw, y.raw))
            }
            (opcode::FCMP, [x, y]) => {
                let predicate = llvm!(llvm, GetFCmpPredicate(model.raw));
                build!(self, BuildFCmp(predicate, x.raw, y.raw))
            }
            (opcode::FNEG, [x]) => build!(self, BuildFNeg(x.raw)),
            (opcode::FREEZE, &[x]) => self.freeze(x),
            (opcode::SELECT, &[condition, yes, no]) => self.select(condition, yes, no),
            (opcode::GET_ELEMENT_PTR, [base, indices @ ..]) => {
                let (source, (mut indices, count)) = (model.object_type()?, raw_values(indices));
                build!(self, BuildGEP2(source.raw, base.raw, indices.as_mut_ptr(), count))
            }
            (opcode::EXTRACT_ELEMENT, [vector, index]) => {
                build!(self, BuildExtractElement(vector.raw, index.raw))
            }
            (opcode::INSERT_ELEMENT, [vector, lane, index]) => {
                build!(self, BuildInsertElement(vector.raw, lane.raw, index.raw))
            }
            _ => return None,
        })
    }

    /// A phi with the blocks of `model`, and one of these values for each.
    pub(crate) fn phi(&self, model: Value, ty: Type, values: &[Value]) -> Value<'ir> {
        assert!(model.has_opcode(opcode::PHI) && model.operands().count() == values.len());
        let (llvm, (mut values, count)) = (self.ir.llvm, raw_values(values));
        let mut blocks =
            Vec::from_iter((0..count).map(|it| llvm!(llvm, GetIncomingBlock(model.raw, it))));
        let phi = build!(self, BuildPhi(ty.raw));
        llvm!(llvm, AddIncoming(phi.raw, values.as_mut_ptr(), blocks.as_mut_ptr(), count));
        phi
    }

    /// The members of a struct, an array or a vector.
    pub(crate) fn unpack(&self, whole: Value) -> Vec<Value<'ir>> {
        let member = |index: u32| match whole.ty().shape() {
            Shape::Vector(_) => {
                build!(self, BuildExtractElement(whole.raw, self.ir.int(32).number(index).raw))
            }
            _ => build!(self, BuildExtractValue(whole.raw, index)),
        };
        (0..whole.ty().members().len() as u32).map(member).collect()
    }

    /// The inverse of [`unpack`](Self::unpack).
    pub(crate) fn pack(&self, ty: Type<'ir>, members: &[Value]) -> Value<'ir> {
        assert!(members.len() == ty.members().len());
        (0u32..).zip(members).fold(ty.undef(), |whole, (index, member)| match ty.shape() {
            Shape::Vector(_) => {
                let index = self.ir.int(32).number(index);
                build!(self, BuildInsertElement(whole.raw, member.raw, index.raw))
            }
            _ => build!(self, BuildInsertValue(whole.raw, member.raw, index)),
        })
    }

    pub(crate) fn call(&self, function: Value, args: &[Value]) -> Value<'ir> {
        assert!(function.is(Kind::Function));
        self.call_as(function, function.object_type().unwrap_or(function.ty()), function, args)
    }

    /// Calls a function or a pointer as a `ty`, with the calling convention of `model`.
    pub(crate) fn call_as(
        &self,
        callee: Value,
        ty: Type,
        model: Value,
        args: &[Value],
    ) -> Value<'ir> {
        assert!(ty.shape() == Shape::Function);
        let (mut args, count) = raw_values(args);
        let call = build!(self, BuildCall2(ty.raw, callee.raw, args.as_mut_ptr(), count));
        llvm!(self.ir.llvm, SetInstructionCallConv(call.raw, model.convention().unwrap_or(0)));
        call
    }

    pub(crate) fn ret(&self, value: Option<Value>) {
        self.wrote(match value.filter(|it| !it.ty().is_void()) {
            Some(value) => llvm!(self.ir.llvm, BuildRet(self.builder, value.raw)),
            None => llvm!(self.ir.llvm, BuildRetVoid(self.builder)),
        });
    }

    pub(crate) fn unreachable(&self) {
        self.wrote(llvm!(self.ir.llvm, BuildUnreachable(self.builder)));
    }
}
