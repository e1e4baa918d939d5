//! Rules for reading images and querying their format.

use spirv::{Dim, ImageOperands, Op};

use super::family;
use crate::builder::{Builder, Value};
use crate::module::{Inst, Kind, Version};
use crate::names::overload::{Element, Overload};
use crate::rules::{Call, Effects, Lowering, Outcome, Rule};

pub(super) fn rules() -> Vec<Rule> {
    const BASIS: &str = "OpenCL C 6.15.15";
    let on_image = |it: &Overload| matches!(it.first().element, Element::Named(name) if name.starts_with("ocl_image"));
    vec![
        family(
            "read_imagef read_imageh read_imagei read_imageui",
            "any (any, any, ...)",
            on_image,
            read,
        )
        .effects(Effects::PURE)
        .doc("`OpImageRead` or `OpImageSampleExplicitLod`", BASIS),
        family("get_image_channel_order get_image_channel_data_type", "i32 (any)", on_image, query)
            .effects(Effects::CONST)
            .doc("`OpImageQueryOrder` or `OpImageQueryFormat`, as a `CLK_` constant", BASIS),
    ]
}

fn declaration<'m>(b: &Builder<'m>, value: Value, op: Op) -> Result<Inst<'m>, String> {
    let declared = b.module.def(value.ty.id).filter(|it| it.is(op));
    declared.ok_or_else(|| format!("expected an Op{op:?}, found {}", value.ty))
}

fn query(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    const CLK_R: u32 = 0x10B0;
    const CLK_SNORM_INT8: u32 = 0x10D0;
    declaration(b, call.args[0], Op::TypeImage)?;
    let (op, first) = match overload.name.ends_with("order") {
        true => (Op::ImageQueryOrder, CLK_R),
        false => (Op::ImageQueryFormat, CLK_SNORM_INT8),
    };
    Ok(Lowering::Value(b.add(b.op(op, call.result_type, call.args), first)))
}

fn read(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let (image, ty) = (call.args[0], call.result_type);
    let &[_, dimensions, _, _, has_samples, ..] = declaration(b, image, Op::TypeImage)?.operands()
    else {
        return Err("expected a whole image type".into());
    };
    let has_sampler = overload.positions("ocl_sampler").next() == Some(1);
    let (&coordinate, rest) =
        call.args[1 + usize::from(has_sampler)..].split_first().ok_or("expected a coordinate")?;
    let (mask, extras) = match (rest, has_sampler) {
        ([], false) => (ImageOperands::NONE, Vec::new()),
        (&[sample], false) if has_samples == 1 => (ImageOperands::SAMPLE, vec![sample]),
        ([], true) => (ImageOperands::LOD, vec![b.float(b.type_of(Kind::Float(32), 1), 0.0)]),
        (&[level], true) => (ImageOperands::LOD, vec![level]),
        (&[dx, dy], true) if dimensions == Dim::Dim3D as u32 && dx.ty.lanes == 4 => {
            let cut = |it: Value| b.join_lanes(b.type_of(it.ty.kind, 3), b.lanes(it)[..3].into());
            (ImageOperands::GRAD, vec![cut(dx), cut(dy)])
        }
        (&[dx, dy], true) => (ImageOperands::GRAD, vec![dx, dy]),
        _ => return Err("has arguments that no built-in takes".into()),
    };
    let extension = match overload.name {
        _ if b.module.version() < Version::new(1, 4) => ImageOperands::NONE,
        "read_imagei" => ImageOperands::SIGN_EXTEND,
        "read_imageui" => ImageOperands::ZERO_EXTEND,
        _ => ImageOperands::NONE,
    };
    let mask = Some((mask | extension).bits()).filter(|&bits| bits != 0);
    let operands = |source: Value| {
        [source.id, coordinate.id].into_iter().chain(mask).chain(extras.iter().map(|it| it.id))
    };
    if !has_sampler {
        return Ok(Lowering::Value(b.define(Op::ImageRead, ty, operands(image))));
    }
    declaration(b, call.args[1], Op::TypeSampler)?;
    let both = b.ty(b.intern(Op::TypeSampledImage, &[image.ty.id]));
    let both = b.op(Op::SampledImage, both, &call.args[..2]);
    // A depth is the first of four channels.
    let texel = b.define(Op::ImageSampleExplicitLod, b.type_of(ty.kind, 4), operands(both));
    Ok(Lowering::Value(if ty.lanes == 1 { b.extract(texel, 0) } else { texel }))
}
