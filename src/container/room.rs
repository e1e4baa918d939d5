//! Makes a module smaller by removing what has no meaning, so that it fits its place in a file.

use spirv::{Decoration, Op};

use crate::diagnostic::Result;
use crate::module::{Edits, Inst, Module, Section};

/// From the least loss to the most. None changes what the module computes, or how a host calls it.
const STEPS: [fn(&Module) -> Edits; 5] = [
    |module| removing(module, |inst| is_padding(inst) || inst.is(Op::ModuleProcessed)),
    |module| module.without_dead(&module.live(module.offered())),
    // A symbol's name is in its linkage too.
    |module| {
        without_names(module, |def| {
            module.decoration(def.id(), Decoration::LinkageAttributes).is_some()
        })
    },
    |module| {
        let code = module.section_end(Section::Globals);
        without_names(module, |def| {
            def.at >= code && !matches!(def.op(), Op::Function | Op::FunctionParameter)
        })
    },
    // A shader's blocks may be looked up by their names.
    |module| {
        without_names(module, |def| def.is(Op::TypeStruct) && module.has_opencl_memory_model())
    },
];

/// Takes as many steps as it needs to get down to `size` bytes. The result may still be larger.
pub(super) fn shrunk(mut bytes: Vec<u8>, size: usize) -> Result<Vec<u8>> {
    for step in STEPS {
        if bytes.len() > size {
            let mut module = Module::from_bytes(&bytes)?;
            module.apply(step(&module))?;
            bytes = module.to_bytes();
        }
    }
    Ok(bytes)
}

/// What an earlier `fix` filled the place with.
fn is_padding(inst: Inst) -> bool {
    inst.is(Op::SourceExtension) && inst.string(1).trim().is_empty()
}

/// Removes the name of each id whose definition is picked.
fn without_names(module: &Module, is_picked: impl Fn(Inst) -> bool) -> Edits {
    removing(module, |inst| inst.is(Op::Name) && module.def(inst.target()).is_some_and(&is_picked))
}

fn removing(module: &Module, is_removed: impl Fn(Inst) -> bool) -> Edits {
    let mut edits = Edits::new(module);
    module.insts().filter(|&inst| is_removed(inst)).for_each(|inst| edits.remove(inst));
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_loses_no_more_than_it_must() {
        let old = include_bytes!("../../spirv-fixtures/containers/good.spv");
        let padded = crate::container::padding::padded(old, old.len() + 64).unwrap().unwrap();
        assert_eq!(shrunk(padded.clone(), padded.len()).unwrap(), padded);
        assert!(shrunk(padded, old.len() + 8).unwrap()[20..] == old[20..]);
        let least = Module::from_bytes(&shrunk(old.to_vec(), 0).unwrap()).ok().unwrap();
        assert!(least.size_as_read() < old.len() && least.has(Op::EntryPoint));
    }
}
