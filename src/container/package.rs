//! zip, tar, Debian packages and compressed files. They are read one member at a time, so that only
//! the largest member has to fit into memory, and they are never written.

use std::fmt::Display;
use std::io::{self, BufReader, Cursor, Read};

use object::read::archive::ArchiveFile;

use super::budget::{Allowance, MAX_NAME};
use super::codec::{self, Codec};
use super::{Content, Part, Reader, joined, zip_entries};
use crate::diagnostic::{Code, Diagnostic, Error, Result, Severity, shortened};
use crate::os::files::Bytes;

pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const DEBIAN_MAGIC: &[u8] = b"!<arch>\ndebian-binary";
const TAR_BLOCK: u64 = 512;

/// What may lie between two members of a tar file: long names, attributes and padding.
const MAX_TAR_HEADERS: u64 = 16 << 20;

/// Package formats that are recognized but not supported.
const FOREIGN: [(&[u8], &str); 12] = [
    (b"7z\xBC\xAF\x27\x1C", "a 7z archive"),
    (b"Rar!\x1A\x07", "a RAR archive"),
    (b"\xED\xAB\xEE\xDB", "an RPM package"),
    (b"\x04\x22\x4D\x18", "an LZ4 file"),
    (b"\x02\x21\x4C\x18", "an LZ4 file"),
    (b"LZIP\x01", "an lzip file"),
    (b"\x89LZO\0", "an lzop file"),
    (b"\x1F\x9D\x90", "a `compress` file"),
    (b"xar!\0", "a xar archive"),
    (b"MSWIM\0", "a WIM image"),
    (b"MSCF\0\0\0\0", "a cabinet file"),
    (b"hsqs", "a SquashFS image"),
];

/// Whether `bytes` start a package. A zstd frame counts only if it holds a tar file, since DPC++
/// writes bare frames, which can be rewritten.
pub(crate) fn is_package(bytes: &[u8]) -> bool {
    match codec::of(bytes) {
        Some(_) if bytes.starts_with(codec::ZSTD_MAGIC) => {
            is_tar(&codec::peek(codec::zstd_frames, bytes, TAR_BLOCK))
        }
        Some(_) => true,
        None => is_tar(bytes) || bytes.starts_with(ZIP_MAGIC) || bytes.starts_with(DEBIAN_MAGIC),
    }
}

/// The oldest form has no magic number, so the header's checksum has to tell.
fn is_tar(bytes: &[u8]) -> bool {
    let Some(block) = bytes.get(..TAR_BLOCK as usize) else { return false };
    let stated = tar::Header::from_byte_slice(block);
    let mut actual = stated.clone();
    actual.set_cksum();
    stated.cksum().is_ok_and(|sum| Some(sum) == actual.cksum().ok())
}

pub(super) fn foreign(bytes: &[u8]) -> Option<Diagnostic> {
    let (_, name) = FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic))?;
    Some(unopened(name))
}

fn unopened(what: &str) -> Diagnostic {
    let message = format!("this is {what}, which spirv-mend does not open");
    Diagnostic::warning(Code::Unopened, message).help("unpack it first")
}

/// Gives `sink` each member that holds something, as soon as it is read. Only `sink` can fail.
pub(crate) fn read_package(
    bytes: &Bytes,
    name: &str,
    max_decompressed_mib: u64,
    sink: &mut dyn FnMut(Part) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader::new(bytes, max_decompressed_mib);
    let mut walk = Walk { sink, keeps_members: false, has_given_up: false };
    walk.package(&mut reader, bytes, name)
}

/// All that a package inside another container holds.
pub(super) fn collect(reader: &mut Reader, bytes: &Bytes) -> Result<Content> {
    let mut parts = Vec::new();
    let sink = &mut |part| {
        parts.push(part);
        Ok(())
    };
    Walk { sink, keeps_members: true, has_given_up: false }.package(reader, bytes, "")?;
    Ok(Content::ReadOnly(parts))
}

struct Walk<'a> {
    sink: &'a mut dyn FnMut(Part) -> Result<()>,
    keeps_members: bool,
    /// Set once the whole file has exceeded a limit, and that has been reported.
    has_given_up: bool,
}

