//! A capability or an extension that the module uses without declaring it.

use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::{Capability, Op};

use super::{Mending, Repair, features};
use crate::module::grammar::abort;
use crate::module::{Inst, Section, encode, string_words};
use crate::target::implied;
use crate::target::needs::{Need, is_in_core, is_wide_atomic};

pub(crate) const REPAIR: Repair = Repair {
    name: "capabilities",
    defect: "a capability or an extension is used but not declared",
    cure: "it is declared",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    let mut declared = Declared {
        capabilities: FxHashSet::default(),
        extensions: module.extensions().collect(),
        mending,
    };
    for inst in module.find(Op::Capability).filter(|it| it.capability() != abort::CAPABILITY) {
        // What an unknown capability implies is unknown too.
        let Some(capability) = Capability::from_u32(inst.capability()) else { return };
        declared.capabilities.extend(implied(capability));
    }

    for (inst, operand) in module.enumerants() {
        declared.meet(inst, Need::of_enumerant(operand));
    }
    for inst in features::first_uses(module, |op| !Need::of_opcode(op).is_nothing()) {
        declared.meet(inst, Need::of_opcode(inst.op()));
    }
    for inst in module.find_any([Op::TypeInt, Op::TypeFloat, Op::TypeVector]) {
        declared.meet(inst, Need::of_type(module, inst));
    }
    let atomics = module.ops().filter(|op| (Op::AtomicLoad..=Op::AtomicXor).contains(op));
    if let Some(inst) =
        atomics.flat_map(|op| module.find(op)).find(|&it| is_wide_atomic(module, it))
    {
        declared.need(inst, &[Capability::Int64Atomics]);
    }
    if declared.capabilities.contains(&Capability::VulkanMemoryModel)
        && let Some(inst) = features::first_use_of_device_scope(module)
    {
        declared.need(inst, &[Capability::VulkanMemoryModelDeviceScope]);
    }
    for import in module.find(Op::ExtInstImport) {
        declared.meet(import, Need::of_import(module, import));
    }
}

struct Declared<'p, 'm> {
    mending: &'p mut Mending<'m>,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<String>,
}

impl<'m> Declared<'_, 'm> {
    /// An extension that goes with a capability is declared for the sake of that.
    fn meet(&mut self, inst: Inst<'m>, need: Need) {
        let has_extension =
            |&it: &Capability| !Need::of_enumerant(&Operand::Capability(it)).is_nothing();
        self.need(inst, &need.capabilities);
        if !need.capabilities.iter().any(has_extension) {
            self.need_extension(inst, &need.extensions);
        }
    }

    /// Makes sure of one of `capabilities`.
    fn need(&mut self, inst: Inst<'m>, capabilities: &[Capability]) {
        if capabilities.iter().any(|capability| self.capabilities.contains(capability)) {
            return;
        }
        // Turning a kernel into a shader, or the reverse, would cure nothing.
        if let Some(&capability) = capabilities.iter().find(|&&it| self.mending.target.allows(it)) {
            self.capabilities.extend(implied(capability));
            self.mending
                .edits
                .append(Section::Capabilities, &encode(Op::Capability, &[capability as u32]));
            self.mending.mended(inst, format!("the capability {capability:?} is missing"));
            self.meet(inst, Need::of_enumerant(&Operand::Capability(capability)));
        }
    }

    fn need_extension(&mut self, inst: Inst<'m>, any_of: &[&str]) {
        let version = self.mending.module.version();
        if let Some(&name) = any_of.first()
            && !any_of
                .iter()
                .any(|&name| self.extensions.contains(name) || is_in_core(name, version))
        {
            self.extensions.insert(name.into());
            self.mending
                .edits
                .append(Section::Extensions, &encode(Op::Extension, &string_words(name)));
            self.mending.mended(inst, format!("the extension {name} is missing"));
        }
    }
}
