//! Where the numbers of a type lie in memory.
//!
//! `Offset` and `ArrayStride` say so. Without them, a length that LLVM wrote is in LLVM's data
//! layout, which markers state; a type that they leave out has a layout only if every data layout
//! agrees on it. For any other producer, each number is aligned to its own size.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use crate::module::{Id, Kind, Module, Type};

/// Bounds the work on a type, however it is nested.
const MAX_PARTS: usize = 4096;

/// A number inside a value.
pub(crate) struct Leaf {
    /// The indices that lead to it.
    pub(crate) path: Vec<u32>,
    pub(crate) offset: u64,
    pub(crate) ty: Type,
}

impl Leaf {
    pub(crate) fn end(&self) -> u64 {
        self.offset + u64::from(self.ty.bits() / 8)
    }
}

/// An array or a vector.
#[derive(Clone, Copy)]
pub(crate) struct Sequence {
    pub(crate) element: Type,
    pub(crate) stride: u64,
    /// `None` if only the run time knows.
    pub(crate) length: Option<u64>,
}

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

pub(crate) struct Layout<'m> {
    module: &'m Module,
    offsets: FxHashMap<(Id, u32), u64>,
    strides: FxHashMap<Id, u64>,
    /// With the padding at its end, of each type that holds only numbers and whose size is fixed.
    sizes: FxHashMap<Id, u64>,
    /// The types that may have more padding at their end than `sizes` says.
    uncertain: FxHashSet<Id>,
}

impl<'m> Layout<'m> {
    pub(crate) fn of(module: &'m Module, stated: &[StatedLayout]) -> Self {
        const LLVM_BACKEND: u16 = 43;
        let offsets = module
            .find(Op::MemberDecorate)
            .filter(|it| it.decoration() == Decoration::Offset as u32);
        let strides = module.decorations(Decoration::ArrayStride);
        let mut layout = Self {
            module,
            offsets: offsets
                .map(|it| ((it.target(), it.member()), it.decoration_value().into()))
                .collect(),
            strides: strides.map(|it| (it.target(), it.decoration_value().into())).collect(),
            sizes: FxHashMap::default(),
            uncertain: FxHashSet::default(),
        };
        let is_from_llvm =
            module.generator().0 == LLVM_BACKEND && !module.has_opencl_memory_model();
        // Two types of LLVM may be spelled alike. Then neither layout can be trusted.
        let mut by_spelling = FxHashMap::<&str, Option<&StatedLayout>>::default();
        for it in stated {
            let known = by_spelling.entry(&it.spelling).or_insert(Some(it));
            *known = known.filter(|known| *known == it);
        }
        // A type is declared after its parts.
        let mut spellings = FxHashMap::default();
        let ops = [Op::TypeInt, Op::TypeFloat, Op::TypeVector, Op::TypeArray, Op::TypeStruct];
        for ty in module.find_any(ops).map(|it| module.ty(it.id())) {
            if !stated.is_empty() {
                spellings.extend(spelling(module, ty, &spellings).map(|it| (ty.id, it)));
            }
            match spellings.get(&ty.id).and_then(|it| *by_spelling.get(it.as_str())?) {
                Some(stated) => layout.adopt(ty, stated),
                None => layout.infer(ty, is_from_llvm),
            }
        }
        layout
    }

    pub(crate) fn size(&self, ty: Type) -> Option<u64> {
        self.sizes.get(&ty.id).copied()
    }

    /// The distance between two elements of an array without a stride.
    fn padded_size(&self, ty: Type) -> Option<u64> {
        self.size(ty).filter(|_| !self.uncertain.contains(&ty.id))
    }

