//! Describes each entry point: its execution modes, arguments, inputs and outputs.

use rustc_hash::FxHashMap;
use serde::Serialize;
use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute};
use spirv::{Op, StorageClass};

use super::reflector::Reflector;
use crate::diagnostic::demangle;
use crate::module::grammar::{OperandKind, name_of};
use crate::module::{EntryPoint, Id, IdSet, Inst};

/// An entry point: a kernel or a shader.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The name by which the host launches it.
    pub name: String,
    /// The demangled name.
    pub demangled: String,
    /// Such as `kernel`, `compute` or `vertex`.
    pub stage: &'static str,
    /// The workgroup size, if the module fixes it. A specialization constant counts as its default.
    pub workgroup_size: Option<[Option<u64>; 3]>,
    /// The specialization constant that sets each dimension.
    pub(crate) workgroup_size_ids: Option<[Option<u32>; 3]>,
    pub(crate) modes: Vec<String>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) inputs: Vec<Varying>,
    pub(crate) outputs: Vec<Varying>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Argument {
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
}

/// An input or an output of a stage.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Varying {
    pub(crate) location: Option<u32>,
    pub(crate) name: Option<String>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
}

impl Reflector<'_> {
    pub(super) fn kernels(&self) -> Vec<Kernel> {
        let module = self.module;
        let mut modes = FxHashMap::<Id, Vec<Inst>>::default();
        for mode in module.find_any([Op::ExecutionMode, Op::ExecutionModeId]) {
            modes.entry(mode.target()).or_default().push(mode);
        }
        let with_value = |decoration, value: u32| {
            let decorations = module.decorations(decoration);
            decorations.filter(move |it| it.decoration_value() == value).map(Inst::target)
        };
        let by_value =
            with_value(Decoration::FuncParamAttr, FunctionParameterAttribute::ByVal as u32);
        let by_value = IdSet::of(module.bound(), by_value);
        // A `WorkgroupSize` constant overrides the modes. In a kernel it is a variable, and does not.
        let constant_size = with_value(Decoration::BuiltIn, BuiltIn::WorkgroupSize as u32)
            .find_map(|id| {
                module.def(id).filter(|it| !it.is_variable())?.operands().try_into().ok()
            });

        let kernels = module.entry_points().map(|entry| {
            let modes = modes.get(&entry.function()).map_or(&[][..], Vec::as_slice);
            let size = |wanted: ExecutionMode| -> Option<[u32; 3]> {
                modes.iter().find(|it| it.mode() == wanted as u32)?.mode_operands().try_into().ok()
            };
            let literal_size = size(ExecutionMode::LocalSize);
            let size_by_ids = size(ExecutionMode::LocalSizeId);
            let has_workgroups = literal_size.or(size_by_ids).is_some()
                || entry.model() == Some(ExecutionModel::GLCompute);
            let size_by_ids = constant_size.filter(|_| has_workgroups).or(size_by_ids);
            let spec_ids =
                size_by_ids.map(|ids| ids.map(|id| self.decoration(id, Decoration::SpecId)));
            Kernel {
                name: entry.name(),
                demangled: demangle(&entry.name()),
                stage: stage(entry),
                workgroup_size: size_by_ids
                    .map(|ids| ids.map(|id| module.default_value(id)))
                    .or(literal_size.map(|size| size.map(|it| Some(it.into())))),
                workgroup_size_ids: spec_ids.filter(|ids| ids.iter().any(Option::is_some)),
                modes: modes.iter().map(|&mode| self.mode(mode)).collect(),
                arguments: self.arguments(entry, &by_value),
                inputs: self.varyings(entry, StorageClass::Input),
                outputs: self.varyings(entry, StorageClass::Output),
            }
        });
        kernels.collect()
    }

    fn mode(&self, mode: Inst) -> String {
        let name = name_of(OperandKind::ExecutionMode, mode.mode());
        let operands = mode.mode_operands().iter().map(|&word| match mode.op() {
            Op::ExecutionMode => format!(" {word}"),
            _ => self.module.default_value(word).map_or(format!(" %{word}"), |it| format!(" {it}")),
        });
        [name].into_iter().chain(operands).collect()
    }

    fn arguments(&self, entry: EntryPoint, by_value: &IdSet) -> Vec<Argument> {
        let module = self.module;
        let parameters =
            module.function(entry.function()).into_iter().flat_map(|it| it.parameters());
        let arguments = parameters.map(|parameter| {
            let (id, ty) = (parameter.id(), module.ty(parameter.type_id()));
            let ty = module.pointee(ty).filter(|_| by_value.contains(id)).unwrap_or(ty);
            Argument { name: self.name(id), ty: self.spell(ty.id) }
        });
        arguments.collect()
    }

    /// The inputs or the outputs, without built-ins, which the host does not connect.
    fn varyings(&self, entry: EntryPoint, class: StorageClass) -> Vec<Varying> {
        let module = self.module;
        if entry.model() == Some(ExecutionModel::Kernel) {
            return Vec::new();
        }
        let variables = entry.interface().iter().filter_map(|&id| module.def(id));
        let variables = variables.filter(|it| it.storage_class() == class as u32);
        let varyings = variables.filter_map(|variable| {
            let (id, ty) = (variable.id(), self.value_type(variable));
            let element = module.without_arrays(ty).0.map_or(0, Inst::id);
            let on = |decoration| {
                self.decoration(id, decoration).or(self.member_decoration(element, 0, decoration))
            };
            let block =
                self.decoration(element, Decoration::Block).and_then(|_| self.name(element));
            on(Decoration::BuiltIn).is_none().then(|| Varying {
                location: on(Decoration::Location),
                name: block.or_else(|| self.name(id)),
                ty: self.spell(ty),
            })
        });
        let mut varyings = Vec::from_iter(varyings);
        varyings.sort_by_key(|it| it.location);
        varyings
    }
}

fn stage(entry: EntryPoint) -> &'static str {
    use ExecutionModel::*;
    match entry.model() {
        Some(Kernel) => "kernel",
        Some(GLCompute) => "compute",
        Some(Vertex) => "vertex",
        Some(TessellationControl) => "tessellation-control",
        Some(TessellationEvaluation) => "tessellation-evaluation",
        Some(Geometry) => "geometry",
        Some(Fragment) => "fragment",
        Some(TaskNV | TaskEXT) => "task",
        Some(MeshNV | MeshEXT) => "mesh",
        Some(RayGenerationKHR) => "ray-generation",
        Some(IntersectionKHR) => "intersection",
        Some(AnyHitKHR) => "any-hit",
        Some(ClosestHitKHR) => "closest-hit",
        Some(MissKHR) => "miss",
        Some(CallableKHR) => "callable",
        None => "unknown",
    }
}
