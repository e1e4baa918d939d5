//! The modules in `spirv-fixtures/modules`, each with what `fix` makes of it. That folder's README
//! has the format.

use std::path::Path;

use crate::support::{self, INTEL, RUNTIME, Suite, Work, fixture, fixtures, headers, text_of};

pub fn register(suite: &mut Suite) {
    for (name, path) in fixtures("modules", "spvasm") {
        let runtime = if text_of(&path).contains("Untyped") { INTEL } else { RUNTIME };
        suite.add(format!("modules::{name}"), &["spirv-as", "spirv-val", runtime], move |work| {
            check(work, &path)
        });
    }
}

/// Assembles a fixture into `in.spv`, and returns its text.
pub fn assemble(work: &Work, path: &Path) -> String {
    let text = text_of(path);
    let mut whole = text.clone();
    if !text.contains("OpMemoryModel") {
        let own = path.with_file_name("frame.spvasm");
        whole = text_of(if own.exists() { own } else { fixture("frame.spvasm") });
        for section in text.split("; -- ").skip(1) {
            let slot = format!("; -- {}\n", section.lines().next().unwrap());
            assert!(whole.contains(&slot), "the frame has no `{slot}`");
            whole = whole.replace(&slot, &format!("; {section}"));
        }
    }
    let versions = [headers(&text, "version"), headers(&whole, "version")].concat();
    work.assemble("in.spv", &whole, versions.first().unwrap_or(&"1.2"));
    if let [generator] = headers(&text, "generator")[..] {
        let mut module = support::words(&work.read("in.spv"));
        module[2] = u32::from_str_radix(generator, 16).unwrap();
        work.write("in.spv", support::bytes(&module));
    }
    text
}

/// Assembles a kernel that calls these functions, each of which multiplies integers as floats.
pub fn with_faults(work: &Work, module: &str, functions: &[&str]) {
    let each = |line: fn(usize, &str) -> String| {
        String::from_iter(functions.iter().enumerate().map(|(n, name)| line(n, name) + "\n"))
    };
    let text = format!(
        "; -- annotations\n%file = OpString \"k.cl\"\n{}; -- globals\n%type = OpTypeFunction %void\n\
         ; -- kernel\n{}; -- after\n{}",
        each(|n, name| format!("OpName %f{n} \"{name}\"")),
        each(|n, _| format!("%call{n} = OpFunctionCall %void %f{n}")),
        each(|n, _| format!(
            "%f{n} = OpFunction %void None %type\n%block{n} = OpLabel\nOpLine %file {} 1\n\
             %bad{n} = OpFMul %u32 %c1 %c2\nOpReturn\nOpFunctionEnd",
            n + 1
        )),
    );
    work.write("faults.spvasm", text);
    assemble(work, &work.path("faults.spvasm"));
    work.write(module, work.read("in.spv"));
}

fn check(work: &Work, path: &Path) {
    let text = assemble(work, path);
    let flags = headers(&text, "flags").join(" ");
    let fixed = work.mend(&format!("fix in.spv -o out.spv {flags}"));
    let mut transcript = format!("{}exit {}\n", fixed.stderr, fixed.status.unwrap());
    assert_eq!(work.exists("out.spv"), fixed.status == Some(0));
    if work.exists("out.spv") {
        let (before, after) = (work.dis("in.spv"), work.dis("out.spv"));
        let diff = similar::TextDiff::from_lines(&before, &after);
        transcript += &diff.unified_diff().context_radius(1).to_string();
        work.mend(&format!("fix out.spv -o again.spv {flags}")).ok();
        assert!(work.read("out.spv") == work.read("again.spv"), "a second fix changed the module");
    }
    support::assert_snapshot(&path.with_extension("expected"), &transcript);
    for name in headers(&text, "repairs").iter().flat_map(|names| names.split(' ')) {
        assert!(fixed.stderr.contains(name));
        // Dropping the debug records would cure any defect in them.
        let skipped = format!("--no-repair={name},debug-records");
        work.mend(&format!("fix in.spv -o unmended.spv {flags} {skipped}"))
            .exits(1)
            .says("spirv-val");
    }
    if let [expected] = headers(&text, "expect")[..] {
        work.assert_computes("out.spv", expected);
    }
}
