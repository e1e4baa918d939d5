//! Variables at module scope, and the entry points that must list them.

use std::collections::BTreeSet;

use spirv::{BuiltIn, Capability, Decoration, LinkageType, Op, OpenclStd100Op, StorageClass};

use super::{Builder, Value};
use crate::module::{Reachability, Type, Version, string_words};

impl Builder<'_> {
    /// Notes that the current function uses a variable at module scope.
    pub(crate) fn use_variable(&self, variable: Value) -> Value {
        let is_listed = self.module.version() >= Version::new(1, 4)
            || [StorageClass::Input, StorageClass::Output]
                .iter()
                .any(|&it| variable.ty.points_into(it));
        if is_listed {
            self.variable_uses.borrow_mut().push((self.cursor.borrow().function, variable.id));
        }
        variable
    }

    /// Adds each variable that new code uses to the entry points that reach that code.
    pub(super) fn extend_interfaces(&self) {
        let uses = self.variable_uses.take();
        if uses.is_empty() {
            return;
        }
        let reach = Reachability::of_new_uses(self.module, uses);
        for entry in self.module.entry_points() {
            let mut added = BTreeSet::from_iter(reach.goals_from(entry.function()));
            for listed in entry.interface() {
                added.remove(listed);
            }
            if !added.is_empty() {
                let interface = Vec::from_iter(entry.interface().iter().copied().chain(added));
                self.replace(entry.0, &entry.with_interface(&interface));
            }
        }
    }

    fn declare_variable(&self, class: StorageClass, ty: Type, initializer: Option<Value>) -> Value {
        let pointer = self.pointer_type(class as u32, ty);
        let operands = [pointer.id, class as u32].into_iter().chain(initializer.map(|it| it.id));
        let variable =
            Value { id: self.declare_anew(Op::Variable, &Vec::from_iter(operands)), ty: pointer };
        self.decorate(variable, Decoration::Constant, &[]);
        variable
    }

    /// The module's variable for a built-in.
    pub(crate) fn built_in(&self, which: BuiltIn) -> Option<Value> {
        let mut decorations = self.module.decorations(Decoration::BuiltIn);
        self.value(decorations.find(|it| it.decoration_value() == which as u32)?.target())
    }

    /// A new variable for a built-in of a kernel, as producers declare it.
    pub(crate) fn declare_built_in(&self, which: BuiltIn, ty: Type) -> Value {
        let variable = self.declare_variable(StorageClass::Input, ty, None);
        self.decorate(variable, Decoration::BuiltIn, &[which as u32]);
        if self.module.has_capability(Capability::Linkage) {
            let mut linkage = string_words(&format!("__spirv_BuiltIn{which:?}"));
            linkage.push(LinkageType::Import as u32);
            self.decorate(variable, Decoration::LinkageAttributes, &linkage);
        }
        variable
    }

    /// Calls OpenCL's `printf`.
    pub(crate) fn printf(&self, format: &str, args: &[Value]) {
        let byte = self.int_type(8);
        let bytes =
            Vec::from_iter(format.bytes().chain([0]).map(|it| self.int(byte, it.into()).id));
        let ty = self.ty(self.intern(Op::TypeArray, &[byte.id, self.word(bytes.len() as u32).id]));
        let text = self.intern(Op::ConstantComposite, &[&[ty.id], &bytes[..]].concat());
        let variable =
            self.declare_variable(StorageClass::UniformConstant, ty, Some(Value { id: text, ty }));
        let start = self.byte_pointer(self.use_variable(variable));
        self.opencl(OpenclStd100Op::printf, self.int_type(32), &[&[start], args].concat());
    }
}
