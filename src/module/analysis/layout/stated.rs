//! Layouts that markers carry over from LLVM's data layout.
//!
//! A marker cannot name a SPIR-V type, which does not exist yet when it is written. So types are
//! matched by a spelling of their structure.

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::module::{Id, Module, Type};

/// How LLVM's data layout places a vector or a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StatedLayout {
    /// The type, in which `iN` and `fN` are numbers, `vN` and `aN` come before the element of a
    /// vector and an array, and `sN` comes before the members of a struct.
    pub(crate) spelling: String,
    pub(crate) size: u64,
    pub(crate) offsets: Vec<u64>,
}

impl StatedLayout {
    /// A type with a longer spelling is not stated.
    pub(crate) const MAX_SPELLING: usize = 1024;
}

/// Finds the stated layout of each type of a module.
pub(super) struct Matcher<'s> {
    /// `None` where two LLVM types have one spelling and different layouts: neither can be trusted.
    layouts: FxHashMap<&'s str, Option<&'s StatedLayout>>,
    spellings: FxHashMap<Id, String>,
}

impl<'s> Matcher<'s> {
    pub(super) fn new(stated: &'s [StatedLayout]) -> Self {
        let mut layouts = FxHashMap::default();
        for it in stated {
            let known = layouts.entry(it.spelling.as_str()).or_insert(Some(it));
            *known = known.filter(|known| *known == it);
        }
        Self { layouts, spellings: FxHashMap::default() }
    }

    /// Must be called for the parts of a type before the type itself.
    pub(super) fn find(&mut self, module: &Module, ty: Type) -> Option<&'s StatedLayout> {
        if self.layouts.is_empty() {
            return None;
        }
        let spelling = spelling(module, ty, &self.spellings)?;
        let layout = self.layouts.get(spelling.as_str()).copied().flatten();
        self.spellings.insert(ty.id, spelling);
        layout
    }
}

/// A type as a [`StatedLayout`] spells it, from the spellings of its parts.
fn spelling(module: &Module, ty: Type, known: &FxHashMap<Id, String>) -> Option<String> {
    let def = module.def(ty.id)?;
    let (mut text, parts) = match def.op() {
        Op::TypeInt => (format!("i{}", def.width()), &[][..]),
        Op::TypeFloat => (format!("f{}", def.width()), &[][..]),
        Op::TypeVector => (format!("v{}", def.lanes()), def.operands().get(..1)?),
        Op::TypeArray => {
            (format!("a{}", module.constant(def.operand(1))?), def.operands().get(..1)?)
        }
        Op::TypeStruct => (format!("s{}", def.operands().len()), def.operands()),
        _ => return None,
    };
    for part in parts {
        text += known.get(part).filter(|it| text.len() + it.len() <= StatedLayout::MAX_SPELLING)?;
    }
    Some(text)
}
