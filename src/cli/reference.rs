//! Generates the reference page from the tables of rules, repairs, quirks and passes.

use std::io::{self, Write};

use crate::diagnostic::Code;
use crate::ir::quirks::{Cure, MEASURED, QUIRKS};
use crate::ir::{self, Role};
use crate::passes::{self, repairs};
use crate::rules::{FAMILIES, InShaders, Marking, Rule};

const INTRODUCTION: &str = "\
# Rule reference

`spirv-mend rules --markdown` writes this page from the tables. [Rules](rules.md) explains accuracy,
traps and limits, and [the library page](library.md#signatures) the signatures. During emission, a
row with a * after its first name is left to the producer, unless that has a quirk for it; `fix`
lowers it wherever it meets it. Within a name, * is any text. OpenCL C's names are mangled. Each rule
works in kernels; [in shaders](shaders.md), an OpenCL.std function stands for its equivalent.
In a repair's basis, a number ends the identifier of one of Vulkan's rules, as in `VUID-StandaloneSpirv-None-10684`.";

pub(super) fn write(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{INTRODUCTION}")?;
    for family in FAMILIES.iter() {
        let rows = family.rules.iter().map(|rule| {
            let mut names: Vec<String> = rule.names().map(code).collect();
            names[0] += if rule.marking == Marking::Native { "\\*" } else { "" };
            let signature = code(&rule.signature.to_string().replace(" | ", "` or `"));
            [
                names.join(" "),
                signature,
                rule.becomes.clone(),
                in_shaders(rule).into(),
                rule.basis.into(),
            ]
        });
        table(out, family.title, ["Names", "Signature", "Becomes", "In shaders", "Basis"], rows)?;
    }
    let rows =
        repairs().map(|it| [code(it.name), it.defect.into(), it.cure.into(), it.basis.into()]);
    table(out, "Repairs", ["Name", "Defect", "Cure", "Basis"], rows)?;

    let rows = QUIRKS.iter().map(|quirk| {
        let versions: Vec<String> = quirk.versions.iter().map(ToString::to_string).collect();
        let versions = if quirk.versions == MEASURED { "all".into() } else { versions.join(", ") };
        let (cure, elsewhere) = match quirk.cure {
            Cure::Safe(cure) => (cure, "always"),
            Cure::OnlyIfKnown(cure) => (cure, "as the nearest"),
        };
        [code(quirk.name), versions, quirk.fault.into(), cure.into(), elsewhere.into()]
    });
    table(out, "Producer quirks", ["Name", "Producers", "Fault", "Cure", "Other versions"], rows)?;

    let rows = ir::STEPS.iter().map(|step| {
        let role = match step.pass.role {
            Role::Prepare => "prepares",
            Role::Mark => "marks",
            Role::Retry { .. } => "retries",
        };
        [code(step.pass.name), role.into(), codes(step.follows)]
    });
    table(out, "Passes on IR", ["Pass", "Role", "Must follow"], rows)?;
    let rows = passes::STEPS.iter().map(|step| [code(step.pass.name()), codes(step.follows)]);
    table(out, "Passes on SPIR-V", ["Pass", "Must follow"], rows)?;

    let rows = Code::ALL.iter().map(|(it, meaning)| [code(it.name()), (*meaning).into()]);
    table(out, "Diagnostic codes", ["Code", "Meaning"], rows)
}

pub(super) fn in_shaders(rule: &Rule) -> &'static str {
    match rule.in_shaders {
        InShaders::Works => "yes",
        InShaders::NotOnDoubles => "not on doubles",
        InShaders::ByTypes => "where the types fit",
        InShaders::Never => "no",
    }
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn codes(names: &[&str]) -> String {
    Vec::from_iter(names.iter().map(|it| code(it))).join(" ")
}

fn table<const N: usize>(
    out: &mut dyn Write,
    title: &str,
    columns: [&str; N],
    mut rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    writeln!(out, "\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(N))?;
    rows.try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))
}
