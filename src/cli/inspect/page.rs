//! Rows of text that fit the terminal.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::diagnostic::{printable, shortened};

/// The columns before the text of a row.
const MARGIN: usize = 18;

pub(super) struct Page<'a> {
    out: &'a mut dyn Write,
    pub(super) width: usize,
    is_terminal: bool,
}

impl<'a> Page<'a> {
    pub(super) fn new(out: &'a mut dyn Write) -> Self {
        let terminal = terminal_size::terminal_size_of(io::stdout());
        let width = terminal.map_or(100, |(width, _)| usize::from(width.0).max(60));
        Self { out, width, is_terminal: terminal.is_some() }
    }

    /// The columns for the text of a row.
    pub(super) fn room(&self) -> usize {
        self.width - MARGIN
    }

    pub(super) fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", shortened(printable(text).trim_end(), self.width))
    }

    /// Writes a line that is never shortened for a log or a script.
    pub(super) fn long_line(&mut self, text: &str) -> io::Result<()> {
        if self.is_terminal { self.line(text) } else { writeln!(self.out, "{}", printable(text)) }
    }

    /// A heading with its lines. Without lines there is no heading.
    pub(super) fn rows(
        &mut self,
        mut heading: &str,
        lines: impl IntoIterator<Item = String>,
    ) -> io::Result<()> {
        lines.into_iter().try_for_each(|line| {
            let heading = std::mem::take(&mut heading);
            self.line(&format!("  {heading:<0$}{line}", MARGIN - 2))
        })
    }

    /// A heading with items that follow each other, on as many lines as they need.
    pub(super) fn list(&mut self, heading: &str, items: &[String]) -> io::Result<()> {
        self.rows(heading, self.filled(items))
    }

    pub(super) fn filled(&self, items: &[String]) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for item in items {
            match lines.last_mut() {
                Some(line) if line.len() + item.len() + 3 <= self.room() => {
                    line.extend([", ", item])
                }
                last => {
                    if let Some(line) = last {
                        line.push(',');
                    }
                    lines.push(item.clone());
                }
            }
        }
        lines
    }

    /// A heading with items and their counts, most frequent first, up to a limit on lines.
    pub(super) fn tally<'t>(
        &mut self,
        heading: &str,
        things: impl Iterator<Item = &'t str>,
        most_lines: usize,
    ) -> io::Result<()> {
        const REST: &str = ", and 10000 more";
        let mut counts = BTreeMap::<&str, usize>::new();
        things.for_each(|thing| *counts.entry(thing).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let (room, mut lines) = (self.room() - REST.len(), Vec::<String>::new());
        for (shown, (thing, count)) in counts.iter().enumerate() {
            let item = shortened(&format!("{thing} ({count})"), room);
            let is_full = lines.len() == most_lines;
            match lines.last_mut() {
                Some(line) if line.len() + item.len() + 2 <= room => line.extend([", ", &item]),
                Some(line) if is_full => {
                    *line += &format!(", and {} more", counts.len() - shown);
                    break;
                }
                _ => lines.push(item),
            }
        }
        self.rows(heading, lines)
    }
}
