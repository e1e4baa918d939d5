//! What a module holds, for people and for scripts. No validator is started.

use std::collections::BTreeMap;

use serde::Serialize;
use spirv::{Capability, Decoration, FunctionParameterAttribute, Op, StorageClass};

use crate::diagnostic::{Log, Result, demangle};
use crate::marker::{self};
use crate::module::{Id, IdSet, Kind, Module, Symbols};
use crate::options::Options;
use crate::target::{OPENCL_RUNTIME, Target};
use crate::{fix, passes};

#[derive(Serialize)]
pub(crate) struct Description {
    pub(crate) size: usize,
    pub(crate) version: String,
    pub(crate) producer: String,
    pub(crate) kernels: Vec<Kernel>,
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

#[derive(Serialize)]
pub(crate) struct Kernel {
    pub(crate) name: String,
    pub(crate) demangled: String,
    pub(crate) arguments: Vec<Argument>,
}

#[derive(Serialize)]
pub(crate) struct Argument {
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
}

#[derive(Serialize)]
pub(crate) struct Import {
    pub(crate) name: String,
    /// For a variable: whether the code uses it.
    pub(crate) called: bool,
    pub(crate) supplier: Option<&'static str>,
}

/// Demangling and decoding types take most of the time, so a summary leaves out `details`.
pub(crate) fn inspect(mut module: Module, details: bool) -> Result<Description> {
    let (description, options) = (describe(&module, details)?, Options::default());
    let target = fix::target(&module, &options);
    Ok(Description {
        forecast: passes::run_on_module(&mut module, &options, target)?,
        ..description
    })
}

fn describe(module: &Module, details: bool) -> Result<Description> {
    let capability =
        |number| Capability::from_u32(number).map_or(number.to_string(), |it| format!("{it:?}"));
    let symbols = Symbols::new(module);
    let kernels = module.entry_points().map(|entry| {
        let name = entry.name();
        let (demangled, arguments) = match details {
            true => (demangle(&name), arguments(module, &symbols, entry.function())),
            false => Default::default(),
        };
        Kernel { name, demangled, arguments }
    });
    Ok(Description {
        size: module.size_as_read(),
        forecast: Log::default(),
        version: module.version().to_string(),
        producer: module.producer(),
        kernels: kernels.collect(),
        capabilities: module
            .find(Op::Capability)
            .map(|inst| capability(inst.capability()))
            .collect(),
        extensions: module.extensions().collect(),
        imports: list_imports(module, details),
        markers: marker::find(module, |_| false)?.iter().map(|it| it.callee.name.clone()).collect(),
        copy_memory_sized: module.count(Op::CopyMemorySized),
    })
}

fn list_imports(module: &Module, with_variables: bool) -> Vec<Import> {
    let is_variable = |id| module.def(id).is_some_and(|def| !def.is(Op::Function));
    let linkages = module
        .linkages()
        .filter(|it| it.is_import() && (with_variables || !is_variable(it.target())));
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

fn arguments(module: &Module, symbols: &Symbols, kernel: Id) -> Vec<Argument> {
    let by_value = module.decorations(Decoration::FuncParamAttr);
    let by_value =
        by_value.filter(|inst| inst.decoration_value() == FunctionParameterAttribute::ByVal as u32);
    let by_value = IdSet::of(module.bound(), by_value.map(|inst| inst.target()));
    let parameters = module.function(kernel).into_iter().flat_map(|kernel| kernel.parameters());
    let arguments = parameters.map(|parameter| {
        let (id, ty) = (parameter.id(), module.ty(parameter.type_id()));
        let ty = module.pointee(ty).filter(|_| by_value.contains(id)).unwrap_or(ty);
        Argument { name: symbols.name(id), ty: spell(module, symbols, ty.id, 4) }
    });
    arguments.collect()
}

/// A type as OpenCL C spells it, as far as SPIR-V tells: integers have no sign.
fn spell(module: &Module, symbols: &Symbols, id: Id, depth: u32) -> String {
    let ty = module.ty(id);
    let Some(def) = module.def(id).filter(|_| depth > 0) else { return "?".into() };
    let inner = |id| spell(module, symbols, id, depth - 1);
    let scalar = match ty.kind {
        Kind::Void => "void".into(),
        Kind::Bool => "bool".into(),
        Kind::Int(8) => "char".into(),
        Kind::Int(16) => "short".into(),
        Kind::Int(32) => "int".into(),
        Kind::Int(64) => "long".into(),
        Kind::Int(_) | Kind::Float(_) => {
            module.ty(if ty.lanes > 1 { def.element_type() } else { id }).to_string()
        }
        Kind::Pointer(class) => {
            let pointee = module.pointee(ty).map_or("void".into(), |pointee| inner(pointee.id));
            format!("{}{pointee}*", address_space(class))
        }
        Kind::Struct => symbols.name(id).unwrap_or_else(|| "struct".into()),
        Kind::Array => {
            format!(
                "{}[{}]",
                inner(def.element_type()),
                module.constant(def.operand(1)).unwrap_or(0)
            )
        }
        Kind::Other => format!("{:?}", def.op()).trim_start_matches("Type").to_lowercase(),
    };
    if ty.lanes > 1 { format!("{scalar}{}", ty.lanes) } else { scalar }
}

fn address_space(class: u32) -> &'static str {
    match StorageClass::from_u32(class) {
        Some(StorageClass::CrossWorkgroup) => "global ",
        Some(StorageClass::Workgroup) => "local ",
        Some(StorageClass::UniformConstant) => "constant ",
        Some(StorageClass::Function) => "private ",
        _ => "",
    }
}
