//! Results on standard output, and diagnostics on standard error in the style of rustc.

use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::AutoStream;

use crate::diagnostic::{Diagnostic, Error, Location, Result, printable};
use crate::os::files;

/// Whether to open the source files that debug information names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sources {
    /// Quote source lines. While compiling, the files are the user's own.
    Quote,
    /// Open nothing. An untrusted binary must not choose which files are read.
    Hide,
}

/// Forwards another program's messages to standard error.
pub(super) fn relay(messages: &[u8]) {
    let _ = std::io::stderr().write_all(messages);
}

/// Prints diagnostics about the input at `place`. Colour is used only on a terminal.
pub(super) fn diagnostics<'a>(
    all: impl IntoIterator<Item = &'a Diagnostic>,
    place: &str,
    sources: Sources,
) {
    for diagnostic in all {
        let text = Renderer::styled().term_width(200).render(&[group(diagnostic, place, sources)]);
        // One write keeps the diagnostics of parallel builds apart.
        let mut whole = AutoStream::new(Vec::new(), AutoStream::choice(&std::io::stderr()));
        let _ = write!(whole, "{text}\n\n");
        relay(&whole.into_inner());
    }
}

fn group<'a>(diagnostic: &Diagnostic, place: &str, sources: Sources) -> Group<'a> {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)));
    let mut notes = Vec::new();
    match &diagnostic.location {
        Some(location) => {
            group = point_at(group, location, sources);
            notes.extend(
                (sources == Sources::Hide && !place.is_empty())
                    .then(|| format!("the module is {place}")),
            );
        }
        None if place.is_empty() => {}
        None => group = group.element(Origin::path(printable(place))),
    }
    let notes = notes.iter().map(|note| printable(note)).chain(diagnostic.printable_notes());
    let help = diagnostic.printable_help().map(|it| Level::HELP.message(it));
    group.elements(notes.map(|it| Level::NOTE.message(it))).elements(help)
}

fn point_at<'a>(group: Group<'a>, location: &Location, sources: Sources) -> Group<'a> {
    let (path, line, column) =
        (printable(&location.file), location.line as usize, location.column as usize);
    let Some(text) = (sources == Sources::Quote).then(|| source_line(location)).flatten() else {
        let origin = Origin::path(path).line(line);
        return group.element(if column > 0 { origin.char_column(column) } else { origin });
    };
    let start = text.floor_char_boundary(column.saturating_sub(1));
    let word = text[start..]
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(text.len() - start);
    let annotation = AnnotationKind::Primary.span(start..start + word);
    group.element(Snippet::source(text).path(path).line_start(line).annotation(annotation))
}

fn source_line(location: &Location) -> Option<String> {
    const SOURCES: [&str; 14] = [
        "c", "cc", "cl", "clcpp", "cpp", "cu", "cuh", "cxx", "h", "hh", "hip", "hpp", "inc", "inl",
    ];
    let path = Path::new(&location.file);
    let is_source = path
        .extension()
        .is_some_and(|it| SOURCES.iter().any(|known| it.eq_ignore_ascii_case(known)));
    let bytes = (is_source && path.is_file()).then(|| std::fs::read(path).ok()).flatten()?;
    let text = String::from_utf8_lossy(&bytes);
    let line = text.lines().nth((location.line as usize).checked_sub(1)?)?;
    Some(line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
}

pub(super) fn print_text(text: &str) -> Result<()> {
    print(|out| out.write_all(text.as_bytes()))
}

/// Prints to standard output. A closed pipe is not an error.
pub(super) fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match files::send(io::stdout().lock(), content) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to standard output", cause))
        }
        _ => Ok(()),
    }
}
