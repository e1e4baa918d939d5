//! The sizes, alignments and member offsets of types.
//!
//! Three sources are consulted, in this order:
//!
//! 1. The decorations `Offset` and `ArrayStride`.
//! 2. A [`StatedLayout`], since a length that came from LLVM IR counts bytes in LLVM's data layout.
//! 3. The default [`Rules`] for the kind of module.
//!
//! Types are declared after their parts, so one walk over the declarations measures them all.

mod explicit;
mod stated;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use crate::module::{Id, Inst, Kind, Module, Type};
pub(crate) use stated::StatedLayout;

/// The most parts that a type is flattened into, which bounds the work however it is nested.
const MAX_PARTS: usize = 4096;

/// A scalar inside a composite type.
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
    /// `None` if the length is only known at run time.
    pub(crate) length: Option<u64>,
}

/// How a type is laid out where neither a decoration nor a marker says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    /// OpenCL C's: a vector is aligned to its size, three lanes take the room of four, a `CPacked`
    /// struct has no padding, and a pointer is as wide as the addressing model says.
    OpenCl,
    /// A shader from LLVM's backend. Its data layout is unknown, and may pack a struct or align a
    /// whole vector, so a type has a layout only as far as neither would change it.
    UnknownLlvm,
    /// Any other shader: each scalar is aligned to its own size.
    Scalar,
}

impl Rules {
    fn of(module: &Module) -> Self {
        const LLVM_BACKEND: u16 = 43;
        match module.generator().0 {
            _ if module.has_opencl_memory_model() => Self::OpenCl,
            LLVM_BACKEND => Self::UnknownLlvm,
            _ => Self::Scalar,
        }
    }
}

#[derive(Clone, Copy)]
struct Alignment {
    /// The size of the widest scalar in the type.
    scalar: u32,
    /// The same, but a vector counts as a whole, with three lanes as four.
    vector: u32,
}

impl Alignment {
    const fn uniform(bytes: u32) -> Self {
        Self { scalar: bytes, vector: bytes }
    }

    fn max(self, other: Self) -> Self {
        Self { scalar: self.scalar.max(other.scalar), vector: self.vector.max(other.vector) }
    }
}

/// The size of a pointer in memory. A shader can only store pointers to physical storage buffers,
/// which have 64 bits.
fn pointer_size(module: &Module) -> u32 {
    module.address_bits().unwrap_or(64) / 8
}

pub(crate) struct Layout<'m> {
    module: &'m Module,
    rules: Rules,
    alignments: FxHashMap<Id, Alignment>,
    /// By struct and member.
    offsets: FxHashMap<(Id, u32), u64>,
    sizes: FxHashMap<Id, u64>,
    /// The types that may have more tail padding than `sizes` says.
    uncertain: FxHashSet<Id>,
    explicit_sizes: OnceCell<FxHashMap<Id, u64>>,
}

impl<'m> Layout<'m> {
    pub(crate) fn of(module: &'m Module, stated: &[StatedLayout]) -> Self {
        use Op::*;
        let mut layout = Self {
            module,
            rules: Rules::of(module),
            alignments: FxHashMap::default(),
            offsets: FxHashMap::default(),
            sizes: FxHashMap::default(),
            uncertain: FxHashSet::default(),
            explicit_sizes: OnceCell::new(),
        };
        // Pointers come first, since a struct may hold one that is only declared later.
        let (bytes, is_physical) = (pointer_size(module), module.address_bits().is_some());
        for pointer in module.find_any([TypePointer, TypeUntypedPointerKHR]) {
            layout.alignments.insert(pointer.id(), Alignment::uniform(bytes));
            layout.sizes.extend(is_physical.then_some((pointer.id(), bytes.into())));
        }
        let mut stated = stated::Matcher::new(stated);
        let ops =
            [TypeInt, TypeFloat, TypeVector, TypeMatrix, TypeArray, TypeRuntimeArray, TypeStruct];
        for def in module.find_any(ops) {
            let ty = module.ty(def.id());
            layout.align(def);
            layout.read_offsets(ty);
            match stated.find(module, ty) {
                Some(stated) => layout.adopt(ty, stated),
                None => layout.infer(ty),
            }
        }
        layout
    }

