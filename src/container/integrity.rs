//! The checksums and signatures of object files. Mending in place updates a checksum. It cannot
//! renew a signature, so a signed file is refused.

use object::read::coff::{CoffFile, CoffHeader, Symbol as _};
use object::read::macho::{MachHeader, MachOFile};
use object::read::pe::{ImageNtHeaders, ImageOptionalHeader, PeFile};
use object::{File, LittleEndian, Object, ObjectSection, macho, pe};

use crate::diagnostic::{Code, Diagnostic, Error, Result};

/// Ends a Linux kernel module, or any file with an appended IMA signature.
const APPENDED_SIGNATURE: &[u8] = b"~Module signature appended~\n";

/// Where bsign, Solaris, AppImage and OpenHarmony keep the signature of an ELF file.
const SIGNATURE_SECTIONS: [&str; 4] = [".signature", ".SUNW_signature", ".sha256_sig", ".codesign"];

/// Updates the checksums in `new`, which is `old` with some bytes replaced.
pub(super) fn update(old: &[u8], new: &mut [u8], place: &str) -> Result<()> {
    let Ok(file) = File::parse(old) else { return Ok(()) };
    if let Some(signature) = signature(&file, old) {
        let message = format!("`{place}` has {signature}, which mending would invalidate");
        let help = "fix the file before it is signed, or remove the signature and sign it again";
        return Err(Error::unsupported(Diagnostic::error(Code::NoRoom, message).help(help)));
    }
    match &file {
        File::Pe32(file) => update_image_checksum(file, new),
        File::Pe64(file) => update_image_checksum(file, new),
        File::Coff(file) => update_section_checksums(file, old, new),
        File::CoffBig(file) => update_section_checksums(file, old, new),
        _ => {}
    }
    Ok(())
}

fn signature(file: &File, bytes: &[u8]) -> Option<&'static str> {
    // An unsigned file may reserve the section, and leave it blank.
    let is_filled = |name: &&str| {
        let data = file.section_by_name(name).and_then(|section| section.data().ok());
        data.is_some_and(|data| data.iter().any(|&byte| byte != 0))
    };
    match file {
        _ if bytes.ends_with(APPENDED_SIGNATURE) => Some("an appended signature"),
        File::Pe32(file) => pe_signature(file),
        File::Pe64(file) => pe_signature(file),
        File::MachO32(file) => mach_o_signature(file),
        File::MachO64(file) => mach_o_signature(file),
        _ => SIGNATURE_SECTIONS.iter().any(is_filled).then_some("a signature section"),
    }
}

fn pe_signature<Pe: ImageNtHeaders>(file: &PeFile<Pe>) -> Option<&'static str> {
    if file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_SECURITY).is_some() {
        return Some("an Authenticode signature");
    }
    let directory = file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)?;
    let header = directory.data(file.data(), &file.section_table()).ok()?;
    let (header, _) = object::from_bytes::<pe::ImageCor20Header>(header).ok()?;
    let flags = header.flags.get(LittleEndian);
    flags.contains(pe::COMIMAGE_FLAGS_STRONGNAMESIGNED).then_some("a strong name signature")
}

fn mach_o_signature<Mach: MachHeader>(file: &MachOFile<Mach>) -> Option<&'static str> {
    let mut commands = file.macho_load_commands().ok()?.map_while(Result::ok);
    commands.any(|it| it.cmd() == macho::LC_CODE_SIGNATURE).then_some("a code signature")
}

/// The checksum is the one's complement sum of the 16-bit words, plus the file's length. Zero
/// means that there is none.
fn update_image_checksum<Pe: ImageNtHeaders>(file: &PeFile<Pe>, new: &mut [u8]) {
    /// Behind the signature, the file header and 64 bytes of the optional header.
    const FIELD: usize = 4 + size_of::<pe::ImageFileHeader>() + 64;
    if file.nt_headers().optional_header().check_sum() == 0 {
        return;
    }
    let at = file.dos_header().nt_headers_offset() as usize + FIELD;
    new[at..at + 4].fill(0);
    let sum = new.chunks(2).fold(0, |sum, pair| {
        let sum = sum + u32::from(u16::from_le_bytes([pair[0], *pair.get(1).unwrap_or(&0)]));
        (sum & 0xFFFF) + (sum >> 16)
    });
    let checksum = sum.wrapping_add(new.len() as u32);
    new[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
}

/// A section's symbol holds a CRC-32, by which linkers compare COMDAT sections. A CRC is linear,
/// so it changes by the difference of the two contents, whatever its initial value was.
fn update_section_checksums<'a, Coff: CoffHeader>(
    file: &CoffFile<'a, &'a [u8], Coff>,
    old: &[u8],
    new: &mut [u8],
) {
    let symbols = file.coff_symbol_table();
    for (index, symbol) in symbols.iter().filter(|(_, symbol)| symbol.has_aux_section()) {
        if let Ok(definition) = symbols.aux_section(index)
            && let stated @ 1.. = definition.check_sum.get(LittleEndian)
            && let Some(section) = symbol.section().and_then(|it| file.section_by_index(it).ok())
            && let Some((offset, size)) = section.file_range()
            && let Some(before) = old.get(offset as usize..(offset + size) as usize)
        {
            let after = &new[offset as usize..][..before.len()];
            let checksum = stated ^ crc(before) ^ crc(after);
            let at = std::ptr::from_ref(&definition.check_sum).addr() - old.as_ptr().addr();
            new[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
        }
    }
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
