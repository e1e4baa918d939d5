//! The form of a replaced float, and the choice of code for each instruction.

use spirv::{Capability, Op};

use super::operation::{Floats, Operation};
use super::{exact, half_memory, matrices, through_floats};
use crate::builder::Builder;
use crate::diagnostic::{Action, Code, Diagnostic, Rewrite};
use crate::module::{Inst, Kind, Site, Type};
use crate::passes::retype::{Form, Reason, Replacement, Scheme, UNSUPPORTED};

impl<const BITS: u32> Scheme for Floats<BITS> {
    fn form(&self, ty: Type) -> Option<Form> {
        (ty.kind == Kind::Float(BITS)).then_some(Form::Int(BITS))
    }

    fn declare(&self, b: &Builder, inst: Inst) -> Result<(), Reason> {
        use Op::*;
        match (inst.op(), Op::from_u32(inst.operation())) {
            (TypeRuntimeArray, _) => Ok(()),
            (_, Some(Select | Bitcast | VectorShuffle | CompositeExtract | CompositeInsert)) => {
                Ok(())
            }
            (SpecConstantOp, _) => Err("a specialization constant computes with them"),
            (TypeMatrix, _) => {
                matrices::redefine(b, inst);
                Ok(())
            }
            _ => Err("a type that only takes floats holds them"),
        }
    }

    fn compute(&self, b: &Builder, site: Site) -> Result<(), Reason> {
        let inst = site.inst;
        let operation = Operation::of(b.module, inst).ok_or(UNSUPPORTED)?;
        if operation.only_moves() {
            return Ok(());
        }
        if BITS == 64 && matches!(inst.op(), Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange)
        {
            b.require(Capability::Int64Atomics);
            return Ok(());
        }
        let value = b.before(site, || {
            if let Some(access) = half_memory::HalfAccess::of(b.module, inst) {
                return access.write::<BITS>(b, inst);
            }
            if matrices::is_operation(b.module, inst, BITS) {
                return matrices::compute::<BITS>(b, inst).map(Some).ok_or(UNSUPPORTED);
            }
            match exact::compute::<BITS>(b, operation, inst) {
                Some(value) => Ok(Some(value)),
                None if BITS == 16 => through_floats::compute(b, operation, inst),
                None => Err(UNSUPPORTED),
            }
        })?;
        b.substitute(inst, value);
        Ok(())
    }

    fn error(&self, reason: &str) -> Diagnostic {
        Diagnostic::error(Code::Emulation, format!("{} cannot be emulated: {reason}", Self::NAME))
    }
}

impl<const BITS: u32> Replacement for Floats<BITS> {
    const NAME: &'static str = if BITS == 16 { "halves" } else { "doubles" };

    fn record(&self, _: Inst) -> Rewrite {
        Rewrite::new(Action::Emulated, Self::NAME, if BITS == 16 { "half" } else { "double" })
    }
}