    /// The size of a type, with its tail padding. `None` unless the size is fixed, and the type holds
    /// only numbers and a kernel's pointers.
    pub(crate) fn size(&self, ty: Type) -> Option<u64> {
        self.sizes.get(&ty.id).copied()
    }

    /// The bytes that a host must supply for a shader's block. `None` unless decorations place all
    /// of it. Tail padding and a runtime array count as nothing, and a specialization constant has
    /// its default value.
    pub(crate) fn explicit_size(&self, ty: Id) -> Option<u64> {
        self.explicit_sizes.get_or_init(|| explicit::sizes(self.module)).get(&ty).copied()
    }

    /// The size of the widest scalar in a type.
    pub(crate) fn scalar_alignment(&self, ty: Type) -> u32 {
        self.alignments_of(ty.id).scalar
    }

    /// The alignment of a type under the default rules.
    fn alignment(&self, ty: Type) -> u64 {
        let Alignment { scalar, vector } = self.alignments_of(ty.id);
        u64::from(if self.rules == Rules::OpenCl { vector } else { scalar })
    }

    fn alignments_of(&self, ty: Id) -> Alignment {
        self.alignments.get(&ty).copied().unwrap_or(Alignment::uniform(1))
    }

    fn is_packed(&self, ty: Id) -> bool {
        self.rules == Rules::OpenCl && self.module.decoration(ty, Decoration::CPacked).is_some()
    }

    fn align(&mut self, def: Inst) {
        let alignment = match def.op() {
            Op::TypeInt | Op::TypeFloat => {
                Alignment::uniform((def.width() / 8).clamp(1, 8).next_power_of_two())
            }
            Op::TypeVector => {
                let scalar = self.alignments_of(def.element_type()).scalar;
                let lanes = self.module.ty(def.id()).lanes;
                Alignment { scalar, vector: scalar * lanes.next_power_of_two() }
            }
            Op::TypeStruct if self.is_packed(def.id()) => Alignment::uniform(1),
            Op::TypeStruct => {
                let members = def.operands().iter().map(|&it| self.alignments_of(it));
                members.fold(Alignment::uniform(1), Alignment::max)
            }
            _ => self.alignments_of(def.operand(0)),
        };
        self.alignments.insert(def.id(), alignment);
    }

