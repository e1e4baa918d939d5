//! What a module holds, for people and for scripts. No validator is started.

mod entry_points;
mod notes;
mod reflector;
mod resources;
mod spelling;

use std::collections::BTreeMap;

use serde::Serialize;
use spirv::{Capability, Decoration, Op};

pub(crate) use entry_points::{Kernel, Varying};
use reflector::Reflector;
pub(crate) use resources::{Binding, PushConstants, Resources, SpecConstant};

use crate::diagnostic::{Log, Result, summarize};
use crate::marker;
use crate::module::{Id, IdSet, Module};
use crate::options::Options;
use crate::target::{OPENCL_RUNTIME, Target};
use crate::{fix, passes};

#[derive(Serialize)]
pub(crate) struct Description {
    pub(crate) size: usize,
    pub(crate) version: String,
    pub(crate) producer: String,
    pub(crate) kernels: Vec<Kernel>,
    #[serde(flatten)]
    pub(crate) resources: Resources,
    pub(crate) capabilities: Vec<String>,
    pub(crate) extensions: Vec<String>,
    pub(crate) imports: Vec<Import>,
    /// The name that each marker calls.
    pub(crate) markers: Vec<String>,
    pub(crate) copy_memory_sized: usize,
    /// What `fix` would do with its default options, and what it would refuse.
    #[serde(skip)]
    pub(crate) forecast: Log,
}

impl Description {
    /// What `fix` would do, in a few words.
    pub(crate) fn outlook(&self) -> String {
        let forecast = &self.forecast;
        if forecast.has_errors() { "would fail".into() } else { summarize(&forecast.rewrites) }
    }
}

#[derive(Serialize)]
pub(crate) struct Import {
    pub(crate) name: String,
    /// For a variable: whether the code uses it.
    pub(crate) called: bool,
    pub(crate) supplier: Option<&'static str>,
}

pub(crate) fn inspect(mut module: Module) -> Result<Description> {
    let (description, options) = (describe(&module)?, Options::default());
    let target = fix::target(&module, &options);
    Ok(Description {
        forecast: passes::run_on_module(&mut module, &options, target)?,
        ..description
    })
}

fn describe(module: &Module) -> Result<Description> {
    let capability =
        |number| Capability::from_u32(number).map_or(number.to_string(), |it| format!("{it:?}"));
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
            .map(|inst| capability(inst.capability()))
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
    let mut used =
        IdSet::of(module.bound(), module.find(Op::FunctionCall).map(|call| call.callee()));
    let variables =
        IdSet::of(module.bound(), imports.values().copied().filter(|&id| is_variable(id)));
    for inst in
        module.mentions(&variables).filter(|it| it.annotated().is_none() && !it.is(Op::EntryPoint))
    {
        module.for_each_use(inst, |id| {
            used.insert(id);
        });
    }
    let built_ins =
        IdSet::of(module.bound(), module.decorations(Decoration::BuiltIn).map(|it| it.target()));
    let target = Target::of_module(module);
    let described = imports.into_iter().map(|(name, id)| {
        let supplier = built_ins.contains(id).then_some(OPENCL_RUNTIME).or(target.supplier(&name));
        Import { called: used.contains(id), supplier, name }
    });
    described.collect()
}
