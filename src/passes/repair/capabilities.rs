//! Declares the capabilities and extensions that a module uses without declaring them.
//!
//! The grammar lists what each opcode, enumerant and type requires. If the module declares none of
//! the alternatives, the first that the target allows is added, with its extension.
//!
//! ```text
//! before                    after
//! %half = OpTypeFloat 16    OpCapability Float16
//!                           %half = OpTypeFloat 16
//! ```

use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::{Capability, Op};

use super::{Context, Repair, first_uses};
use crate::module::grammar::abort;
use crate::module::{Inst, Section, encode, string_words};
use crate::target::implied;
use crate::target::needs::{Need, is_in_core, is_wide_atomic};

pub(crate) const REPAIR: Repair = Repair {
    name: "capabilities",
    defect: "a capability or an extension is used but not declared",
    cure: "it is declared",
    basis: "SPIR-V: a module declares each capability and extension that it uses.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let mut declared = Declared {
        capabilities: FxHashSet::default(),
        extensions: module.extensions().collect(),
        cx,
    };
    for inst in module.find(Op::Capability).filter(|it| it.capability() != abort::CAPABILITY) {
        // An unknown capability may imply any other, so none is known to be missing.
        let Some(capability) = Capability::from_u32(inst.capability()) else { return };
        declared.capabilities.extend(implied(capability));
    }

    for (inst, operand) in module.enumerants() {
        declared.satisfy(inst, Need::of_enumerant(operand));
    }
    for inst in first_uses::of_opcodes(module, |op| !Need::of_opcode(op).is_nothing()) {
        declared.satisfy(inst, Need::of_opcode(inst.op()));
    }
    for inst in module.find_any([Op::TypeInt, Op::TypeFloat, Op::TypeVector]) {
        declared.satisfy(inst, Need::of_type(module, inst));
    }
    let atomics = module.ops().filter(|op| (Op::AtomicLoad..=Op::AtomicXor).contains(op));
    if let Some(inst) =
        atomics.flat_map(|op| module.find(op)).find(|&it| is_wide_atomic(module, it))
    {
        declared.need(inst, &[Capability::Int64Atomics]);
    }
    if declared.capabilities.contains(&Capability::VulkanMemoryModel)
        && let Some(inst) = first_uses::of_device_scope(module)
    {
        declared.need(inst, &[Capability::VulkanMemoryModelDeviceScope]);
    }
    for import in module.find(Op::ExtInstImport) {
        declared.satisfy(import, Need::of_import(module, import));
    }
}

struct Declared<'p, 'm> {
    cx: &'p mut Context<'m>,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<String>,
}

impl<'m> Declared<'_, 'm> {
    /// If a capability has its own extension, declaring the capability declares that too.
    fn satisfy(&mut self, inst: Inst<'m>, need: Need) {
        let has_extension =
            |&it: &Capability| !Need::of_enumerant(&Operand::Capability(it)).is_nothing();
        self.need(inst, &need.capabilities);
        if !need.capabilities.iter().any(has_extension) {
            self.need_extension(inst, &need.extensions);
        }
    }

    /// Declares one of `capabilities`, unless the module already has one.
    fn need(&mut self, inst: Inst<'m>, capabilities: &[Capability]) {
        if capabilities.iter().any(|capability| self.capabilities.contains(capability)) {
            return;
        }
        // Turning a kernel into a shader, or the reverse, would not make it valid.
        if let Some(&capability) = capabilities.iter().find(|&&it| self.cx.target.allows(it)) {
            self.capabilities.extend(implied(capability));
            self.cx
                .edits
                .append(Section::Capabilities, &encode(Op::Capability, &[capability as u32]));
            self.cx.repaired(inst, format!("the capability {capability:?} is missing"));
            self.satisfy(inst, Need::of_enumerant(&Operand::Capability(capability)));
        }
    }

    fn need_extension(&mut self, inst: Inst<'m>, any_of: &[&str]) {
        let version = self.cx.module.version();
        if let Some(&name) = any_of.first()
            && !any_of
                .iter()
                .any(|&name| self.extensions.contains(name) || is_in_core(name, version))
        {
            self.extensions.insert(name.into());
            self.cx.edits.append(Section::Extensions, &encode(Op::Extension, &string_words(name)));
            self.cx.repaired(inst, format!("the extension {name} is missing"));
        }
    }
}
