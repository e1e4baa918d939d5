//! Finds the host program's symbol for the data that holds a module.

use std::borrow::Cow;

use object::{ExportTarget, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::budget::MAX_NAME;

struct Symbol<'a> {
    /// Its offset in the file.
    start: u64,
    size: u64,
    is_global: bool,
    name: Cow<'a, [u8]>,
}

/// Symbols by offset. Of those at one offset, the most informative comes last.
pub(super) struct Symbols<'a>(Vec<Symbol<'a>>);

impl<'a> Symbols<'a> {
    pub(super) fn of(file: &object::File<'a>) -> Self {
        let is_mach_o = file.format() == object::BinaryFormat::MachO;
        let listed = file.symbols().chain(file.dynamic_symbols()).filter_map(|symbol| {
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            let name = symbol.name_bytes().ok().filter(|name| !is_landmark(name))?;
            (!matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File)).then_some(Symbol {
                start: place_in(&section, symbol.address())?,
                size: symbol.size(),
                is_global: symbol.is_global(),
                name: name.strip_prefix(b"_").filter(|_| is_mach_o).unwrap_or(name).into(),
            })
        });
        let mut symbols: Vec<Symbol> = listed.chain(exported_by_dll(file)).collect();
        symbols.sort_by_key(|it| (it.start, it.size > 0, it.is_global));
        Self(symbols)
    }

    /// The name of the data at this place in the file. A symbol without a size, as Mach-O, COFF and
    /// objcopy have them, names only what starts right there.
    pub(super) fn covering(&self, place: u64) -> Option<String> {
        let nearest = self.0[..self.0.partition_point(|it| it.start <= place)].last()?;
        let name = &nearest.name[..nearest.name.len().min(MAX_NAME)];
        (place - nearest.start < nearest.size.max(1)).then(|| String::from_utf8_lossy(name).into())
    }
}

/// Whether a symbol is only a label for the assembler or the linker, rather than a name of data.
fn is_landmark(name: &[u8]) -> bool {
    let prefixes: [&[u8]; 5] = [b"$", b".L", b"ltmp", b"__start_", b"__stop_"];
    name.is_empty()
        || prefixes.iter().any(|it| name.starts_with(it))
        || (name.starts_with(b"_binary_") && name.ends_with(b"_end"))
}

/// The exports of a DLL, which has no symbol table.
fn exported_by_dll<'a>(file: &object::File<'a>) -> Vec<Symbol<'a>> {
    const MAX_SECTIONS: usize = 96;
    let exports = (file.format() == object::BinaryFormat::Pe).then(|| file.exports().ok());
    let exports = exports.flatten().into_iter().flatten().map_while(Result::ok);
    let symbols = exports.filter_map(|export| {
        let ExportTarget::Address { address } = export.target() else { return None };
        let start = file.sections().take(MAX_SECTIONS).find_map(|it| place_in(&it, address))?;
        Some(Symbol { start, size: 0, is_global: true, name: export.into_name().into_name()? })
    });
    symbols.collect()
}

fn place_in(section: &object::Section, address: u64) -> Option<u64> {
    let (start, size) = section.file_range()?;
    start.checked_add(address.checked_sub(section.address()).filter(|&offset| offset < size)?)
}
