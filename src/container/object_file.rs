//! ELF, COFF, PE and Mach-O files, by their sections.

use std::cell::LazyCell;

use object::macho::{FatArch32, FatArch64};
use object::read::macho::{FatArch, MachOFatFile};
use object::{FileKind, Object, ObjectSection, SectionKind};

use super::symbols::Symbols;
use super::{Content, Member, Part, Reader, raw, search};
use crate::diagnostic::Result;
use crate::module::is_bitcode;
use crate::os::files::Bytes;

/// `None` if `bytes` are no object file.
pub(super) fn read(reader: &mut Reader, bytes: &Bytes) -> Result<Option<Content>> {
    if let Some(members) =
        architectures::<FatArch32>(bytes).or_else(|| architectures::<FatArch64>(bytes))
    {
        return Ok(Some(Content::Group(reader.members(bytes, members, Reader::member)?, None)));
    }
    let file = match (object::File::parse(&**bytes), FileKind::parse(&**bytes)) {
        (Ok(file), _) => file,
        (
            Err(cause),
            Ok(FileKind::Elf32 | FileKind::Elf64 | FileKind::MachO32 | FileKind::MachO64),
        ) => {
            // The modules may be whole although the section table is not.
            let found = reader.nested(bytes.clone(), String::new(), |reader, all| {
                search::read_section(reader, all, false)
            })?;
            let damage = reader.damaged(
                bytes,
                String::new(),
                &format!("the object file is truncated or damaged: {cause}"),
            )?;
            return Ok(Some(Content::Group(vec![damage, found], None)));
        }
        // The magic numbers of the other formats are too short to prove anything.
        _ => return Ok(None),
    };
    if file.sections().next().is_none() {
        return search::read_section(reader, bytes, false).map(Some);
    }
    let sections = file.sections().filter_map(|section| {
        let label = String::from_utf8_lossy(section.name_bytes().unwrap_or_default()).into_owned();
        let (offset, size) = section.file_range()?;
        let is_debug = section.kind() == SectionKind::Debug || label.starts_with(".debug");
        (is_for_offloading(&label) || !(is_debug || section.kind() == SectionKind::Metadata))
            .then_some(Member { label, offset, size })
    });
    let mut parts = reader.members(bytes, sections.collect(), read_section)?;
    name_after_symbols(&mut parts, &file, bytes);

    // Installers and single-file programs keep their payload behind the last section.
    let ranges = file.sections().filter_map(|section| section.file_range());
    let end = ranges.map(|(offset, size)| offset.saturating_add(size)).max().unwrap_or(0);
    let appended = bytes.slice(end.min(bytes.len() as u64) as usize..bytes.len());
    let appended = reader.nested(appended, "appended data".into(), search::read_appended)?;
    parts.extend(Some(appended).filter(|part| !part.is_empty()));
    Ok(Some(Content::Group(parts, None)))
}

/// The Mach-O files in a universal binary. Java's class files have the same magic number.
fn architectures<Fat: FatArch>(bytes: &[u8]) -> Option<Vec<Member>> {
    let members = MachOFatFile::<Fat>::parse(bytes).ok()?.arches().iter().map(|arch| {
        let (offset, size) = arch.file_range();
        let label = format!("{:?}", arch.architecture());
        arch.data(bytes).is_ok().then_some(Member { label, offset, size })
    });
    members.collect::<Option<Vec<_>>>().filter(|members| !members.is_empty())
}

/// Names parts after the symbols that cover them. Bundles are skipped, since their symbols are
/// compiler-generated.
fn name_after_symbols(sections: &mut [Part], file: &object::File, bytes: &Bytes) {
    let symbols = LazyCell::new(|| Symbols::of(file));
    for section in sections {
        let Content::Group(parts, _) = &mut section.content else { continue };
        for part in parts {
            if matches!(part.content, Content::Module | Content::ReadOnly(_)) {
                part.symbol = symbols.covering(part.bytes.range_in(bytes).start as u64);
            }
        }
    }
}

fn is_for_offloading(section: &str) -> bool {
    ["__CLANG_OFFLOAD_BUNDLE__", ".hip_fat", "__hip_fatbin", ".llvm.offloading"]
        .iter()
        .any(|it| section.starts_with(it))
}

fn read_section(reader: &mut Reader, bytes: Bytes, name: String) -> Result<Part> {
    let is_one_module = name == ".spv" || name.starts_with("__openmp_offload_spirv_");
    let is_for_offloading = is_for_offloading(&name);
    reader.nested(bytes, name, |reader, bytes| {
        if is_one_module && raw::starts_like_module(bytes) {
            Ok(Content::Module)
        } else if is_for_offloading && is_bitcode(bytes) {
            Ok(Content::bitcode())
        } else {
            search::read_section(reader, bytes, is_for_offloading)
        }
    })
}
