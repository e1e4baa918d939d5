//! Spells types for messages.

use spirv::Op;

use crate::module::{Id, Module};

impl Module {
    /// A type in LLVM's syntax. Deep or long types are abbreviated with `...`.
    pub(crate) fn spell(&self, ty: Id) -> String {
        self.spell_within(ty, 3)
    }

    fn spell_within(&self, ty: Id, depth: usize) -> String {
        let Some(def) = self.def(ty).filter(|_| depth > 0) else { return "...".into() };
        let part = |&id: &Id| self.spell_within(id, depth - 1);
        match def.op() {
            Op::TypeStruct => {
                let more = (def.operands().len() > 4).then(|| "...".into());
                format!(
                    "{{{}}}",
                    Vec::from_iter(def.operands().iter().take(4).map(part).chain(more)).join(", ")
                )
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let length = self.constant(def.operand(1)).map_or("?".into(), |it| it.to_string());
                format!("[{length} x {}]", part(&def.operand(0)))
            }
            _ => self.ty(ty).to_string(),
        }
    }
}