    fn read_offsets(&mut self, ty: Type) {
        for (index, _) in self.member_types(ty) {
            if let Some(offset) = self.module.member_decoration(ty.id, index, Decoration::Offset) {
                self.offsets.insert((ty.id, index), offset.decoration_value().into());
            }
        }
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

    /// Applies a stated layout.
    fn adopt(&mut self, ty: Type, stated: &StatedLayout) {
        for (index, &offset) in (0..).zip(&stated.offsets) {
            self.offsets.entry((ty.id, index)).or_insert(offset);
        }
        self.sizes.extend(self.extent(ty).map(|extent| (ty.id, extent.max(stated.size))));
    }

    /// Applies the default rules.
    fn infer(&mut self, ty: Type) {
        let is_packed = ty.kind == Kind::Struct && self.is_packed(ty.id);
        let mut end = Some(0u64);
        for (index, member) in self.member_types(ty) {
            let alignment = if is_packed { 1 } else { self.alignment(member) };
            let natural = end.filter(|&end| self.has_known_padding(end, member));
            let natural = natural.map(|end| end.next_multiple_of(alignment));
            let offset = self.offsets.get(&(ty.id, index)).copied().or(natural);
            self.offsets.extend(offset.map(|offset| ((ty.id, index), offset)));
            end = offset.zip(self.padded_size(member)).map(|(offset, size)| offset + size);
        }
        let Some(extent) = self.extent(ty) else { return };
        let has_tail_padding = match self.rules {
            Rules::OpenCl => ty.kind == Kind::Struct || ty.lanes > 1,
            Rules::Scalar => ty.kind == Kind::Struct,
            Rules::UnknownLlvm => false,
        };
        let alignment = if has_tail_padding { self.alignment(ty) } else { 1 };
        self.sizes.insert(ty.id, extent.next_multiple_of(alignment));
        if ty.kind != Kind::Array && (end.is_none() || !self.has_known_padding(extent, ty)) {
            self.uncertain.insert(ty.id);
        }
    }

    /// Whether the rules tell how much padding aligns `offset` for `ty`. LLVM's data layouts agree
    /// only where none of them needs any.
    fn has_known_padding(&self, offset: u64, ty: Type) -> bool {
        self.rules != Rules::UnknownLlvm
            || offset.is_multiple_of(self.alignments_of(ty.id).vector.into())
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
    pub(crate) fn available_size(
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
        let stride = match self.module.decoration(ty.id, Decoration::ArrayStride) {
            Some(stride) => stride.decoration_value().into(),
            None => self.padded_size(element)?,
        };
        (stride > 0).then_some(Sequence { element, stride, length })
    }

    /// The offset and the type of each member of a struct, as far as the offsets are known.
    pub(crate) fn members(&self, ty: Type) -> Vec<(u64, Type)> {
        let placed = |(index, member)| Some((*self.offsets.get(&(ty.id, index))?, member));
        self.member_types(ty).map_while(placed).collect()
    }

    /// Flattens a type into its scalars. `None` if it holds anything but numbers, or too many.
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
                None if leaf.ty.is_pointer() => return None,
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

#[cfg(test)]
mod tests {
    use spirv::{AddressingModel, MemoryModel, StorageClass};

    use super::*;
    use crate::module::analysis::tests::module_of;

    /// The size and the member offsets of `{char, float3}`, of the same struct packed, and of
    /// `{char, pointer, packed}`.
    fn measure(addressing: AddressingModel, memory: MemoryModel) -> [(Option<u64>, Vec<u64>); 3] {
        let module = module_of(&[
            (Op::MemoryModel, &[addressing as u32, memory as u32]),
            (Op::Decorate, &[6, Decoration::CPacked as u32]),
            (Op::TypeInt, &[1, 8, 0]),
            (Op::TypeFloat, &[2, 32]),
            (Op::TypeVector, &[3, 2, 3]),
            (Op::TypePointer, &[4, StorageClass::CrossWorkgroup as u32, 1]),
            (Op::TypeStruct, &[5, 1, 3]),
            (Op::TypeStruct, &[6, 1, 3]),
            (Op::TypeStruct, &[7, 1, 4, 6]),
        ]);
        let layout = Layout::of(&module, &[]);
        [5, 6, 7]
            .map(|id| module.ty(id))
            .map(|ty| (layout.size(ty), layout.members(ty).into_iter().map(|it| it.0).collect()))
    }

    #[test]
    fn a_kernel_has_the_layout_of_opencl_c() {
        let [plain, packed, nested] = measure(AddressingModel::Physical64, MemoryModel::OpenCL);
        assert_eq!(plain, (Some(32), vec![0, 16]));
        assert_eq!(packed, (Some(17), vec![0, 1]));
        assert_eq!(nested, (Some(40), vec![0, 8, 16]));
        let [.., nested] = measure(AddressingModel::Physical32, MemoryModel::OpenCL);
        assert_eq!(nested, (Some(28), vec![0, 4, 8]));
    }

    #[test]
    fn a_shader_has_the_scalar_layout() {
        let [plain, _, nested] = measure(AddressingModel::Logical, MemoryModel::GLSL450);
        assert_eq!(plain, (Some(16), vec![0, 4]));
        assert_eq!(nested.0, None);
    }
}
