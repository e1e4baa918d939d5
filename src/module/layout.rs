//! Where the numbers of a type lie in memory.
//!
//! `Offset` and `ArrayStride` say so. Without them, each number is aligned to its own size.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use super::{Id, Kind, Module, Type};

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

pub(crate) struct Layout<'m> {
    module: &'m Module,
    offsets: FxHashMap<(Id, u32), u64>,
    strides: FxHashMap<Id, u64>,
    /// Of each type that holds only numbers, and whose size is fixed.
    sizes: FxHashMap<Id, u64>,
}

impl<'m> Layout<'m> {
    pub(crate) fn of(module: &'m Module) -> Self {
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
        };
        // A type is declared after its parts.
        let ops = [Op::TypeInt, Op::TypeFloat, Op::TypeVector, Op::TypeArray, Op::TypeStruct];
        for ty in module.find_any(ops).map(|it| module.ty(it.id())) {
            layout.sizes.extend(layout.measure(ty).map(|size| (ty.id, size)));
        }
        layout
    }

    pub(crate) fn size(&self, ty: Type) -> Option<u64> {
        self.sizes.get(&ty.id).copied()
    }

    fn measure(&self, ty: Type) -> Option<u64> {
        let size = match (ty.kind, self.sequence(ty)) {
            (_, Some(it)) => it.stride.checked_mul(it.length?)?,
            (Kind::Struct, _) => {
                let mut ends =
                    self.members(ty).into_iter().map(|(at, it)| Some(at + self.size(it)?));
                let end = ends.try_fold(0, |last, end| Some(end?.max(last)))?;
                end.next_multiple_of(self.module.scalar_alignment(ty.id).into())
            }
            (Kind::Int(bits @ (8 | 16 | 32 | 64)) | Kind::Float(bits), _) => (bits / 8).into(),
            _ => return None,
        };
        (size <= u32::MAX.into()).then_some(size)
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
        let size = self.size(element)?;
        let stride = self.strides.get(&ty.id).copied().unwrap_or(size);
        (stride > 0).then_some(Sequence { element, stride, length })
    }

    /// The offset and the type of each member of a struct.
    pub(crate) fn members(&self, ty: Type) -> Vec<(u64, Type)> {
        let members =
            self.module.def(ty.id).filter(|it| it.is(Op::TypeStruct)).map(|it| it.operands());
        let mut end = 0u64;
        let placed = (0..).zip(members.unwrap_or_default()).map(|(index, &member)| {
            let natural = || end.next_multiple_of(self.module.scalar_alignment(member).into());
            let offset = self.offsets.get(&(ty.id, index)).copied().unwrap_or_else(natural);
            let member = self.module.ty(member);
            end = offset + self.size(member).unwrap_or(0);
            (offset, member)
        });
        placed.collect()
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

impl Module {
    /// The size of the widest number or address in a type.
    pub(crate) fn scalar_alignment(&self, ty: Id) -> u32 {
        let (mut pending, mut seen, mut widest) = (vec![ty], FxHashSet::default(), 1);
        while let Some(id) = pending.pop() {
            let Some(def) = self.def(id).filter(|_| seen.insert(id)) else { continue };
            match def.op() {
                Op::TypeStruct => pending.extend(def.operands()),
                Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
                    pending.push(def.operand(0))
                }
                Op::TypePointer | Op::TypeUntypedPointerKHR => widest = 8,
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
