//! Dependencies point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::{Suite, Work, add, repository, text_of};

/// The top-level modules. Each may use only those before it.
const LAYERS: &str = "diagnostic symbol overload opencl_c module target builder marker rules linked cleanup validator dump \
    options files llvm quirks passes settings gate fix check inspect disassemble json baseline container inputs emit api cli";

pub fn register(suite: &mut Suite) {
    add!(suite, [], each_layer_uses_only_lower_ones, no_two_files_import_each_other);
}

/// The code of each file, by its module's path.
fn sources(folder: &Path, module: &str, found: &mut BTreeMap<String, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_stem().unwrap().to_str().unwrap() {
            name if path.is_dir() => sources(&path, &format!("{module}::{name}"), found),
            "lib" | "main" | "tests" => {}
            name => {
                let code = text_of(&path);
                let code = code.lines().filter(|line| !line.trim_start().starts_with("//"));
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

/// The names that follow `prefix` in some code, alone or in braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> BTreeSet<&'a str> {
    let first_word =
        |text: &'a str| text.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let lists = code.split(prefix).skip(1).map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap(),
        None => rest.split(',').next().unwrap(),
    });
    lists.flat_map(|list| list.split(',')).filter_map(first_word).collect()
}

fn each_layer_uses_only_lower_ones(_: &Work) {
    let rank = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    for (module, code) in all_sources() {
        let own = rank(module.split("::").nth(1).unwrap())
            .unwrap_or_else(|| panic!("{module} has no layer"));
        for used in names_after(&code, "crate::") {
            assert!(rank(used).is_none_or(|used| used <= own), "{module} uses {used}");
        }
    }
}

fn no_two_files_import_each_other(_: &Work) {
    let sources = all_sources();
    let mut edges = BTreeSet::new();
    for (module, code) in &sources {
        let parent = module.rsplit_once("::").unwrap().0;
        let siblings =
            names_after(code, "super::").into_iter().map(|name| format!("{parent}::{name}"));
        let by_full_path =
            sources.keys().filter(|other| code.contains(&format!("{other}::"))).cloned();
        let is_related = |other: &String| module.starts_with(other) || other.starts_with(module);
        edges.extend(
            siblings
                .chain(by_full_path)
                .filter(|it| !is_related(it))
                .map(|it| (module.clone(), it)),
        );
    }
    assert!(edges.contains(&("crate::emit::emitter".into(), "crate::emit::attempt".into())));
    let mutual = edges.iter().filter(|(a, b)| edges.contains(&(b.clone(), a.clone())));
    let mutual = Vec::from_iter(mutual);
    assert!(mutual.is_empty(), "{mutual:?}");
}
