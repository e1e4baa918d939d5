//! Looks up decorations by their target.
//!
//! The index covers `OpDecorate` and `OpMemberDecorate`. Decoration groups are not expanded.

use spirv::{Decoration, Op};

use crate::module::{Id, Inst, Module};

/// The target, the member if one is decorated, and the decoration.
type Key = (Id, Option<u32>, u32);

/// The position of each decoration, sorted by key and then by position.
#[derive(Clone)]
pub(super) struct Index(Vec<(Key, u32)>);

impl Index {
    fn of(module: &Module) -> Self {
        let entries = module.find_any([Op::Decorate, Op::MemberDecorate]).map(|inst| {
            let member = inst.is(Op::MemberDecorate).then(|| inst.member());
            ((inst.target(), member, inst.decoration()), inst.at as u32)
        });
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        Self(entries)
    }
}

impl Module {
    /// A decoration of `id`. If it is repeated, this is the last.
    pub(crate) fn decoration(&self, id: Id, decoration: Decoration) -> Option<Inst<'_>> {
        let key = (id, None, decoration as u32);
        self.decorations_between(key, key).next_back()
    }

    /// A decoration of a struct's member. If it is repeated, this is the last.
    pub(crate) fn member_decoration(
        &self,
        id: Id,
        member: u32,
        decoration: Decoration,
    ) -> Option<Inst<'_>> {
        let key = (id, Some(member), decoration as u32);
        self.decorations_between(key, key).next_back()
    }

    /// Every `OpDecorate` of `id`, in module order.
    pub(crate) fn decorations_of(&self, id: Id) -> Vec<Inst<'_>> {
        let mut all = Vec::from_iter(self.decorations_between((id, None, 0), (id, None, u32::MAX)));
        all.sort_unstable_by_key(|inst| inst.at);
        all
    }

    /// Every `OpDecorate` and `OpMemberDecorate` of `id`.
    pub(crate) fn decorations_with_members(&self, id: Id) -> impl Iterator<Item = Inst<'_>> {
        self.decorations_between((id, None, 0), (id, Some(u32::MAX), u32::MAX))
    }

    fn decorations_between(
        &self,
        first: Key,
        last: Key,
    ) -> impl DoubleEndedIterator<Item = Inst<'_>> {
        let Index(entries) = self.analyses.decorations.get_or_init(|| Index::of(self));
        let start = entries.partition_point(|&(key, _)| key < first);
        let end = entries.partition_point(|&(key, _)| key <= last);
        entries[start..end].iter().map(|&(_, at)| self.inst(at as usize))
    }
}