    fn member_types(&self, ty: Type) -> impl Iterator<Item = (u32, Type)> + use<'m> {
        let module = self.module;
        let members = module.def(ty.id).filter(|it| it.is(Op::TypeStruct)).map(|it| it.operands());
        (0..).zip(members.unwrap_or_default()).map(|(index, &member)| (index, module.ty(member)))
    }

    fn adopt(&mut self, ty: Type, stated: &StatedLayout) {
        for (index, &offset) in (0..).zip(&stated.offsets) {
            self.offsets.entry((ty.id, index)).or_insert(offset);
        }
        self.sizes.extend(self.extent(ty).map(|extent| (ty.id, extent.max(stated.size))));
    }

    /// Aligns each number to its own size. For LLVM, which may pack a struct or align a whole
    /// vector, that holds only as far as neither would change anything.
    fn infer(&mut self, ty: Type, is_from_llvm: bool) {
        let module = self.module;
        let is_agreed = |at: u64, ty: Type| {
            !is_from_llvm || at.is_multiple_of(module.alignment(ty.id, true).into())
        };
        let mut end = Some(0u64);
        for (index, member) in self.member_types(ty) {
            let natural = end.filter(|&end| is_agreed(end, member));
            let natural =
                natural.map(|end| end.next_multiple_of(module.scalar_alignment(member.id).into()));
            let offset = self.offsets.get(&(ty.id, index)).copied().or(natural);
            self.offsets.extend(offset.map(|offset| ((ty.id, index), offset)));
            end = offset.zip(self.padded_size(member)).map(|(offset, size)| offset + size);
        }
        let Some(extent) = self.extent(ty) else { return };
        let size = match ty.kind {
            Kind::Struct if !is_from_llvm => {
                extent.next_multiple_of(module.scalar_alignment(ty.id).into())
            }
            _ => extent,
        };
        self.sizes.insert(ty.id, size);
        if ty.kind != Kind::Array && (end.is_none() || !is_agreed(extent, ty)) {
            self.uncertain.insert(ty.id);
        }
    }

    /// Where the last part of a type ends.
    fn extent(&self, ty: Type) -> Option<u64> {
        let extent = match (ty.kind, self.sequence(ty)) {
            (_, Some(it)) => it.stride.checked_mul(it.length?)?,
            (Kind::Struct, _) => self.member_types(ty).try_fold(0, |last, (index, member)| {
                Some((self.offsets.get(&(ty.id, index))? + self.size(member)?).max(last))
            })?,
            (Kind::Int(bits @ (8 | 16 | 32 | 64)) | Kind::Float(bits), _) => (bits / 8).into(),
            _ => return None,
        };
        (extent <= u32::MAX.into()).then_some(extent)
    }

    /// The bytes that belong to a part of a value alone: its size, unless the next part starts
    /// within its padding. `room` is the same for the whole value.
    pub(crate) fn room_of_part(
        &self,
        whole: Type,
        room: Option<u64>,
        index: u32,
        part: Type,
    ) -> Option<u64> {
        let limit = self.sequence(whole).map(|it| it.stride).or_else(|| {
            let members = self.members(whole);
            let start = members.get(index as usize)?.0;
            let starts = members.iter().map(|it| it.0).chain(room);
            starts.filter(|&next| next > start).min().map(|next| next - start)
        });
        self.size(part).map(|size| limit.map_or(size, |limit| limit.min(size)))
    }

    pub(crate) fn sequence(&self, ty: Type) -> Option<Sequence> {
        let def = self.module.def(ty.id)?;
        let length = match def.op() {
            Op::TypeVector => Some(def.lanes().into()),
            Op::TypeArray => self.module.constant(def.operand(1)).and_then(|it| it.try_into().ok()),
            Op::TypeRuntimeArray => None,
            _ => return None,
        };
        let element = self.module.ty(def.operand(0));
        self.size(element)?;
        let stride = self.strides.get(&ty.id).copied().or_else(|| self.padded_size(element))?;
        (stride > 0).then_some(Sequence { element, stride, length })
    }

    /// The offset and the type of each member of a struct, as far as the offsets are known.
    pub(crate) fn members(&self, ty: Type) -> Vec<(u64, Type)> {
        let placed = |(index, member)| Some((*self.offsets.get(&(ty.id, index))?, member));
        self.member_types(ty).map_while(placed).collect()
    }

    /// `None` if the type holds anything but numbers, or too many.
    pub(crate) fn leaves(&self, ty: Type) -> Option<Vec<Leaf>> {
        self.size(ty)?;
        let (mut pending, mut leaves) =
            (vec![Leaf { path: Vec::new(), offset: 0, ty }], Vec::new());
        for _ in 0..MAX_PARTS {
            let Some(leaf) = pending.pop() else { return Some(leaves) };
            let parts = match self.sequence(leaf.ty) {
                Some(it) => {
                    let length = it.length.filter(|&length| length < MAX_PARTS as u64)?;
                    (0..length).map(|index| (index * it.stride, it.element)).collect()
                }
                None if leaf.ty.kind == Kind::Struct => self.members(leaf.ty),
                None => {
                    leaves.push(leaf);
                    continue;
                }
            };
            pending.extend(parts.into_iter().enumerate().rev().map(|(index, (offset, ty))| Leaf {
                path: [&leaf.path[..], &[index as u32]].concat(),
                offset: leaf.offset + offset,
                ty,
            }));
        }
        None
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
        _ => (format!("s{}", def.operands().len()), def.operands()),
    };
    for part in parts {
        text += known.get(part).filter(|it| text.len() + it.len() <= StatedLayout::MAX_SPELLING)?;
    }
    Some(text)
}

impl Module {
    /// The size of the widest number or address in a type.
    pub(crate) fn scalar_alignment(&self, ty: Id) -> u32 {
        self.alignment(ty, false)
    }

    /// The same, but a vector may count as one number, with three lanes as four.
    fn alignment(&self, ty: Id, aligns_vectors: bool) -> u32 {
        let (mut pending, mut seen, mut widest) = (vec![ty], FxHashSet::default(), 1);
        while let Some(id) = pending.pop() {
            let Some(def) = self.def(id).filter(|_| seen.insert(id)) else { continue };
            match def.op() {
                Op::TypeStruct => pending.extend(def.operands()),
                Op::TypeVector if aligns_vectors => {
                    let vector = self.ty(id);
                    widest =
                        widest.max((vector.bits().min(64) / 8 * vector.lanes).next_power_of_two());
                }
                Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
                    pending.push(def.operand(0))
                }
                Op::TypePointer | Op::TypeUntypedPointerKHR => widest = widest.max(8),
                _ => widest = widest.max((def.width() / 8).clamp(1, 8).next_power_of_two()),
            }
        }
        widest
    }

    /// A type as LLVM spells it, cut short where it is long.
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
