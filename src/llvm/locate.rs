//! Finds the libLLVM that a program runs with, as the dynamic loader would.

use std::fs::File;
use std::path::{Path, PathBuf};

use object::elf::{DT_NEEDED, DT_RPATH, DT_RUNPATH, FileHeader64};
use object::read::elf::FileHeader;
use object::{Endianness, ReadCache};

/// The library's path, or its bare name if it lies where the loader looks anyway. `None` for a
/// program that is linked statically, and for a script.
pub(crate) fn library_of(program: &Path) -> Option<PathBuf> {
    let program = program.canonicalize().ok()?;
    let data = ReadCache::new(File::open(&program).ok()?);
    let header = FileHeader64::<Endianness>::parse(&data).ok()?;
    let endian = header.endian().ok()?;
    let table = header.sections(endian, &data).ok()?.dynamic_table(endian, &data).ok()?;
    let strings = |tag| {
        let entries = table.iter().filter(move |entry| entry.tag == tag);
        entries.filter_map(|entry| str::from_utf8(table.string(entry).ok()?).ok())
    };
    // `libLLVMSPIRVLib.so` starts the same way.
    let name =
        strings(DT_NEEDED).find(|it| it.starts_with("libLLVM-") || it.starts_with("libLLVM."))?;
    let origin = program.parent()?.to_str()?;
    let expand = |list: &str| list.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
    let lists = strings(DT_RPATH).map(expand).chain(std::env::var("LD_LIBRARY_PATH"));
    let lists: Vec<String> = lists.chain(strings(DT_RUNPATH).map(expand)).collect();
    let folders = lists.iter().flat_map(|list| list.split(':')).filter(|folder| !folder.is_empty());
    let found = folders.map(|folder| Path::new(folder).join(name)).find(|path| path.is_file());
    Some(found.unwrap_or_else(|| name.into()))
}

/// The major version of the libLLVM that a program is linked to, from a name such as
/// `libLLVM-15.so.1` or `libLLVM.so.19.1`.
pub(crate) fn version_of(program: &Path) -> Option<u32> {
    let name = library_of(program)?.file_name()?.to_str()?.to_owned();
    name.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())
}
