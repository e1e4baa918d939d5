//! The examples in `spirv-fixtures/rules`, and the reference page. That folder's README has the
//! format.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::support::differential::Scalar;
use crate::support::shader::{items, split_type};
use crate::support::{
    self, INTEL, KERNEL, PRODUCERS, RUNTIME, Suite, TRIPLE, UNTYPED, Work, add, fixtures, text_of,
};

pub fn register(suite: &mut Suite) {
    for (family, path) in fixtures("rules", "calls") {
        let runs = PRODUCERS.map(|producer| (producer, producer, false));
        for (name, producer, all_marked) in
            runs.into_iter().chain([("all_marked", PRODUCERS[0], true)])
        {
            let text = text_of(&path);
            suite.add(format!("rules::{family}::{name}"), &[producer, RUNTIME], move |work| {
                run(work, &text, producer, all_marked)
            });
        }
        for producer in UNTYPED {
            let text = text_of(&path);
            suite.add(format!("rules::{family}::{producer}"), &[producer, INTEL], move |work| {
                run(work, &text, producer, false)
            });
        }
    }
    add!(
        suite,
        [],
        every_row_has_a_fixture,
        the_reference_page_is_current,
        a_rule_is_found_by_any_spelling
    );
}

const SLOT: usize = 64;

fn run(work: &Work, text: &str, producer: &str, all_marked: bool) {
    let (mut globals, mut body, mut checks) = (BTreeSet::new(), String::new(), Vec::new());
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')) {
        if line.starts_with(['@', '!']) {
            globals.insert(line.to_owned());
            continue;
        }
        let (code, expected) =
            line.split_once(" => ").or(line.split_once(" ~> ")).unwrap_or((line, ""));
        let mut code = code.to_owned();
        if let Some((head, call)) = code.split_once("call ") {
            let (result, call) = split_type(call);
            let (name, args) =
                call.trim_start_matches('@').strip_suffix(')').unwrap().split_once('(').unwrap();
            let is_marked = all_marked && !args.contains("metadata") && !name.starts_with('"');
            let name = if is_marked { format!("\"spirv-mend.1:{name}\"") } else { name.into() };
            let types = if name == "llvm.fake.use" {
                "...".into()
            } else {
                Vec::from_iter(items(args).into_iter().map(|arg| split_type(arg).0)).join(", ")
            };
            globals.insert(format!("declare {result} @{name}({types})"));
            code = format!("{head}call {result} ({types}) @{name}({args})");
        }
        if expected.is_empty() {
            writeln!(body, "{code}").unwrap();
            continue;
        }
        let (n, (ty, expected)) = (checks.len(), split_type(expected));
        writeln!(body, "%r{n} = {code}").unwrap();
        for (slot, mut value, mut ty) in
            [(2 * n, format!("%r{n}"), ty), (2 * n + 1, expected.into(), ty)]
        {
            if ty == "i1" {
                writeln!(body, "%b{slot} = select i1 {value}, i8 1, i8 2").unwrap();
                (value, ty) = (format!("%b{slot}"), "i8");
            }
            writeln!(
                body,
                "%p{slot} = getelementptr i8, ptr addrspace(1) %out, i64 {}",
                slot * SLOT
            )
            .unwrap();
            writeln!(body, "store {ty} {value}, ptr addrspace(1) %p{slot}").unwrap();
        }
        checks.push(line);
    }
    let globals = Vec::from_iter(globals).join("\n");
    work.emit(&format!("{TRIPLE}\n{globals}\n{KERNEL} {{\n{body}ret void\n}}"), producer).ok();
    let output = work.launch("k.spv", &support::counting(), 2 * SLOT * checks.len(), 1);
    let wrong = checks.iter().zip(output.chunks(2 * SLOT)).filter_map(|(line, slots)| {
        let (actual, expected) = slots.split_at(SLOT);
        let number = |bytes: &[u8]| u128::from_le_bytes(*bytes.first_chunk().unwrap());
        let is_right = match line.split_once(" ~> ") {
            Some((_, expected_text)) => {
                let float = Scalar::Float(if expected_text.starts_with("float") { 32 } else { 64 });
                float.agree(number(actual), number(expected), 16)
            }
            None => actual == expected,
        };
        (!is_right).then(|| format!("{line}\n    gave {:x}", number(actual)))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn every_row_has_a_fixture(work: &Work) {
    let files =
        [fixtures("rules", "calls"), fixtures("modules", "spvasm"), fixtures("constructs", "cl")]
            .concat();
    let text: String = files.iter().map(|(_, path)| text_of(path)).collect();
    let names = text
        .split(['@', '"', ':', ' '])
        .map(|rest| rest.split(['(', ';', '\n', ' ']).next().unwrap());
    let names: BTreeSet<&str> = names.collect();
    let page = work.mend("rules --markdown").ok().text();
    let rows = page
        .split("## Repairs")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("| `"));
    let rows: BTreeSet<&str> = rows.map(|row| row.split('`').next().unwrap()).collect();
    let row_of = |name: &str| {
        rows.iter().rfind(|row| name == **row || name.starts_with(&format!("{row}."))).copied()
    };
    let family_of = |name: &str| {
        let explained = work.mend(&format!("rules {name}")).text();
        rows.get(explained.split([',', '\n']).next()?).copied()
    };
    let covered: BTreeSet<&str> = names
        .into_iter()
        .filter_map(|name| if name.starts_with("_Z") { family_of(name) } else { row_of(name) })
        .collect();
    assert!(rows.len() > 200);
    assert_eq!(rows.difference(&covered).collect::<Vec<_>>(), [&""; 0]);
}

fn the_reference_page_is_current(work: &Work) {
    support::assert_snapshot(
        &support::repository("docs/reference.md"),
        &work.mend("rules --markdown").ok().text(),
    );
}

fn a_rule_is_found_by_any_spelling(work: &Work) {
    for name in ["prefetch", "llvm.prefetch.p1i8", "spirv.llvm_prefetch_p1"] {
        work.mend(&format!("rules {name}")).ok().prints("erased").prints("LangRef");
    }
    work.mend("rules phi-parents").ok().prints("OpPhi");
    work.mend("rules llvm.nvvm.barrier0").exits(1).says("no rule");
}
