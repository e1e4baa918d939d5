//! Looks for magic numbers in data that has no table of contents.

use memchr::memmem;

use super::{Content, Layout, Parsed, Part, Reader};
use super::{bundle, codec, compressed, embedded, offload, package, raw};
use crate::diagnostic::Result;
use crate::os::files::Bytes;

struct Format {
    magic: &'static [u8],
    noun: &'static str,
    read: fn(&mut Reader, &Bytes) -> Result<Parsed>,
    /// Whether to search for it inside other data. If not, a later row applies there.
    is_searched_for: bool,
}

const fn sought(
    magic: &'static [u8],
    noun: &'static str,
    read: fn(&mut Reader, &Bytes) -> Result<Parsed>,
) -> Format {
    Format { magic, noun, read, is_searched_for: true }
}

const FORMATS: [Format; 15] = [
    sought(&raw::LITTLE_ENDIAN, "module", raw::read),
    sought(&raw::BIG_ENDIAN, "module", raw::read),
    sought(bundle::MAGIC, "bundle", bundle::read),
    sought(compressed::BUNDLE_MAGIC, "bundle", compressed::read_bundle),
    sought(offload::MAGIC, "offload binary", offload::read),
    Format {
        is_searched_for: false,
        ..sought(codec::ZSTD_MAGIC, "zstd image", compressed::read_frame)
    },
    sought(codec::ZSTD_MAGIC, "zstd stream", embedded::read_zstd),
    sought(codec::BZIP2_MAGIC, "bzip2 stream", embedded::read_bzip2),
    sought(codec::GZIP_MAGIC, "gzip stream", embedded::read_gzip),
    sought(codec::XZ_MAGIC, "xz stream", embedded::read_xz),
    sought(embedded::ZLIB_MAGICS[0], "zlib stream", embedded::read_zlib),
    sought(embedded::ZLIB_MAGICS[1], "zlib stream", embedded::read_zlib),
    sought(embedded::ZLIB_MAGICS[2], "zlib stream", embedded::read_zlib),
    sought(embedded::ZLIB_MAGICS[3], "zlib stream", embedded::read_zlib),
    sought(package::ZIP_MAGIC, "zip entry", embedded::read_zip_entry),
];

/// A whole file. If it holds nothing but its parts and zeros, they may move.
pub(super) fn read_file(reader: &mut Reader, bytes: &Bytes) -> Result<Content> {
    let (mut parts, has_other_data) = search(reader, bytes, false)?;
    if has_other_data {
        let is_row_of_modules = raw::starts_like_module(bytes);
        if is_row_of_modules && parts.iter().all(Part::is_module) {
            let reason = "the modules are followed by a truncated one, or by other data";
            parts.push(reader.damaged(bytes, String::new(), reason)?);
        }
        return Ok(Content::Unknown(parts));
    }
    // LLVM expects one OffloadBinary right behind the other, so padding is not introduced.
    let is_padded = parts.iter().map(|part| part.bytes.len()).sum::<usize>() < bytes.len();
    let layout = Layout { align: if is_padded { bundle::ALIGN } else { 1 }, ..Layout::default() };
    Ok(Content::Group(parts, Some(layout)))
}

/// Reads the data that follows the end of a file of a known format.
pub(super) fn read_appended(reader: &mut Reader, bytes: &Bytes) -> Result<Content> {
    Ok(Content::Unknown(search(reader, bytes, false)?.0))
}

/// Reads a section, whose contents cannot move. If it `is_for_offloading`, no magic number in it is
/// a false match.
pub(super) fn read_section(
    reader: &mut Reader,
    bytes: &Bytes,
    is_for_offloading: bool,
) -> Result<Content> {
    Ok(Content::Group(search(reader, bytes, is_for_offloading)?.0, None))
}

/// The parts, and whether anything but zeros lies between them.
fn search(
    reader: &mut Reader,
    bytes: &Bytes,
    is_for_offloading: bool,
) -> Result<(Vec<Part>, bool)> {
    let mut finder = Finder { bytes, next: [None; FORMATS.len()] };
    let (mut parts, mut has_other_data, mut at, mut count) = (Vec::new(), false, 0, 0);
    // At the start or right after a part, a magic number is not a false match.
    let mut is_expected = true;
    while let Some(gap) = bytes[at..].iter().position(|&byte| byte != 0) {
        at += gap;
        let mut formats =
            FORMATS.iter().filter(|it| it.is_searched_for || is_expected || is_for_offloading);
        let Some(format) = formats.find(|format| bytes[at..].starts_with(format.magic)) else {
            (has_other_data, is_expected) = (true, false);
            at = finder.next_from(at + 1);
            continue;
        };
        let label = format!("{} {}", format.noun, count + 1);
        let rest = bytes.slice(at..bytes.len());
        let mut length = 0;
        let mut part = reader.nested(rest.clone(), label, |reader, rest| {
            match (format.read)(reader, rest)? {
                Ok((covered, content)) => {
                    length = covered;
                    Ok(content)
                }
                Err(reason) if is_expected || is_for_offloading => Ok(Content::damaged(reason)),
                Err(_) => Ok(Content::NOTHING),
            }
        })?;
        part.bytes = rest.slice(0..length);
        let is_other_data =
            length == 0 || (part.is_empty() && matches!(part.content, Content::ReadOnly(_)));
        is_expected = !is_other_data;
        has_other_data |= is_other_data;
        at = if length > 0 { at + length } else { finder.next_from(at + 1) };
        count += usize::from(!is_other_data || !part.is_empty());
        parts.extend(Some(part).filter(|part| !part.is_empty()));
    }
    Ok((parts, has_other_data))
}

/// Remembers where each magic number comes next, so that no byte is searched twice for it.
struct Finder<'a> {
    bytes: &'a [u8],
    next: [Option<usize>; FORMATS.len()],
}

impl Finder<'_> {
    /// The first magic number at or after `from`, or the end.
    fn next_from(&mut self, from: usize) -> usize {
        let sought = FORMATS.iter().zip(&mut self.next).filter(|(it, _)| it.is_searched_for);
        let positions = sought.map(|(format, next)| {
            let search = || {
                memmem::find(&self.bytes[from..], format.magic)
                    .map_or(self.bytes.len(), |at| from + at)
            };
            *next.insert(next.filter(|&known| known >= from).unwrap_or_else(search))
        });
        positions.min().unwrap_or(self.bytes.len())
    }
}
