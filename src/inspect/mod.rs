//! Describes the contents of a module, for people and for scripts. This does not validate it.

pub(crate) mod disassemble;
mod entry_points;
mod reflector;
mod resources;
mod spelling;

use std::collections::BTreeMap;

use serde::Serialize;
use spirv::{Decoration, Op};

pub use entry_points::Kernel;
pub(crate) use entry_points::Varying;
use reflector::Reflector;
use resources::Resources;
pub(crate) use resources::{Binding, PushConstants, SpecConstant};

use crate::diagnostic::{Log, Result};
use crate::marker;
use crate::module::grammar::{OperandKind, name_of};
use crate::module::{Id, IdSet, Module};
use crate::options::Options;
use crate::passes;
use crate::target::{OPENCL_RUNTIME, Profile, Target};

/// What a module holds. [`json::of_inspect`](crate::report::json::of_inspect) adds its interface: arguments,
/// bindings, constants, inputs and outputs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The module's size in bytes.
    pub size: usize,
    /// The SPIR-V version, such as `1.4`.
    pub version: String,
    /// The tool that wrote the module.
    pub producer: String,
    /// The entry points.
    pub kernels: Vec<Kernel>,
    #[serde(flatten)]
    pub(crate) resources: Resources,
    /// The capabilities that it declares.
    pub capabilities: Vec<String>,
    /// The extensions that it declares.
    pub extensions: Vec<String>,
    /// The functions and variables that it imports.
    pub imports: Vec<Import>,
    /// The name that each marker calls.
    pub markers: Vec<String>,
    pub(crate) copy_memory_sized: usize,
    /// What `fix` would do with its default options, and what it would refuse.
    #[serde(skip)]
    pub(crate) forecast: Log,
}

/// A function or a variable that a module does not define.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Import {
    /// Its linkage name.
    pub name: String,
    /// Whether the code calls or uses it.
    pub called: bool,
    /// The runtime that is known to supply it.
    pub supplier: Option<&'static str>,
}

pub(crate) fn inspect(mut module: Module) -> Result<Description> {
    let (description, options) = (describe(&module)?, Options::default());
    let target = &Target::new(&module, &options.profile);
    Ok(Description { forecast: passes::run(&mut module, &options, target)?, ..description })
}

fn describe(module: &Module) -> Result<Description> {
    let reflector = Reflector::new(module);
    Ok(Description {
        size: module.size_as_read(),
        forecast: Log::default(),
        version: module.version().to_string(),
        producer: module.producer(),
        kernels: reflector.kernels(),
        resources: reflector.resources(),
        capabilities: module
            .find(Op::Capability)
            .map(|inst| name_of(OperandKind::Capability, inst.capability()))
            .collect(),
        extensions: module.extensions().collect(),
        imports: list_imports(module),
        markers: marker::find(module, |_| false)?.iter().map(|it| it.callee.name.clone()).collect(),
        copy_memory_sized: module.count(Op::CopyMemorySized),
    })
}

fn list_imports(module: &Module) -> Vec<Import> {
    let is_variable = |id| module.def(id).is_some_and(|def| !def.is(Op::Function));
    let linkages = module.linkages().filter(|it| it.is_import());
    let imports: BTreeMap<String, Id> = linkages.map(|it| (it.name(), it.target())).collect();
    let variables = imports.values().copied().filter(|&id| is_variable(id));
    let mut unused = IdSet::of(module.bound(), variables);
    for inst in module.insts() {
        if unused.is_empty() {
            break;
        }
        if unused.contains_any(inst.from(1))
            && inst.annotated().is_none()
            && !inst.is(Op::EntryPoint)
        {
            module.for_each_use(inst, |id| {
                unused.remove(id);
            });
        }
    }
    let is_used = |id| if is_variable(id) { !unused.contains(id) } else { module.is_called(id) };
    let target = Target::new(module, &Profile::default());
    let described = imports.into_iter().map(|(name, id)| {
        let built_in = module.decoration(id, Decoration::BuiltIn);
        let supplier = built_in.map(|_| OPENCL_RUNTIME).or(target.supplier(&name));
        Import { called: is_used(id), supplier, name }
    });
    described.collect()
}
