//! `spirv-mend rules`.

use std::io::{self, Write};

use super::{reference, render};
use crate::diagnostic::Result;
use clap::Args;

use super::status::{DONE, Status};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::passes::repair::Repair;
use crate::passes::repairs;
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
            render::print(if self.markdown { reference::write } else { overview })?;
            return Ok(DONE);
        };
        let exact = rules::built_in(&name).or_else(|| rules::built_in(&format!("llvm.{name}")));
        let all = FAMILIES.iter().flat_map(|family| &family.rules);
        let rules: Vec<&Rule> = match exact {
            Some(rule) => vec![rule],
            None => all.filter(|rule| rule.names().any(|known| known.contains(&name))).collect(),
        };
        let mendings: Vec<&Repair> =
            repairs().filter(|it| exact.is_none() && it.name.contains(&name)).collect();
        if rules.is_empty() && mendings.is_empty() {
            let diagnostic = Diagnostic::error(Code::NoRule, format!("no rule for `{name}`"))
                .help("`spirv-mend rules` lists them all");
            return Err(Error::unsupported(diagnostic));
        }
        render::print(|out| {
            rules.iter().try_for_each(|rule| explain(out, rule))?;
            mendings.iter().try_for_each(|it| {
                writeln!(out, "{}\n  defect     {}\n  cure       {}", it.name, it.defect, it.cure)?;
                writeln!(out, "  basis      {}", it.basis)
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

fn explain(out: &mut dyn Write, rule: &Rule) -> io::Result<()> {
    writeln!(out, "{}", rule.names().collect::<Vec<_>>().join(", "))?;
    writeln!(out, "  signature  {}\n  effects    {}", rule.signature, effects(rule))?;
    writeln!(out, "  becomes    {}\n  basis      {}", rule.becomes, rule.basis)?;
    writeln!(out, "  in shaders {}", reference::in_shaders(rule))?;
    if rule.marking == Marking::Native {
        writeln!(out, "  emission   left to the producer, unless that has a quirk for it")?;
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
    repairs().try_for_each(|repair| writeln!(out, "  {:<40} {}", repair.name, repair.defect))
}
