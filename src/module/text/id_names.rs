//! Names for ids in a listing, in the style of spirv-dis.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op};

use super::literals;
use crate::module::grammar::{OperandKind, spelling};
use crate::module::{Id, Inst, Module};

/// The name of a type holds those of its parts, so nested types would grow without end.
const LONGEST: usize = 400;

/// Each name is unique, and valid for spirv-as.
#[derive(Default)]
pub(in crate::module) struct IdNames(FxHashMap<Id, String>);

impl IdNames {
    pub(in crate::module) fn of(module: &Module) -> Self {
        let mut names = Self::default();
        // For each name in use: the next numeric suffix to try.
        let mut taken = FxHashMap::<String, u32>::default();
        for inst in module.insts() {
            let id = inst.annotated().unwrap_or(inst.id());
            let Some(wish) = names.wish(module, inst).filter(|_| !names.0.contains_key(&id)) else {
                continue;
            };
            let stem = identifier(&wish);
            let mut name = stem.clone();
            while taken.contains_key(&name) {
                let number = taken.entry(stem.clone()).or_default();
                name = format!("{stem}_{number}");
                *number += 1;
            }
            taken.insert(name.clone(), 0);
            names.0.insert(id, name);
        }
        names
    }

    pub(in crate::module) fn get(&self, id: Id) -> Cow<'_, str> {
        self.0.get(&id).map_or_else(|| id.to_string().into(), Cow::from)
    }

    /// The name that `inst` suggests for its result or its target.
    fn wish(&self, module: &Module, inst: Inst) -> Option<String> {
        let part = |index| self.get(inst.operand(index));
        let class = || spelling(OperandKind::StorageClass, inst.storage_class());
        Some(match inst.op() {
            Op::Name => inst.string(2),
            _ if inst.decorates(Decoration::BuiltIn) => built_in(inst.decoration_value())?,
            Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat => scalar(inst),
            Op::TypeVector => format!("v{}{}", inst.operand(1), part(0)),
            Op::TypeMatrix => format!("mat{}{}", inst.operand(1), part(0)),
            Op::TypeArray => format!("_arr_{}_{}", part(0), part(1)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", part(0)),
            Op::TypePointer => format!("_ptr_{}_{}", class()?, part(1)),
            Op::TypeUntypedPointerKHR => format!("_ptr_{}", class()?),
            Op::TypeStruct => format!("_struct_{}", inst.id()),
            Op::TypeOpaque => format!("Opaque_{}", inst.string(2)),
            Op::TypeEvent => "Event".into(),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => {
                let value =
                    literals::number(module.def(inst.type_id()), inst.operands()).meaning()?;
                let value = value.trim_end_matches(".0").replace('-', "n");
                format!("{}_{value}", self.get(inst.type_id()))
            }
            _ => return None,
        })
    }
}

fn identifier(text: &str) -> String {
    let plain = text.chars().take(LONGEST).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let plain = String::from_iter(plain);
    // spirv-as would take these for the id of that number.
    let is_number = plain.is_empty() || plain.starts_with(|c: char| c.is_ascii_digit());
    if is_number { format!("_{plain}") } else { plain }
}

fn scalar(ty: Inst) -> String {
    let sign = if ty.signedness() == 0 { "u" } else { "" };
    match (ty.op(), ty.width()) {
        (Op::TypeVoid, _) => "void".into(),
        (Op::TypeBool, _) => "bool".into(),
        (Op::TypeInt, 8) => format!("{sign}char"),
        (Op::TypeInt, 16) => format!("{sign}short"),
        (Op::TypeInt, 32) => format!("{sign}int"),
        (Op::TypeInt, 64) => format!("{sign}long"),
        (Op::TypeInt, width) => format!("{}{width}", if sign.is_empty() { "i" } else { sign }),
        (_, 16) if ty.words.len() == 3 => "half".into(),
        (_, 32) => "float".into(),
        (_, 64) => "double".into(),
        (_, width) => format!("fp{width}"),
    }
}

/// Built-ins that exist in GLSL get GLSL's names.
fn built_in(number: u32) -> Option<String> {
    let name = spelling(OperandKind::BuiltIn, number)?;
    let is_of_glsl = number <= BuiltIn::LocalInvocationIndex as u32 || name.ends_with("Index");
    let of_glsl = || format!("gl_{}", name.replace("Id", "ID").replace("group", "Group"));
    Some(if is_of_glsl { of_glsl() } else { name })
}
