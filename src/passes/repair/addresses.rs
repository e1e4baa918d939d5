//! Follows the address of a variable, to tell whether the variable can move.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::module::{Id, Inst, Module};

/// What happens to an address, and to all that derives from it.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) is_written: bool,
    /// The address may be used after the code that got it has ended or started over.
    pub(super) escapes: bool,
}

/// The instructions that use each pointer.
pub(super) struct Addresses<'m> {
    module: &'m Module,
    users: FxHashMap<Id, Vec<Inst<'m>>>,
}

impl<'m> Addresses<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let mut users = FxHashMap::<Id, Vec<Inst>>::default();
        for inst in module.insts().filter(|&it| it.annotated().is_none() && !module.is_debug(it)) {
            module.for_each_use(inst, |id| {
                if module.type_of(id).is_some_and(|ty| ty.is_pointer()) {
                    users.entry(id).or_default().push(inst);
                }
            });
        }
        Self { module, users }
    }

    pub(super) fn users(&self, pointer: Id) -> &[Inst<'m>] {
        self.users.get(&pointer).map_or(&[], Vec::as_slice)
    }

    pub(super) fn usage(&self, variable: Id) -> Usage {
        use Op::*;
        let (mut usage, mut seen, mut pending) =
            (Usage::default(), FxHashSet::default(), vec![variable]);
        while let Some(pointer) = pending.pop() {
            for &user in self.users(pointer).iter().filter(|user| seen.insert((pointer, user.at))) {
                match user.op() {
                    Load | LifetimeStart | LifetimeStop | EntryPoint => {}
                    Store if user.stored_value() != pointer => usage.is_written = true,
                    CopyMemory | CopyMemorySized => usage.is_written |= user.pointer() == pointer,
                    _ if user.is_access_chain() => pending.push(user.id()),
                    PtrCastToGeneric | GenericCastToPtr | CopyObject | Select | Bitcast
                        if self.module.ty(user.type_id()).is_pointer() =>
                    {
                        pending.push(user.id());
                    }
                    FunctionCall if let Some(parameters) = self.parameters_for(user, pointer) => {
                        pending.extend(parameters);
                    }
                    // Built-ins and intrinsics may write through a pointer, but do not keep it.
                    ExtInst if !self.module.ty(user.type_id()).is_pointer() => {
                        usage.is_written = true
                    }
                    _ => usage = Usage { is_written: true, escapes: true },
                }
            }
        }
        usage
    }

    /// The parameters that get `pointer`, if the callee has a body to follow them into.
    fn parameters_for(&self, call: Inst, pointer: Id) -> Option<Vec<Id>> {
        let callee = self.module.function(call.callee()).filter(|callee| callee.has_body())?;
        let passed = callee.parameters().zip(call.arguments()).filter(|&(_, &arg)| arg == pointer);
        Some(passed.map(|(parameter, _)| parameter.id()).collect())
    }
}
