//! Prints an overview of several modules: a line for each, and what they have in common.

use std::collections::BTreeSet;
use std::io;

use super::page::Page;
use super::{Inspected, title};
use crate::diagnostic::{Log, counted, printable, shortened};

/// Up to this many modules, each one's place is shown too.
const FEW: usize = 12;

/// Above this many unnamed modules, as in a SYCL library, only the selected ones are listed.
const MANY: usize = 500;

pub(super) fn write(page: &mut Page, modules: &[Inspected], are_chosen: bool) -> io::Result<()> {
    let is_listed =
        are_chosen || modules.len() <= MANY || modules.iter().any(|it| own_name(it).is_some());
    if is_listed && !modules.is_empty() {
        list(page, modules)?;
        page.line("")?;
    }
    let bytes = modules.iter().map(|it| it.description.size).sum();
    let kernels = modules.iter().map(|it| it.description.kernels.len()).sum();
    let totals = [(modules.len(), "module"), (kernels, "kernel"), (bytes, "byte")];
    page.line(&totals.map(|(count, noun)| counted(count, noun)).join(", "))?;
    let Some(last) = modules.last() else { return Ok(()) };
    summary(page, modules)?;
    page.line("")?;
    page.line(&format!("Go deeper with --module N (up to {}) or --kernel PATTERN.", last.index))?;
    page.line(match is_listed {
        true => "--json gives everything.",
        false => "--kernel '*' lists all, and --json gives everything.",
    })
}

fn list(page: &mut Page, modules: &[Inspected]) -> io::Result<()> {
    let cells = modules.iter().map(|it| {
        let stages = BTreeSet::from_iter(it.description.kernels.iter().map(|it| it.stage));
        let size = counted(it.description.size, "byte");
        [it.index.to_string(), printable(&name(it)), Vec::from_iter(stages).join(", "), size]
    });
    let cells = Vec::from_iter(cells);
    let [index, name, stage, size] =
        [0, 1, 2, 3].map(|column| cells.iter().map(|it| it[column].len()).max().unwrap_or(0));
    let name = name.min(page.width.saturating_sub(index + stage + size + 8).max(20));
    for (module, [a, b, c, d]) in modules.iter().zip(cells) {
        let b = shortened(&b, name);
        page.line(&format!("  {a:>index$}  {b:<name$}  {c:<stage$}  {d:>size$}"))?;
        if modules.len() <= FEW {
            if b != module.place {
                page.long_line(&format!("  {:index$}    {}", "", module.place))?;
            }
            let forecast = &module.description.forecast;
            if forecast.has_errors() || !forecast.rewrites.is_empty() {
                page.line(&format!("  {:index$}    fix: {}", "", module.outlook()))?;
            }
        }
    }
    Ok(())
}

/// The symbol, unless a compiler made it up, like `.sycl_offloading.7.data` or `__hip_fatbin`.
fn own_name(module: &Inspected) -> Option<&str> {
    module.symbol.as_deref().filter(|it| !it.starts_with('.') && !it.starts_with("__"))
}

/// Nearly every shader's entry point is `main`, so its place tells more.
fn name(module: &Inspected) -> String {
    let kernels = module.description.kernels.iter().map(title);
    let kernels = Vec::from_iter(kernels.filter(|&name| name != "main")).join(", ");
    let kernels = Some(kernels.as_str()).filter(|it| !it.is_empty());
    own_name(module).or(kernels).or(module.symbol.as_deref()).unwrap_or(&module.place).into()
}

fn summary(page: &mut Page, modules: &[Inspected]) -> io::Result<()> {
    // Each line counts the modules in which an item occurs.
    let mut line = |heading, lines, things: &dyn for<'a> Fn(&'a Inspected) -> Vec<&'a str>| {
        let each_once =
            modules.iter().flat_map(|module| things(module).into_iter().collect::<BTreeSet<_>>());
        page.tally(heading, each_once, lines)
    };
    line("places", 3, &|it| vec![it.place.rsplit_once(" > ").map_or(&it.place, |it| it.0)])?;
    line("stages", 1, &|it| it.description.kernels.iter().map(|it| it.stage).collect())?;
    line("versions", 1, &|it| vec![&it.description.version])?;
    line("producers", 1, &|it| vec![&it.description.producer])?;
    line("capabilities", 3, &|it| {
        it.description.capabilities.iter().map(String::as_str).collect()
    })?;
    line("extensions", 3, &|it| it.description.extensions.iter().map(String::as_str).collect())?;
    line("unsupplied", 2, &|it| {
        let imports = it
            .description
            .imports
            .iter()
            .filter(|import| import.called && import.supplier.is_none());
        imports.map(|import| import.name.as_str()).collect()
    })?;
    line("markers", 1, &|it| it.description.markers.iter().map(String::as_str).collect())?;
    line("sized copies", 1, &|it| {
        Vec::from_iter((it.description.copy_memory_sized > 0).then_some("OpCopyMemorySized"))
    })?;
    line("fix applies", 2, &|it| {
        it.description.forecast.rewrites.iter().map(|rewrite| rewrite.rule.as_str()).collect()
    })?;
    let numbers = |picks: fn(&Log) -> bool| {
        let picked = modules
            .iter()
            .filter(|it| picks(&it.description.forecast))
            .map(|it| it.index.to_string());
        let picked = Vec::from_iter(picked);
        (!picked.is_empty()).then(|| format!("modules {}", picked.join(", ")))
    };
    page.rows("fix changes", numbers(|it| !it.has_errors() && !it.rewrites.is_empty()))?;
    page.rows("fix refuses", numbers(Log::has_errors))
}
