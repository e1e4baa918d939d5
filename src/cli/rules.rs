//! `spirv-mend rules`, and the reference page that is generated from the same tables.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;

use super::{DONE, Status, files};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::repair::{REPAIRS, Repair};
use crate::rules::{self, Effects, FAMILIES, Marking, Rule};

/// Show what happens to each intrinsic and defect, and what allows it
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend rules
  spirv-mend rules llvm.prefetch.p1
  spirv-mend rules phi-parents")]
pub(super) struct Rules {
    /// An intrinsic, a C function or a repair, or a part of such a name
    name: Option<String>,
    /// Print the reference page
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

impl Rules {
    pub(super) fn run(self) -> Result<Status> {
        let Some(name) = self.name else {
            files::print(if self.markdown { reference_page } else { overview })?;
            return Ok(DONE);
        };
        let exact = rules::built_in(&name).or_else(|| rules::built_in(&format!("llvm.{name}")));
        let all = FAMILIES.iter().flat_map(|family| &family.rules);
        let rules: Vec<&Rule> = match exact {
            Some(rule) => vec![rule],
            None => all.filter(|rule| rule.names().any(|known| known.contains(&name))).collect(),
        };
        let repairs: Vec<&Repair> =
            REPAIRS.iter().filter(|it| exact.is_none() && it.name.contains(&name)).collect();
        if rules.is_empty() && repairs.is_empty() {
            let diagnostic = Diagnostic::error(Code::NoRule, format!("no rule for `{name}`"))
                .help("`spirv-mend rules` lists them all");
            return Err(Error::unsupported(diagnostic).into());
        }
        files::print(|out| {
            rules.iter().try_for_each(|rule| explain(out, rule))?;
            repairs.iter().try_for_each(|it| {
                writeln!(out, "{}\n  defect     {}\n  cure       {}", it.name, it.defect, it.cure)
            })
        })?;
        Ok(DONE)
    }
}

fn effects(rule: &Rule) -> String {
    let names = rule.effects.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " "));
    if rule.effects == Effects::empty() {
        "any".into()
    } else {
        names.collect::<Vec<_>>().join(", ")
    }
}

fn is_left_to_producer(rule: &Rule) -> bool {
    rule.marking == Marking::Native
}

fn explain(out: &mut dyn Write, rule: &Rule) -> io::Result<()> {
    writeln!(out, "{}", rule.names().collect::<Vec<_>>().join(", "))?;
    writeln!(out, "  signature  {}\n  effects    {}", rule.signature, effects(rule))?;
    writeln!(out, "  becomes    {}\n  basis      {}", rule.becomes, rule.basis)?;
    if is_left_to_producer(rule) {
        writeln!(out, "  emission   left to the producer, as all of them get it right")?;
    }
    Ok(())
}

fn overview(out: &mut dyn Write) -> io::Result<()> {
    for family in FAMILIES.iter() {
        writeln!(out, "{}", family.title)?;
        for rule in &family.rules {
            writeln!(out, "  {:<40} {} [{}]", rule.name, rule.becomes, rule.basis)?;
        }
    }
    writeln!(out, "Repairs")?;
    REPAIRS.iter().try_for_each(|repair| writeln!(out, "  {:<40} {}", repair.name, repair.defect))
}

fn reference_page(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# Rule reference\n")?;
    writeln!(
        out,
        "`spirv-mend rules --markdown` writes this page from the rule table. [Rules](rules.md) explains accuracy,"
    )?;
    writeln!(
        out,
        "traps and limits, and [the library page](library.md#signatures) the signatures. During emission, an"
    )?;
    writeln!(
        out,
        "intrinsic with a * is left to the producer; `fix` lowers it wherever it meets it."
    )?;
    for family in FAMILIES.iter() {
        writeln!(
            out,
            "\n## {}\n\n| Names | Signature | Becomes | Basis |\n|---|---|---|---|",
            family.title
        )?;
        for rule in &family.rules {
            let mut names: Vec<String> = rule.names().map(|name| format!("`{name}`")).collect();
            names[0] += if is_left_to_producer(rule) { "\\*" } else { "" };
            let signature = rule.signature.to_string().replace(" | ", "` or `");
            writeln!(
                out,
                "| {} | `{signature}` | {} | {} |",
                names.join(" "),
                rule.becomes,
                rule.basis
            )?;
        }
    }
    writeln!(out, "\n## Repairs\n\n| Name | Defect | Cure |\n|---|---|---|")?;
    REPAIRS
        .iter()
        .try_for_each(|it| writeln!(out, "| `{}` | {} | {} |", it.name, it.defect, it.cure))?;
    writeln!(out, "\n## Diagnostic codes\n\n| Code | Meaning |\n|---|---|")?;
    Code::ALL
        .iter()
        .try_for_each(|(code, meaning)| writeln!(out, "| `{}` | {meaning} |", code.name()))
}
