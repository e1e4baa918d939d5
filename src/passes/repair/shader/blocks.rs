//! Marks a buffer's struct as the module's version wants it.
//!
//! Up to SPIR-V 1.3 a storage buffer may be a `BufferBlock` in the Uniform storage class. From 1.4
//! on it is a `Block` in the StorageBuffer class. The descriptor is the same for both.
//!
//! ```text
//! before                            after
//! OpDecorate %s BufferBlock         OpDecorate %s Block
//! %b = OpVariable %ptr Uniform      %b = OpVariable %ptr2 StorageBuffer
//! ```

use rustc_hash::FxHashSet;
use spirv::StorageClass::{PushConstant, StorageBuffer, Uniform};
use spirv::{Decoration, Op};

use super::pointers::{self, Retyped};
use crate::builder::Builder;
use crate::module::{Inst, Module, Section, Version, encode};
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "blocks",
    defect: "a storage buffer or push constants lack Block, or BufferBlock is used in SPIR-V 1.4 or later",
    cure: "the struct becomes a Block, and a buffer's variable moves to the StorageBuffer class",
    basis: "SPIR-V: BufferBlock is missing after version 1.3. Vulkan 06675: these two storage classes hold Blocks.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.target.is_shader() {
        return;
    }
    let is_vulkan = cx.is_for_vulkan();
    let is_faulty = |&(variable, block): &(Inst, Inst)| {
        let has = |decoration| module.decoration(block.id(), decoration).is_some();
        match variable.class() {
            Some(Uniform) => module.version() >= Version::new(1, 4) && has(Decoration::BufferBlock),
            _ => is_vulkan && !has(Decoration::Block) && !module.has(Op::GroupDecorate),
        }
    };
    let faulty = Vec::from_iter(buffers(module).filter(is_faulty));
    if faulty.is_empty() {
        return;
    }
    let b = Builder::new(module, cx.target);
    let (mut retyped, mut marked) = (Retyped::default(), FxHashSet::default());
    for &(variable, block) in &faulty {
        let old = module.decoration(block.id(), Decoration::BufferBlock);
        if marked.insert(block.id()) {
            old.into_iter().for_each(|it| b.remove(it));
            let decoration = encode(Op::Decorate, &[block.id(), Decoration::Block as u32]);
            b.append(Section::Annotations, &decoration);
        }
        let defect =
            if old.is_some() { "BufferBlock is not allowed here" } else { "a buffer lacks Block" };
        cx.repaired(variable, defect);
    }
    // Each Uniform variable of such a struct was a storage buffer.
    for (variable, block) in buffers(module).filter(|it| it.0.class() == Some(Uniform)) {
        if let Some(old) = module.def(variable.type_id()).filter(|_| marked.contains(&block.id()))
            && module.decoration(block.id(), Decoration::BufferBlock).is_some()
        {
            let class = StorageBuffer as u32;
            let pointer = b.declare_after(old, Op::TypePointer, &[class, old.pointee()]);
            b.replace(variable, &encode(Op::Variable, &[pointer, variable.id(), class]));
            retyped.insert(variable.id(), (class, old.pointee()));
        }
    }
    let chains = pointers::infer(module, &mut retyped);
    pointers::retype(&b, &retyped, &chains);
    cx.rewritten = Some(b.finish());
}

/// Each variable of a buffer or of push constants, with its struct.
fn buffers(module: &Module) -> impl Iterator<Item = (Inst<'_>, Inst<'_>)> {
    let variables = module.find(Op::Variable);
    let buffers =
        variables.filter(|it| matches!(it.class(), Some(Uniform | StorageBuffer | PushConstant)));
    buffers.filter_map(|variable| {
        let (block, _) = module.without_arrays(module.def(variable.type_id())?.pointee());
        Some((variable, block.filter(|it| it.is(Op::TypeStruct))?))
    })
}
