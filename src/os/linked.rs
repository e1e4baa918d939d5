//! Finds a shared library that a program runs with, as the dynamic loader would.

use std::fs::File;
use std::path::{Path, PathBuf};

use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, FileHeader64};
use object::read::elf::FileHeader;
use object::{Endianness, ReadCache};

/// The library's path, or its bare name if it lies where the loader looks anyway. `None` for a
/// program that is linked statically, and for a script.
pub(crate) fn library(program: &Path, is_wanted: impl Fn(&str) -> bool) -> Option<PathBuf> {
    let program = program.canonicalize().ok()?;
    let data = ReadCache::new(File::open(&program).ok()?);
    let header = FileHeader64::<Endianness>::parse(&data).ok()?;
    let endian = header.endian().ok()?;
    let table = header.sections(endian, &data).ok()?.dynamic_table(endian, &data).ok()?;
    let strings = |tag| {
        let entries = table.iter().filter(move |entry| entry.tag == tag);
        entries.filter_map(|entry| str::from_utf8(table.string(entry).ok()?).ok())
    };
    let name = strings(DT_NEEDED).find(|name| is_wanted(name))?;
    let origin = program.parent()?.to_str()?;
    let expand = |list: &str| list.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
    let lists = strings(DT_RPATH).map(expand).chain(std::env::var("LD_LIBRARY_PATH"));
    let lists: Vec<String> = lists.chain(strings(DT_RUNPATH).map(expand)).collect();
    let folders = lists.iter().flat_map(|list| list.split(':')).filter(|folder| !folder.is_empty());
    let found = folders.map(|folder| Path::new(folder).join(name)).find(|path| path.is_file());
    Some(found.unwrap_or_else(|| name.into()))
}
