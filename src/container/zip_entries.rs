//! Finds what the zip library misses: entries with duplicate names, and zip files inside other
//! data.

use std::io::Cursor;

use memchr::memmem;
use rustc_hash::FxHashSet;
use zip::read::{ZipFile, ZipReadOptions};
use zip::result::ZipResult;

use crate::os::files::Bytes;

pub(super) type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

const DIRECTORY_ENTRY_MAGIC: &[u8] = b"PK\x01\x02";
const DIRECTORY_ENTRY_SIZE: u64 = 46;
const END_MAGIC: &[u8] = b"PK\x05\x06";
const END_SIZE: u64 = 22;

/// An entry of the central directory that a later one of the same name hides.
pub(super) struct Shadowed {
    pub(super) name: Bytes,
    /// The file, from the entry's local header on.
    pub(super) data: Bytes,
    crc: u32,
    compressed_size: u64,
    size: u64,
}

impl Shadowed {
    pub(super) fn open<'a, 'b>(&self, data: &'a mut &'b [u8]) -> ZipResult<ZipFile<'a, &'b [u8]>> {
        let options = ZipReadOptions::default()
            .override_crc(self.crc)
            .override_compressed_size(self.compressed_size)
            .override_uncompressed_size(self.size);
        zip::read::read_zipfile_from_stream_with_options(data, options)?
            .ok_or(zip::result::ZipError::FileNotFound)
    }
}

/// The library keeps one entry for each name, but unpackers differ in which one they take.
pub(super) fn shadowed(archive: &Archive, bytes: &Bytes) -> Vec<Shadowed> {
    let listed = (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
    let listed = FxHashSet::from_iter(listed.map(|entry| entry.central_header_start()));
    let mut next = archive.central_directory_start();
    // The fields are those of APPNOTE.TXT, 4.3.12.
    let entries = std::iter::from_fn(|| {
        let header = bytes.part(next, DIRECTORY_ENTRY_SIZE);
        let (at, header) = (next, header.filter(|it| it.starts_with(DIRECTORY_ENTRY_MAGIC))?);
        let [name, extra, comment] = [28, 30, 32].map(|field| header.number::<2>(field));
        next += DIRECTORY_ENTRY_SIZE + name? + extra? + comment?;
        let start = (archive.offset() + header.number::<4>(42)?).min(bytes.len() as u64);
        let entry = Shadowed {
            name: bytes.part(at + DIRECTORY_ENTRY_SIZE, name?)?,
            data: bytes.slice(start as usize..bytes.len()),
            crc: header.number::<4>(16)? as u32,
            compressed_size: header.number::<4>(20)?,
            size: header.number::<4>(24)?,
        };
        Some((at, entry))
    });
    entries.filter(|(at, _)| !listed.contains(at)).map(|(_, entry)| entry).collect()
}

/// The whole zip file that `bytes` start with, or else how many bytes were searched for its end.
pub(super) fn whole_file(bytes: &Bytes) -> Result<Bytes, usize> {
    let end = memmem::find(bytes, END_MAGIC).ok_or(bytes.len())?;
    let comment = bytes.number::<2>(end as u64 + END_SIZE - 2);
    let file = comment.and_then(|comment| bytes.part(0, end as u64 + END_SIZE + comment));
    file.filter(|file| Archive::new(Cursor::new(file)).is_ok_and(|it| it.offset() == 0)).ok_or(end)
}
