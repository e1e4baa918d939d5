//! Modules for a reader: one in full, a few as a list, and many as a summary that fits a screen.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::Inspected;
use crate::diagnostic::{Log, counted, printable, summarize};
use crate::inspect::Kernel;

/// The most modules that get lines of their own.
pub(super) const LISTED: usize = 12;

/// The width of a summary's line, after its heading.
const WIDTH: usize = 84;

pub(super) fn write(out: &mut dyn Write, modules: &[Inspected]) -> io::Result<()> {
    if let [only] = modules {
        return full(out, only);
    }
    let bytes: usize = modules.iter().map(|it| it.description.size).sum();
    let kernels = modules.iter().map(|it| it.description.kernels.len()).sum();
    writeln!(
        out,
        "{}, {}, {}",
        counted(modules.len(), "module"),
        counted(kernels, "kernel"),
        counted(bytes, "byte")
    )?;
    if modules.is_empty() {
        return Ok(());
    }
    summary(out, modules)?;
    if modules.len() <= LISTED {
        writeln!(out)?;
        modules.iter().try_for_each(|module| brief(out, module))?;
    }
    writeln!(
        out,
        "\nGo deeper with --module N (1 to {}) or --kernel PATTERN; --json gives everything.",
        modules[modules.len() - 1].index
    )
}

/// A heading with its lines, or with `none`.
fn rows(
    out: &mut dyn Write,
    heading: &str,
    lines: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let mut lines = lines.into_iter();
    writeln!(out, "  {heading:<14}{}", printable(&lines.next().unwrap_or_else(|| "none".into())))?;
    lines.try_for_each(|line| writeln!(out, "  {:<14}{}", "", printable(&line)))
}

fn list(items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| items.join(", "))
}

fn full(
    out: &mut dyn Write,
    Inspected { index, place, description: module }: &Inspected,
) -> io::Result<()> {
    writeln!(out, "module {}: {}", index, printable(place))?;
    rows(out, "size", [counted(module.size, "byte")])?;
    rows(out, "version", [format!("SPIR-V {}", module.version)])?;
    rows(out, "producer", [module.producer.clone()])?;
    rows(out, "kernels", module.kernels.iter().flat_map(kernel_lines))?;
    rows(out, "capabilities", list(&module.capabilities))?;
    rows(out, "extensions", list(&module.extensions))?;
    rows(
        out,
        "imports",
        module.imports.iter().map(|import| {
            let supplier = import
                .supplier
                .map_or("no known supplier".into(), |it| format!("supplied by {it}"));
            format!(
                "{} ({}, {supplier})",
                import.name,
                if import.called { "called" } else { "not called" }
            )
        }),
    )?;
    rows(out, "markers", tally(module.markers.iter().map(String::as_str), usize::MAX))?;
    rows(out, "sized copies", [format!("{} OpCopyMemorySized", module.copy_memory_sized)])?;
    let refusals = module
        .forecast
        .diagnostics
        .iter()
        .filter(|it| it.is_error())
        .map(|it| format!("refuses: {it}"));
    rows(out, "fix", [outlook(&module.forecast)].into_iter().chain(refusals))
}

fn kernel_lines(kernel: &Kernel) -> Vec<String> {
    let arguments = kernel.arguments.iter().map(|argument| match &argument.name {
        Some(name) => format!("{} {name}", argument.ty),
        None => argument.ty.clone(),
    });
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    match kernel.demangled == kernel.name {
        true => vec![format!("{}({arguments})", kernel.name)],
        false => vec![
            kernel.demangled.clone(),
            format!("  symbol {}", kernel.name),
            format!("  takes ({arguments})"),
        ],
    }
}

fn outlook(forecast: &Log) -> String {
    if forecast.has_errors() { "would fail".into() } else { summarize(&forecast.rewrites) }
}

fn brief(
    out: &mut dyn Write,
    Inspected { index, place, description }: &Inspected,
) -> io::Result<()> {
    let kernels: Vec<String> = description.kernels.iter().map(|it| it.demangled.clone()).collect();
    let kernels = shorten(&list(&kernels).unwrap_or_else(|| "no kernel".into()));
    writeln!(out, "  {:>5}  {}", index, printable(place))?;
    writeln!(
        out,
        "         {}; {}; fix: {}",
        printable(&kernels),
        counted(description.size, "byte"),
        outlook(&description.forecast)
    )
}

fn summary(out: &mut dyn Write, modules: &[Inspected]) -> io::Result<()> {
    // Each line counts the modules that have a thing.
    let mut line = |heading, lines, things: &dyn for<'a> Fn(&'a Inspected) -> Vec<&'a str>| {
        let each_once =
            modules.iter().flat_map(|module| things(module).into_iter().collect::<BTreeSet<_>>());
        rows(out, heading, tally(each_once, lines))
    };
    line("places", 3, &|it| vec![it.place.rsplit_once(" > ").map_or(&it.place, |it| it.0)])?;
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
        list(&picked.collect::<Vec<_>>()).map(|numbers| shorten(&format!("modules {numbers}")))
    };
    rows(out, "fix changes", numbers(|it| !it.has_errors() && !it.rewrites.is_empty()))?;
    rows(out, "fix refuses", numbers(Log::has_errors))?;
    if modules.len() > LISTED {
        let numbers: Vec<String> =
            modules.iter().take(WIDTH).map(|it| it.index.to_string()).collect();
        rows(out, "numbers", list(&numbers).map(|it| shorten(&it)))?;
    }
    Ok(())
}

fn shorten(text: &str) -> String {
    if text.len() <= WIDTH {
        text.into()
    } else {
        format!("{}...", &text[..text.floor_char_boundary(WIDTH - 3)])
    }
}

/// The things with their counts, commonest first, on at most this many lines.
fn tally<'a>(things: impl Iterator<Item = &'a str>, most_lines: usize) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    things.for_each(|thing| *counts.entry(thing).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut lines: Vec<String> = Vec::new();
    for (shown, (thing, count)) in counts.iter().enumerate() {
        let (item, is_full) = (format!("{} ({count})", shorten(thing)), lines.len() == most_lines);
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH => *line += &format!(", {item}"),
            Some(line) if is_full => {
                *line += &format!(", and {} more", counts.len() - shown);
                break;
            }
            _ => lines.push(item),
        }
    }
    lines
}
