//! Finds the array elements that a logical pointer reaches.

use spirv::{Op, StorageClass};

use super::region::Region;
use crate::builder::{Access, Builder, Value};
use crate::module::{Leaf, Type};

/// The elements of an array from some index on, or a single value.
pub(super) struct Elements {
    /// The variable or the parameter that it lies in.
    pub(super) root: Value,
    path: Vec<Value>,
    /// The index of the first element. A single value has none.
    pub(super) first: Option<Value>,
    pub(super) element: Type,
    pub(super) stride: u64,
    pub(super) leaves: Vec<Leaf>,
    access: Access,
}

/// Follows access chains back to their base. Returns the base and all indices.
fn unchain(b: &Builder, mut pointer: Value) -> Option<(Value, Vec<Value>)> {
    let mut path = Vec::new();
    while let Some(chain) = b.module.def(pointer.id)
        && matches!(chain.op(), Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
        && b.module.def(chain.operand(0))?.at < chain.at
    {
        let indices = chain.operands().iter().skip(1).map(|&id| b.value(id));
        path.splice(..0, indices.collect::<Option<Vec<_>>>()?);
        pointer = b.value(chain.operand(0))?;
    }
    Some((pointer, path))
}

impl Elements {
    /// Finds the elements that cover `length` bytes from the start of `region`, if known at this
    /// point.
    pub(super) fn of(b: &Builder, region: Region, length: Option<u64>) -> Result<Self, String> {
        let pointee = b.module.pointee(region.start.ty).ok_or("needs pointers that have a type")?;
        Self::find(b, region, length).ok_or_else(|| {
            let size = length.map_or("a run-time number of".into(), |it| it.to_string());
            format!(
                "cannot reach {size} bytes of numbers through a pointer to {}",
                b.module.spell(pointee.id)
            )
        })
    }

    fn find(b: &Builder, Region { start, access }: Region, length: Option<u64>) -> Option<Self> {
        let (layout, (root, mut path)) = (b.layout(), unchain(b, start)?);
        let mut types = vec![b.module.pointee(root.ty)?];
        let mut rooms = vec![layout.size(types[0])];
        for &index in &path {
            let (whole, index) = (*types.last()?, b.constant(index).map_or(0, |it| it as u32));
            let part = b.ty(b.module.member_at(whole.id, &[index])?);
            rooms.push(layout.available_size(whole, *rooms.last()?, index, part));
            types.push(part);
        }
        let holds =
            |size: Option<u64>| size.zip(length).is_some_and(|(size, length)| length <= size);
        let run = |path, first, element, stride| {
            Some(Self {
                root,
                path,
                first,
                element,
                stride,
                leaves: layout.leaves(element)?,
                access,
            })
        };
        let run_from = |path, first: Value, ty| {
            let it = layout.sequence(ty)?;
            let left = it.length.map(|all| {
                all.saturating_sub(b.constant(first).unwrap_or(0) as u64).saturating_mul(it.stride)
            });
            (left.is_none() || length.is_none() || holds(left)).then_some(())?;
            let word = b
                .constant(first)
                .map_or_else(|| b.zext(first, b.int_type(32)), |it| b.word(it as u32));
            run(path, Some(word), it.element, it.stride)
        };

        // Move outwards, since a pointer to a value's first member also addresses the whole value.
        while !holds(rooms[path.len()])
            && let [.., outer, inner] = types[..]
            && let Some((&index, outer_path)) = path.split_last()
        {
            let is_first = b.constant(index) == Some(0);
            // A copy may run past the end of a row of a multidimensional array.
            let is_row = types.len() > 2 && layout.sequence(types[types.len() - 3]).is_some();
            if (length.is_some() || !is_row)
                && let Some(run) = run_from(outer_path.to_vec(), index, outer)
            {
                return Some(run);
            }
            let is_open_ended = length.is_none() || layout.size(inner).is_none();
            match layout.sequence(outer) {
                None if is_open_ended => break,
                _ if !is_first || layout.members(outer).first().is_some_and(|it| it.0 > 0) => {
                    return None;
                }
                _ => (types.pop(), path.pop()),
            };
        }
        // Move inwards, to the array that covers the bytes.
        let (mut ty, mut room) = (*types.last()?, rooms[path.len()]);
        while let [(0, first), ..] = layout.members(ty)[..]
            && let inner = layout.available_size(ty, room, 0, first)
            && (b.module.def(ty.id)?.operands().len() == 1 || holds(inner))
            && b.module.def(first.id)?.at < b.module.def(ty.id)?.at
        {
            path.push(b.word(0));
            (ty, room) = (first, inner);
        }
        // A vector of three lanes may be larger than its lanes, because of padding.
        run_from(path.clone(), b.word(0), ty).or_else(|| {
            let fits = holds(room) || (length.is_none() && layout.sequence(ty).is_none());
            run(path, None, ty, room.filter(|&it| fits && it > 0)?)
        })
    }

    /// Whether only this shader's own variables can be in its storage class.
    pub(super) fn is_in_own_memory(&self) -> bool {
        use StorageClass::*;
        [Function, Private, Workgroup].into_iter().any(|class| self.root.ty.points_into(class))
    }

    fn place(&self, b: &Builder, element: Value, leaf: &Leaf) -> (Value, Access) {
        let index = self.first.map(|first| match (b.constant(first), b.constant(element)) {
            (Some(first), Some(element)) => b.word((first + element) as u32),
            _ => b.add(first, element),
        });
        let inside = leaf.path.iter().map(|&it| b.word(it));
        let path = Vec::from_iter(self.path.iter().copied().chain(index).chain(inside));
        (
            b.access_chain(self.root, &path, leaf.ty),
            Access { align: leaf.ty.bits() / 8, ..self.access },
        )
    }

    pub(super) fn load(&self, b: &Builder, element: Value, leaf: &Leaf) -> Value {
        let (pointer, access) = self.place(b, element, leaf);
        b.load(leaf.ty, pointer, access)
    }

    pub(super) fn store(&self, b: &Builder, element: Value, leaf: &Leaf, value: Value) {
        let (pointer, access) = self.place(b, element, leaf);
        b.store(pointer, value, access);
    }
}
