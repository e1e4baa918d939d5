//! The decorations and member names that describe an interface, by what they are about.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use crate::module::{Id, Inst, Module};

/// An id, or a member of the struct that it names.
type Subject = (Id, Option<u32>);

pub(super) struct Notes<'m> {
    decorations: FxHashMap<(Subject, u32), u32>,
    member_names: FxHashMap<(Id, u32), Inst<'m>>,
}

impl<'m> Notes<'m> {
    pub(super) fn of(module: &'m Module) -> Self {
        // A kernel has thousands of decorations, and no use for the others.
        let is_kernel = module.has_opencl_memory_model();
        let wanted = |it: &Inst| !is_kernel || it.decorates(Decoration::SpecId);
        let decorations = module.find_any([Op::Decorate, Op::MemberDecorate]).filter(wanted);
        let decorations = decorations.map(|it| {
            let member = it.is(Op::MemberDecorate).then(|| it.member());
            (((it.target(), member), it.decoration()), it.decoration_value())
        });
        let member_names = module.find(Op::MemberName).map(|it| ((it.target(), it.member()), it));
        Self { decorations: decorations.collect(), member_names: member_names.collect() }
    }

    /// The decoration's parameter, or 0 if it has none.
    pub(super) fn on(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&((id, None), decoration as u32)).copied()
    }

    pub(super) fn on_member(&self, id: Id, member: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&((id, Some(member)), decoration as u32)).copied()
    }

    pub(super) fn member_name(&self, id: Id, member: u32) -> Option<String> {
        self.member_names.get(&(id, member)).map(|inst| inst.string(3))
    }
}
