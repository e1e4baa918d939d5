//! ELF, COFF, PE and Mach-O files, by their sections.

use std::cell::LazyCell;

use object::{FileKind, Object, ObjectSection, SectionKind};

use super::symbols::Symbols;
use super::{Content, Member, Part, Reader, raw, search};
use crate::diagnostic::Result;
use crate::files::Bytes;
use crate::module::is_bitcode;

/// `None` if `bytes` are no object file.
pub(super) fn read(reader: &mut Reader, bytes: &Bytes) -> Result<Option<Content>> {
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
    let sections =
        file.sections().filter_map(|section| {
            let label =
                String::from_utf8_lossy(section.name_bytes().unwrap_or_default()).into_owned();
            let (offset, size) = section.file_range()?;
            let is_data = !matches!(
                section.kind(),
                SectionKind::Text | SectionKind::Metadata | SectionKind::Debug
            );
            (is_for_offloading(&label) || (is_data && !label.starts_with(".debug")))
                .then_some(Member { label, offset, size })
        });
    let mut sections = reader.members(bytes, sections.collect(), read_section)?;
    name_after_symbols(&mut sections, &file, bytes);
    Ok(Some(Content::Group(sections, None)))
}

/// A bundle is left out: its symbol is the compiler's, and says nothing of the modules in it.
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
