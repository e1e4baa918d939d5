//! Spells types in the syntax of OpenCL C or GLSL.

use spirv::{Dim, Op, StorageClass};

use crate::module::{Id, Inst, Kind, Module, Symbols};

/// Types that are nested deeper are cut short.
const DEPTH: u32 = 4;

/// A type as OpenCL C spells it, as far as SPIR-V tells: integers have no sign.
pub(super) fn opencl(module: &Module, symbols: &Symbols, id: Id) -> String {
    opencl_within(module, symbols, id, DEPTH)
}

fn opencl_within(module: &Module, symbols: &Symbols, id: Id, depth: u32) -> String {
    let ty = module.ty(id);
    let Some(def) = module.def(id).filter(|_| depth > 0) else { return "?".into() };
    let inner = |id| opencl_within(module, symbols, id, depth - 1);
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

/// A type as GLSL spells it.
pub(super) fn glsl(module: &Module, symbols: &Symbols, id: Id) -> String {
    let (element, lengths) = module.without_arrays(id);
    let lengths = lengths.iter().map(|it| it.map_or("[]".into(), |length| format!("[{length}]")));
    let def = |id| module.def(id).filter(|it| it.at < element.map_or(0, |it| it.at));
    let name = element.and_then(|ty| {
        let part = def(ty.operand(0));
        Some(match ty.op() {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => scalar(ty).0,
            Op::TypeVector => format!("{}vec{}", scalar(part?).1, ty.lanes()),
            Op::TypeMatrix => {
                let (prefix, columns) = (scalar(def(part?.element_type())?).1, ty.operand(1));
                let rows = Some(part?.lanes()).filter(|&rows| rows != columns);
                let rows = rows.map(|rows| format!("x{rows}")).unwrap_or_default();
                format!("{prefix}mat{columns}{rows}")
            }
            Op::TypeStruct => symbols.name(ty.id()).unwrap_or_else(|| "struct".into()),
            Op::TypePointer => symbols.name(ty.pointee()).unwrap_or_else(|| "pointer".into()),
            Op::TypeSampledImage => image(part?, def(part?.operand(0))?, true),
            Op::TypeImage => image(ty, part?, false),
            Op::TypeSampler => "sampler".into(),
            Op::TypeAccelerationStructureKHR => "accelerationStructureEXT".into(),
            op => format!("{op:?}").trim_start_matches("Type").into(),
        })
    });
    [name.unwrap_or_else(|| "?".into())].into_iter().chain(lengths).collect()
}

/// The name of a scalar type, and the prefix of the vectors and images that hold it.
fn scalar(ty: Inst) -> (String, String) {
    let (name, prefix) = match ty.op() {
        Op::TypeBool => return ("bool".into(), "b".into()),
        Op::TypeFloat if ty.width() == 16 && ty.words.len() > 3 => ("bfloat", "bf"),
        Op::TypeFloat if ty.width() == 32 => return ("float".into(), String::new()),
        Op::TypeFloat if ty.width() == 64 => return ("double".into(), "d".into()),
        Op::TypeFloat => ("float", "f"),
        _ if ty.signedness() == 0 => ("uint", "u"),
        _ => ("int", "i"),
    };
    match ty.width() {
        32 => (name.into(), prefix.into()),
        width => (format!("{name}{width}_t"), format!("{prefix}{width}")),
    }
}

fn image(image: Inst, texel: Inst, has_sampler: bool) -> String {
    let suffix = |is_there: bool, text| if is_there { text } else { "" };
    let dimension = Dim::from_u32(image.dimension());
    let (noun, shape) = match dimension.map(|it| format!("{it:?}")) {
        _ if dimension == Some(Dim::DimSubpassData) => ("subpassInput", String::new()),
        shape => {
            let noun = match has_sampler {
                true => "sampler",
                false if image.is_storage_image() => "image",
                // SPIR-V 1.6 no longer tells `samplerBuffer` from `textureBuffer`.
                false if dimension == Some(Dim::DimBuffer) => "sampler",
                false => "texture",
            };
            (noun, shape.unwrap_or_default().replace("Rect", "2DRect").replace("Dim", ""))
        }
    };
    let [is_depth, is_array, is_multisampled] =
        [image.depth(), image.arrayed(), image.multisampled()].map(|it| it == 1);
    let suffixes = [
        suffix(is_multisampled, "MS"),
        suffix(is_array, "Array"),
        suffix(is_depth && has_sampler, "Shadow"),
    ];
    format!("{}{noun}{shape}{}", scalar(texel).1, suffixes.concat())
}
