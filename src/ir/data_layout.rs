//! Records LLVM's data layout for the markers of a shader's `memcpy` and `memset` calls.
//!
//! Their lengths are in bytes of LLVM's layout, but a local variable in SPIR-V has no layout.
//! Nothing there says that a struct is packed, or that a vector of three lanes is as large as one
//! of four.

use rustc_hash::FxHashMap;

use crate::llvm::{Ir, Shape, Type, Value};
use crate::module::StatedLayout;

/// The layouts of the vectors and structs in the module's memory.
pub(super) fn stated_layouts(ir: &Ir) -> Vec<StatedLayout> {
    let mut table = Table { ir, spellings: FxHashMap::default(), layouts: Vec::new() };
    let code = ir.functions().flat_map(Value::instructions);
    for value in ir.variables().chain(code) {
        for ty in value.object_type().into_iter().chain([value.ty()]) {
            table.spell(ty);
        }
    }
    table.layouts
}

struct Table<'ir> {
    ir: &'ir Ir,
    spellings: FxHashMap<usize, Option<String>>,
    layouts: Vec<StatedLayout>,
}

impl Table<'_> {
    /// Encodes a type as text. On the first visit, also records its layout and those of its
    /// members.
    fn spell(&mut self, ty: Type) -> Option<String> {
        if let Some(known) = self.spellings.get(&ty.key()) {
            return known.clone();
        }
        let head = match ty.shape() {
            Shape::Int(bits) => format!("i{bits}"),
            Shape::Float(bits) => format!("f{bits}"),
            // The backend makes a scalar of it.
            Shape::Vector(1) => return self.spell(ty.lane()),
            Shape::Vector(lanes) => format!("v{lanes}"),
            Shape::Array(length) => format!("a{length}"),
            Shape::Struct => format!("s{}", ty.parts().len()),
            _ => return None,
        };
        let parts = Vec::from_iter(ty.parts().into_iter().map(|part| self.spell(part)));
        let spelling = parts.into_iter().try_fold(head, |text, part| {
            Some(text + &part?).filter(|it| it.len() <= StatedLayout::MAX_SPELLING)
        });
        if let (Some(spelling), Shape::Vector(_) | Shape::Struct) = (spelling.clone(), ty.shape()) {
            let fields = if ty.is_aggregate() { self.ir.fields(ty) } else { Vec::new() };
            let offsets = fields.into_iter().map(|(offset, _)| offset).collect();
            self.layouts.push(StatedLayout { spelling, size: self.ir.size_of(ty), offsets });
        }
        self.spellings.insert(ty.key(), spelling.clone());
        spelling
    }
}
