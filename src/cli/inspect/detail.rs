//! Prints the full description of one module.

use std::io;

use super::page::Page;
use super::{Inspected, title};
use crate::diagnostic::counted;
use crate::inspect::{Binding, Kernel, PushConstants, SpecConstant, Varying};

pub(super) fn write(page: &mut Page, inspected: &Inspected) -> io::Result<()> {
    let Inspected { index, place, symbol, description: module } = inspected;
    page.long_line(&format!("module {index}: {place}"))?;
    page.rows("symbol", symbol.clone())?;
    page.rows("size", [counted(module.size, "byte")])?;
    page.rows("version", [format!("SPIR-V {}", module.version)])?;
    page.rows("producer", [module.producer.clone()])?;
    module.kernels.iter().try_for_each(|it| kernel(page, it))?;

    let resources = &module.resources;
    page.rows("bindings", resources.bindings.iter().map(binding))?;
    resources.push_constants.iter().try_for_each(|it| push_constants(page, it))?;
    page.rows("spec constants", resources.spec_constants.iter().map(spec_constant))?;
    page.list("capabilities", &module.capabilities)?;
    page.list("extensions", &module.extensions)?;
    let imports = module.imports.iter().map(|import| {
        let supplier =
            import.supplier.map_or("no known supplier".into(), |it| format!("supplied by {it}"));
        let called = if import.called { "called" } else { "not called" };
        format!("{} ({called}, {supplier})", import.name)
    });
    page.rows("imports", imports)?;
    page.tally("markers", module.markers.iter().map(String::as_str), usize::MAX)?;
    let copies = module.copy_memory_sized;
    page.rows("sized copies", (copies > 0).then(|| format!("{copies} OpCopyMemorySized")))?;

    let outlook = Vec::from_iter(inspected.outlook().split(", ").map(String::from));
    page.list("fix", &outlook)?;
    let mut refusals = module.forecast.diagnostics.iter().filter(|it| it.is_error());
    refusals.try_for_each(|it| page.long_line(&format!("  refuses: {it}")))
}

fn kernel(page: &mut Page, kernel: &Kernel) -> io::Result<()> {
    let arguments = Vec::from_iter(kernel.arguments.iter().map(|it| declared(&it.ty, &it.name)));
    let call = format!("{}({})", kernel.name, arguments.join(", "));
    let heading = if kernel.stage == "kernel" { "kernel" } else { "shader" };
    if kernel.stage != "kernel" {
        page.rows(heading, [format!("{} ({})", kernel.name, kernel.stage)])?;
    } else if kernel.demangled == kernel.name && call.len() <= page.room() {
        page.rows(heading, [call])?;
    } else {
        page.rows(heading, [title(kernel).into()])?;
        page.rows("  symbol", (kernel.demangled != kernel.name).then(|| kernel.name.clone()))?;
        page.list("  takes", &arguments)?;
    }
    page.rows("  workgroup", workgroup(kernel))?;
    let modes = kernel.modes.iter().filter(|mode| !mode.starts_with("LocalSize "));
    page.list(
        "  modes",
        &Vec::from_iter(modes.filter(|it| !it.starts_with("LocalSizeId")).cloned()),
    )?;
    page.rows("  inputs", kernel.inputs.iter().map(varying))?;
    page.rows("  outputs", kernel.outputs.iter().map(varying))
}

fn workgroup(kernel: &Kernel) -> Option<String> {
    let ids = kernel.workgroup_size_ids.unwrap_or_default();
    let dimensions = kernel.workgroup_size?.into_iter().zip(ids).map(|(size, id)| match id {
        Some(id) => format!("{} (spec constant {id})", or_unknown(size)),
        None => or_unknown(size),
    });
    Some(Vec::from_iter(dimensions).join(" x "))
}

fn or_unknown(number: Option<impl ToString>) -> String {
    number.map_or("?".into(), |it| it.to_string())
}

fn declared(ty: &str, name: &Option<String>) -> String {
    name.as_ref().filter(|&name| name != ty).map_or(ty.into(), |name| format!("{ty} {name}"))
}

fn varying(Varying { location, name, ty }: &Varying) -> String {
    format!("location {}: {}", or_unknown(*location), declared(ty, name))
}

fn binding(it: &Binding) -> String {
    let what = match it.size {
        Some(_) => it.name.clone(),
        None => Some(declared(&it.ty, &it.name)),
    };
    let facts = [
        Some(it.kind.replace('-', " ")),
        what,
        (it.count != Some(1)).then(|| format!("array of {}", or_unknown(it.count))),
        it.size.filter(|&size| size > 0).map(|size| counted(size as usize, "byte")),
        it.kind.starts_with("storage").then(|| it.access.into()),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
    format!("set {}, binding {}: {facts}", or_unknown(it.set), or_unknown(it.binding))
}

fn push_constants(page: &mut Page, block: &PushConstants) -> io::Result<()> {
    let name = block.name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
    page.rows("push constants", [format!("{name}{} bytes", or_unknown(block.size))])?;
    let members = block.members.iter();
    let members =
        members.map(|it| format!("{} at {}", declared(&it.ty, &it.name), or_unknown(it.offset)));
    page.list("", &Vec::from_iter(members))
}

fn spec_constant(SpecConstant { id, name, ty, default }: &SpecConstant) -> String {
    format!("id {id}: {} = {default}", declared(ty, name))
}
