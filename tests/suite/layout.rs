//! Dependencies point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::{Suite, Work, add, repository, text_of};

/// The top-level modules. Each may use only those before it.
const LAYERS: &str = "diagnostic names module target builder marker rules spirv_val options passes \
    validate driver inspect report api os llvm ir container inputs compile cli";

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        [],
        each_layer_uses_only_lower_ones,
        no_file_imports_one_that_imports_it,
        the_command_line_is_switched_in_one_file,
    );
}

/// The code of each file, by its module's path.
fn sources(folder: &Path, module: &str, found: &mut BTreeMap<String, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_stem().unwrap().to_str().unwrap() {
            name if path.is_dir() => sources(&path, &format!("{module}::{name}"), found),
            "lib" | "main" | "tests" => {}
            name => {
                let code = text_of(&path);
                let code = code.split("#[cfg(test)]\nmod ").next().unwrap().lines();
                let code = code.filter(|line| !line.trim_start().starts_with("//"));
                let module =
                    if name == "mod" { module.into() } else { format!("{module}::{name}") };
                found.insert(module, code.collect::<Vec<_>>().join("\n"));
            }
        }
    }
}

fn all_sources() -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    sources(&repository("src"), "crate", &mut found);
    found
}

/// The paths in a module's code that start with `crate` or `super`, from the crate's root.
fn paths(module: &str, code: &str) -> BTreeSet<String> {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
    let mut paths = BTreeSet::new();
    for (start, base) in [("crate::", "crate"), ("super::", module.rsplit_once("::").unwrap().0)] {
        for rest in code.split(start).skip(1) {
            let (head, tail) = rest.split_at(rest.find(|c| !is_in_path(c)).unwrap_or(rest.len()));
            let list = tail.strip_prefix('{').filter(|_| head.is_empty() || head.ends_with("::"));
            let ends = list.map_or("", |it| it.split('}').next().unwrap()).split(',');
            paths.extend(ends.map(|end| format!("{base}::{head}{}", end.trim())));
        }
    }
    paths
}

fn each_layer_uses_only_lower_ones(_: &Work) {
    let rank = |path: &str| LAYERS.split(' ').position(|it| Some(it) == path.split("::").nth(1));
    for (module, code) in all_sources() {
        let own = rank(&module).unwrap_or_else(|| panic!("{module} has no layer"));
        for used in paths(&module, &code) {
            assert!(rank(&used).is_none_or(|used| used <= own), "{module} uses {used}");
        }
    }
}

/// Not even by way of others. A folder's `mod.rs` and its own files may use each other.
fn no_file_imports_one_that_imports_it(_: &Work) {
    let sources = all_sources();
    let is_within =
        |path: &str, module: &str| format!("{path}::").starts_with(&format!("{module}::"));
    let mut imports = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (module, code) in &sources {
        let files = paths(module, code).into_iter().filter_map(|path| {
            sources.keys().map(String::as_str).rfind(|file| is_within(&path, file))
        });
        imports.insert(
            module,
            files.filter(|it| !is_within(module, it) && !is_within(it, module)).collect(),
        );
    }
    assert!(imports["crate::compile::emitter"].contains("crate::compile::attempt"));
    // What remains after taking away files that import nothing or are not imported lies on a cycle.
    loop {
        let (before, count) = (imports.clone(), imports.len());
        imports.retain(|file, used| {
            used.iter().any(|it| before.contains_key(it))
                && before.values().any(|it| it.contains(file))
        });
        if imports.len() == count {
            break;
        }
    }
    assert_eq!(Vec::from_iter(imports.into_keys()), [""; 0]);
}

fn the_command_line_is_switched_in_one_file(_: &Work) {
    let switching =
        all_sources().into_iter().filter(|(_, code)| code.contains("feature = \"cli\""));
    assert_eq!(Vec::from_iter(switching.map(|it| it.0)), [""; 0]);
}
