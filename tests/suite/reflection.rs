//! What `inspect` calls a module, and what it says of its interface.

use serde_json::{Value, json};

use crate::support::{self, Suite, Work, add, fixture};

/// spirv-cross's lists, and the kinds of descriptor that are in them.
const LISTS: [(&str, &str); 6] = [
    ("ssbos", "storage-buffer"),
    ("ubos", "uniform-buffer"),
    ("textures separate_images", "combined-image-sampler sampled-image uniform-texel-buffer"),
    ("separate_samplers", "sampler"),
    ("images", "storage-image"),
    ("subpass_inputs", "input-attachment"),
];

pub fn register(suite: &mut Suite) {
    for shader in ["resources.comp", "stages.vert", "shade.frag"] {
        let name = format!("reflection::{shader}");
        suite.add(name, &["glslang", "spirv-cross"], move |work| is_described(work, shader));
    }
    add!(
        suite,
        ["clang-22", "llvm-spirv-19", "clang-19", "objcopy", "script", "spirv-as"],
        a_module_takes_the_name_of_its_symbol,
        a_kernel_shows_its_size_and_modes,
        a_long_name_fits_the_terminal,
    );
}

/// These fields of each item of a list, in an order of their own.
fn table<'a>(items: impl IntoIterator<Item = &'a Value>, fields: &[&str]) -> Vec<String> {
    let row =
        |item: &Value| Value::from_iter(fields.iter().map(|&it| item[it].clone())).to_string();
    let mut rows = Vec::from_iter(items.into_iter().map(row));
    rows.sort();
    rows
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_described(work: &Work, shader: &str) {
    work.copy(&[&format!("reflection/{shader}")]);
    for environment in ["vulkan1.3", "vulkan1.0"] {
        work.sh(&format!("glslang --target-env {environment} {shader} -o s.spv")).ok();
        let theirs = work.sh("spirv-cross s.spv --reflect").ok().json();
        agrees(&work.mend("inspect --json s.spv").ok().json()["modules"][0], &theirs);
    }
    let text = work.mend("inspect s.spv").ok().text();
    let interface = &text[text.find("  shader").unwrap()..text.find("  capabilities").unwrap()];
    support::assert_snapshot(&fixture(&format!("reflection/{shader}.expected")), interface);
}

fn agrees(ours: &Value, theirs: &Value) {
    let mut count = 0;
    for (list, kinds) in LISTS {
        let bindings = items(&ours["bindings"])
            .iter()
            .filter(|it| kinds.split(' ').any(|kind| it["kind"] == kind));
        let (own, their) =
            if list.ends_with("bos") { ("size", "block_size") } else { ("type", "type") };
        let expected = table(
            list.split(' ').flat_map(|it| items(&theirs[it])),
            &["set", "binding", "name", their],
        );
        assert_eq!(table(bindings, &["set", "binding", "name", own]), expected, "{list}");
        count += expected.len();
    }
    assert_eq!(items(&ours["bindings"]).len(), count);
    assert_eq!(
        table(items(&ours["spec_constants"]), &["id", "type", "default"]),
        table(items(&theirs["specialization_constants"]), &["id", "type", "default_value"])
    );
    let block = &theirs["types"][theirs["push_constants"][0]["type"].as_str().unwrap_or_default()];
    let fields = ["name", "type", "offset"];
    assert_eq!(
        table(items(&ours["push_constants"][0]["members"]), &fields),
        table(items(&block["members"]), &fields)
    );

    let kernel = &ours["kernels"][0];
    assert_eq!(
        kernel["stage"].as_str().unwrap()[..4],
        theirs["entryPoints"][0]["mode"].as_str().unwrap()[..]
    );
    for side in ["inputs", "outputs"] {
        assert_eq!(table(items(&kernel[side]), &["name"]), table(items(&theirs[side]), &["name"]));
    }
    if kernel["stage"] == "compute" {
        assert_eq!(
            [&kernel["workgroup_size"], &kernel["workgroup_size_ids"]],
            [&json!([1, 4, 1]), &json!([7, null, null])]
        );
    }
}

fn a_module_takes_the_name_of_its_symbol(work: &Work) {
    work.copy(&["containers/shader.spv"]);
    let array = |name| format!("const char {name}[] = {{\n#embed \"shader.spv\"\n}};\n");
    work.write("data.c", ["blur_data", "sharpen_data"].map(array).concat());
    for target in ["x86_64-linux-gnu", "arm64-apple-macos", "x86_64-windows-msvc"] {
        work.sh(&format!("clang-22 -w -std=c23 --target={target} -c data.c -o data.o")).ok();
        let listing = work.mend("inspect data.o").ok().prints("1  blur_data     compute  ");
        assert!(!listing.text().contains("none"));
        let report = work.mend("inspect data.o --kernel sharp --json").ok().json();
        assert_eq!(
            table(items(&report["modules"]), &["index", "symbol"]),
            [r#"[2,"sharpen_data"]"#]
        );
        work.mend("extract data.o --kernel blur -o out")
            .ok()
            .prints("out/data.o.00001.blur_data.spv");
    }
    work.sh("clang-22 -w -std=c23 -shared -s data.c -o stripped.so").ok();
    work.mend("inspect stripped.so --module 2").ok().prints("symbol          sharpen_data");

    work.sh("clang-22 -w -std=c23 -c data.c; objcopy --redefine-sym blur_data=../../up data.o")
        .ok();
    let written = work.mend("extract data.o --module 1 -o out").ok().text();
    assert_eq!(written.matches('/').count(), 1, "{written}");
}

fn a_kernel_shows_its_size_and_modes(work: &Work) {
    let source = "#pragma OPENCL FP_CONTRACT OFF\n__attribute__((reqd_work_group_size(8, 2, 1)))
        kernel void k(global float *x) { x[0] = x[1] * x[2] + x[3]; }";
    work.write("k.cl", source);
    work.mend("cc clang-19 --target=spirv64 -c k.cl -o k.spv").ok();
    let text = work.mend("inspect k.spv").ok().prints("8 x 2 x 1").prints("ContractionOff").text();
    assert!(!text.contains("none") && !text.contains("imports"), "{text}");
    let kernel = &work.mend("inspect --json k.spv").json()["modules"][0]["kernels"][0];
    assert_eq!(
        [&kernel["stage"], &kernel["workgroup_size"]],
        [&json!("kernel"), &json!([8, 2, 1])]
    );
}

fn a_long_name_fits_the_terminal(work: &Work) {
    let name = format!("_ZTSN4sycl{}3endE", "9namespace".repeat(30));
    let text = support::text_of(fixture("frame.spvasm")).replace("\"k\"", &format!("\"{name}\""));
    work.assemble("k.spv", &text, "1.2");
    work.write("same.spv", work.read("k.spv"));
    for paths in ["k.spv", "k.spv same.spv"] {
        let shown = work.sh(&format!(
            "script -qec 'stty cols 72 rows 24; spirv-mend inspect {paths} 2>log' /dev/null"
        ));
        let shown = shown.ok().prints("  sycl::namespace").prints("::end").text();
        assert_eq!(shown.lines().map(str::len).max(), Some(72), "{shown}");
    }
    assert_eq!(work.mend("inspect --json k.spv").json()["modules"][0]["kernels"][0]["name"], *name);
}