impl Walk<'_> {
    fn package(&mut self, reader: &mut Reader, bytes: &Bytes, place: &str) -> Result<()> {
        if bytes.starts_with(ZIP_MAGIC) {
            self.zip(reader, bytes, place)
        } else if bytes.starts_with(DEBIAN_MAGIC) {
            self.debian(reader, bytes, place)
        } else {
            self.member(reader, &mut &bytes[..], 0, place)
        }
    }

    /// Reads a member whose declared size is at least `size`.
    fn member(
        &mut self,
        reader: &mut Reader,
        input: &mut dyn Read,
        size: u64,
        place: &str,
    ) -> Result<()> {
        let mut start = Vec::new();
        if let Err(cause) = input.take(TAR_BLOCK).read_to_end(&mut start) {
            return self.unreadable(reader, place, "this", cause);
        }
        let (input, room) = (&mut start.as_slice().chain(input), reader.budget.room);
        let read = reader.deeper(|reader| match codec::of(&start) {
            _ if is_tar(&start) => self.tars(reader, input, place),
            Some(codec) => self.compressed(reader, codec, input, place),
            None if is_package(&start) => match reader.budget.keep(input, size) {
                Ok(Ok(bytes)) => self.package(reader, &Bytes::new(bytes), place),
                Ok(Err(cause)) => self.unreadable(reader, place, "this", cause),
                Err(limit) => self.refused(reader, place, &limit),
            },
            None => self.file(reader, input, size, place),
        });
        if !self.keeps_members {
            reader.budget.room = room;
        }
        read.unwrap_or_else(|limit| self.refused(reader, place, &limit))
    }

    /// Reads a member that is not itself a package.
    fn file(
        &mut self,
        reader: &mut Reader,
        input: &mut dyn Read,
        size: u64,
        place: &str,
    ) -> Result<()> {
        match reader.decoded(input, size) {
            Ok(Ok(part)) if !part.is_empty() => self.give(place, Content::ReadOnly(vec![part])),
            Ok(Ok(part)) if place.ends_with(".spv") => {
                let notice = super::nothing_in(&part.bytes).with_severity(Severity::Warning);
                self.say(reader, place, notice)
            }
            Ok(Ok(_)) => Ok(()),
            Ok(Err(cause)) => self.unreadable(reader, place, "this", cause),
            Err(limit) => self.refused(reader, place, &limit),
        }
    }

    fn compressed(
        &mut self,
        reader: &mut Reader,
        codec: &Codec,
        input: &mut dyn Read,
        place: &str,
    ) -> Result<()> {
        let input = &mut BufReader::new(input);
        let has_ended = match (codec.open)(input).map(|it| reader.budget.effort.meter(it)) {
            Ok(mut decoder) => {
                self.member(reader, &mut decoder, 0, place)?;
                matches!(decoder.read(&mut [0]), Ok(0))
            }
            Err(cause) => {
                return self.unreadable(reader, place, &format!("the {} data", codec.name), cause);
            }
        };
        // Other data may follow the stream.
        match has_ended.then(|| next_block(input)) {
            Some(Ok(Some(block))) => {
                self.member(reader, &mut block.as_slice().chain(input), 0, place)
            }
            _ => Ok(()),
        }
    }

    /// Tar files in a row, and whatever follows them. The input is read to its end, where a decoder
    /// has its checksum.
    fn tars(&mut self, reader: &mut Reader, input: &mut dyn Read, place: &str) -> Result<()> {
        loop {
            let block = match next_block(input) {
                Ok(Some(block)) => block,
                Ok(None) => return Ok(()),
                Err(cause) => return self.unreadable(reader, place, "the tar file", cause),
            };
            let rest = &mut block.as_slice().chain(&mut *input);
            if !is_tar(&block) {
                return self.member(reader, rest, 0, place);
            }
            if let Err(cause) = self.tar(reader, rest, place)? {
                return self.unreadable(reader, place, "the tar file", cause);
            }
            if self.has_given_up {
                return Ok(());
            }
        }
    }

    /// Reads up to the first block of zeros. The inner error is the input's.
    fn tar(
        &mut self,
        reader: &mut Reader,
        input: &mut dyn Read,
        place: &str,
    ) -> Result<io::Result<()>> {
        let headers = Allowance::new(MAX_TAR_HEADERS);
        let mut archive = tar::Archive::new(headers.meter(input));
        let mut entries = match archive.entries() {
            Ok(entries) => entries,
            Err(cause) => return Ok(Err(cause)),
        };
        while let Some(entry) = entries.next().filter(|_| !self.has_given_up) {
            headers.reset(u64::MAX);
            let rest = match entry {
                Ok(entry) => {
                    let (place, size) = (within(place, &entry.path_bytes()), entry.size());
                    // The holes of a sparse file take no input, so they count as decompressed
                    // bytes.
                    let kind = entry.header().entry_type();
                    let allowance =
                        if kind.is_gnu_sparse() { &reader.budget.effort } else { &headers };
                    let mut entry = allowance.meter(entry);
                    if size > 0 || kind.is_file() {
                        self.member(reader, &mut entry, size, &place)?;
                    }
                    io::copy(&mut entry, &mut io::sink())
                }
                Err(cause) => Err(cause),
            };
            if let Err(cause) = rest {
                return Ok(Err(cause));
            }
            headers.reset(MAX_TAR_HEADERS);
        }
        Ok(Ok(()))
    }

    fn zip(&mut self, reader: &mut Reader, bytes: &Bytes, place: &str) -> Result<()> {
        let mut archive = match zip_entries::Archive::new(Cursor::new(bytes)) {
            Ok(archive) => archive,
            Err(cause) => return self.unreadable(reader, place, "the zip file", cause),
        };
        for entry in zip_entries::shadowed(&archive, bytes) {
            self.zip_entry(reader, entry.open(&mut &entry.data[..]), &within(place, &entry.name))?;
        }
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index);
            let place = entry.map_or(place.into(), |it| within(place, it.name_raw()));
            self.zip_entry(reader, archive.by_index(index), &place)?;
        }
        Ok(())
    }

    fn zip_entry(
        &mut self,
        reader: &mut Reader,
        entry: zip::result::ZipResult<zip::read::ZipFile<impl Read>>,
        place: &str,
    ) -> Result<()> {
        match entry {
            _ if self.has_given_up => Ok(()),
            Ok(entry) => {
                let size = entry.size();
                self.member(reader, &mut reader.budget.effort.meter(entry), size, place)
            }
            Err(cause) => self.say(reader, place, unopened_entry(&cause)),
        }
    }

    fn debian(&mut self, reader: &mut Reader, bytes: &[u8], place: &str) -> Result<()> {
        let mut members = Vec::new();
        let listed = ArchiveFile::parse(bytes).and_then(|archive| {
            archive.members().try_for_each(|member| {
                let member = member?;
                member.data(bytes).map(|data| members.push((member.name(), data)))
            })
        });
        for (name, mut data) in members {
            let place = within(place, name);
            if name.starts_with(b"data.tar.") && codec::of(data).is_none() && !is_tar(data) {
                self.say(reader, &place, unopened("compressed in an unknown format"))?;
            } else {
                self.member(reader, &mut data, 0, &place)?;
            }
        }
        listed.or_else(|cause| self.unreadable(reader, place, "the Debian package", cause))
    }

    fn unreadable(
        &mut self,
        reader: &mut Reader,
        place: &str,
        what: &str,
        cause: impl Display,
    ) -> Result<()> {
        let message = format!("{what} is truncated or damaged: {cause}");
        self.say(reader, place, Diagnostic::error(Code::Damaged, message))
    }

    fn refused(&mut self, reader: &mut Reader, place: &str, limit: &Error) -> Result<()> {
        self.say(reader, place, limit.diagnostics()[0].clone())
    }

    /// Reports a member that cannot be read. If the whole file is past a limit, ends the walk
    /// instead.
    fn say(&mut self, reader: &mut Reader, place: &str, diagnostic: Diagnostic) -> Result<()> {
        match reader.part(Bytes::new([]), "", diagnostic.into()) {
            _ if self.has_given_up => Ok(()),
            Ok(part) => self.give(place, part.content),
            Err(limit) => {
                self.has_given_up = true;
                let limit = limit.note("the rest of the package was not read");
                self.give(place, limit.diagnostics()[0].clone().into())
            }
        }
    }

    fn give(&mut self, place: &str, content: Content) -> Result<()> {
        (self.sink)(Part { bytes: Bytes::new([]), label: place.into(), symbol: None, content })
    }
}

/// The next block that is not all zeros. The last one may be short.
fn next_block(input: &mut dyn Read) -> io::Result<Option<Vec<u8>>> {
    let mut block = Vec::new();
    while input.take(TAR_BLOCK).read_to_end(&mut block)? > 0 {
        if block.iter().any(|&byte| byte != 0) {
            return Ok(Some(block));
        }
        block.clear();
    }
    Ok(None)
}

pub(super) fn unopened_entry(cause: &zip::result::ZipError) -> Diagnostic {
    Diagnostic::error(Code::Unopened, format!("this member cannot be opened: {cause}"))
}

fn within(place: &str, name: &[u8]) -> String {
    joined(place, &shortened(String::from_utf8_lossy(name).trim_start_matches("./"), MAX_NAME))
}
