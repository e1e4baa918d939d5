//! Each row of the table of quirks, against each stock producer.

use std::process::Command;

use crate::support::{
    INTEL, MEND, RUNTIME, Suite, TRIPLE, Work, counting, fixture, fixtures, headers, hex_words,
    runtime_for_all_extensions, takes_pointers_of, text_of, version_of, words,
};

const PRODUCERS: [&str; 7] = [
    "llvm-spirv-15",
    "llvm-spirv-19",
    "llvm-spirv-21",
    "llvm-spirv-22",
    "llc-21",
    "llc-22",
    "clang-23",
];

/// A row as the reference page has it.
#[derive(Clone)]
struct Quirk {
    name: String,
    producers: String,
}

impl Quirk {
    fn all() -> Vec<Self> {
        let page = Command::new(MEND).args(["rules", "--markdown"]).output().unwrap().stdout;
        let page = String::from_utf8(page).unwrap();
        let table = page.split("\n## ").find(|it| it.starts_with("Producer quirks")).unwrap();
        let rows = table.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | "));
        rows.map(|(name, rest)| Self {
            name: name.into(),
            producers: rest.split(" | ").next().unwrap().into(),
        })
        .collect()
    }

    fn is_claimed_for(&self, producer: &str) -> bool {
        let family = if producer.starts_with("llvm-spirv") { "llvm-spirv" } else { "LLVM" };
        self.producers == "all"
            || self.producers.contains(&format!("{family} {}", version_of(producer)))
    }
}

pub fn register(suite: &mut Suite) {
    let quirks = Quirk::all();
    let mut names: Vec<String> = quirks.iter().map(|it| it.name.clone()).collect();
    suite.add("quirks::each_has_a_reproducer", &[], move |_| {
        names.sort();
        assert_eq!(names, fixtures("quirks", "ll").into_iter().map(|it| it.0).collect::<Vec<_>>());
    });
    let renamed = quirks.iter().find(|it| it.name == "altera-extension").unwrap();
    for (quirk, producer) in quirks.iter().flat_map(|quirk| PRODUCERS.map(|it| (quirk.clone(), it)))
    {
        let vendor = if renamed.is_claimed_for(producer) { "ALTERA" } else { "INTEL" };
        let name = format!("quirks::{}::{producer}", quirk.name);
        let ir = text_of(fixture(&format!("quirks/{}.ll", quirk.name)));
        if !takes_pointers_of(producer, &ir) {
            continue;
        }
        let args = own_arguments(&ir, producer);
        let runtime = match headers(&ir, "runtime")[..] {
            [INTEL] => INTEL,
            _ if args.is_empty() => RUNTIME,
            _ => runtime_for_all_extensions(producer),
        };
        suite.add(name, &[producer, "spirv-val", runtime], move |work| {
            work.run_on(runtime);
            let stock = Stock { work, producer, vendor };
            let failure = ["-O0", "-O2"].into_iter().find_map(|level| {
                stock.failing_stage(&ir, level, Stage::Run).map(|stage| (level, stage))
            });
            assert_eq!(failure.is_some(), quirk.is_claimed_for(producer), "stock: {failure:?}");
            // That quirk is the producer's refusal of an argument, whatever the kernel is.
            if let Some((level, stage)) = failure.filter(|_| quirk.name != "altera-extension") {
                let control = stock.failing_stage(&control_for(&ir), level, stage);
                assert_eq!(control, None, "the stock tools fail without the quirk too");
            }
            let emitted = work.emit(&ir, &format!("{producer} {args}"));
            if headers(&ir, "refused by").iter().any(|&it| it == "all" || it == producer) {
                emitted.exits(1).says("in function");
            } else {
                emitted.ok();
                assert!(reads_right(work, &ir, "k.spv"));
                for expected in headers(&ir, "expect") {
                    work.assert_computes("k.spv", expected);
                }
            }
        });
    }
}

/// The steps from IR to a result, in order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Stage {
    Produce,
    Validate,
    Run,
}

/// A kernel that has no quirk, with the reproducer's arguments for the producer. A failure proves
/// a quirk only if this gets past the same stage: otherwise a tool or an argument is at fault.
fn control_for(reproducer: &str) -> String {
    let is_argument =
        |line: &&str| line.starts_with("; needs:") || line.starts_with("; translators get:");
    let arguments = Vec::from_iter(reproducer.lines().filter(is_argument)).join("\n");
    format!(
        "{arguments}\n; expect: 2a\n{TRIPLE}
        define spir_kernel void @k(i32 addrspace(1)* %in, i32 addrspace(1)* %out) {{
          store i32 42, i32 addrspace(1)* %out
          ret void
        }}"
    )
}

/// A producer without spirv-mend.
struct Stock<'a> {
    work: &'a Work,
    producer: &'a str,
    /// The vendor in its name of the extension for integers of any width.
    vendor: &'a str,
}

impl Stock<'_> {
    /// The first stage that goes wrong, of those up to `last`.
    fn failing_stage(&self, ir: &str, level: &str, last: Stage) -> Option<Stage> {
        let work = self.work;
        work.bitcode(ir, self.producer);
        // What no runtime takes as it is goes through `fix`, which cannot cure a quirk.
        let needs_fix =
            ["; needs:", "; translators get:", "spirv-mend.1:"].iter().any(|it| ir.contains(it));
        let validate = match needs_fix {
            true => "spirv-mend fix --expand integer-widths stock.spv -o stock.spv",
            false => "spirv-val stock.spv",
        };
        let succeeds = |line: &str| work.sh(line).never_says("panicked").status == Some(0);
        let passes = |stage| match stage {
            Stage::Produce => succeeds(&format!("{} k.bc -o stock.spv", self.command(ir, level))),
            Stage::Validate => succeeds(validate) && reads_right(work, ir, "stock.spv"),
            // A unit without a kernel expects nothing.
            Stage::Run => headers(ir, "expect").into_iter().all(|expected| {
                work.execute("stock.spv", &counting(), 256, 1).status == Some(0)
                    && words(&work.read("out.bin")).starts_with(&hex_words(expected))
            }),
        };
        let stages = [Stage::Produce, Stage::Validate, Stage::Run];
        stages.into_iter().find(|&stage| stage <= last && !passes(stage))
    }

    fn command(&self, ir: &str, level: &str) -> String {
        let producer = self.producer;
        let extension = headers(ir, "needs").pop().map(|it| it.replace("VENDOR", self.vendor));
        let option = extension.map(|it| format!("--spirv-ext=+{it}")).unwrap_or_default();
        match producer {
            "clang-23" => {
                let option = option.replace("--", "-mllvm --");
                format!(
                    "{producer} {level} -Xclang -disable-llvm-passes --target=spirv64 -fno-crash-diagnostics -w {option} -c"
                )
            }
            "llc-21" | "llc-22" => {
                format!("{producer} {level} -mtriple=spirv64 -filetype=obj {option}")
            }
            _ => format!("{producer} {option} {}", own_arguments(ir, producer)),
        }
    }
}

/// For what no result can show, a reproducer says which text its module has `always` or `never`.
fn reads_right(work: &Work, ir: &str, module: &str) -> bool {
    let listing = work.sh(&format!("spirv-dis {module}")).text();
    headers(ir, "always").iter().all(|text| listing.contains(text))
        && !headers(ir, "never").iter().any(|text| listing.contains(text))
}

fn own_arguments(ir: &str, producer: &str) -> String {
    if producer.starts_with("llvm-spirv") {
        headers(ir, "translators get").join(" ")
    } else {
        String::new()
    }
}
