//! Finds compressed streams inside other data, such as Qt's shaders in a library.
//!
//! Their magic numbers are short, and most matches have nothing to do with SPIR-V. So a stream that
//! does not decode is ignored as a false match, and one that is too large gives only a warning.

use std::io::Read;

use super::codec::{self, Open};
use super::package::{self, unopened_entry};
use super::{Content, Parsed, Part, Reader, raw, zip_entries};
use crate::diagnostic::{Result, Severity};
use crate::os::files::Bytes;

/// The headers that zlib writes from its fastest level to its best.
pub(super) const ZLIB_MAGICS: [&[u8]; 4] = [b"\x78\x01", b"\x78\x5E", b"\x78\x9C", b"\x78\xDA"];

/// Starting a decoder takes about as long as decoding this many bytes.
const COST_OF_A_START: u64 = 32 << 10;

const CHANCE: Parsed = Ok((0, Content::NOTHING));

pub(super) fn read_gzip(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    read_stream(reader, bytes, codec::gzip, CHANCE)
}

pub(super) fn read_xz(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    read_stream(reader, bytes, codec::xz_stream, CHANCE)
}

pub(super) fn read_zstd(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    read_stream(reader, bytes, codec::zstd_frame, CHANCE)
}

pub(super) fn read_bzip2(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    codec::of(bytes).map_or(Ok(CHANCE), |_| read_stream(reader, bytes, codec::bzip2_stream, CHANCE))
}

/// A zlib stream that holds a module or a `.qsb`, which starts with a version and a stage.
pub(super) fn read_zlib(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    const ENOUGH_FOR_A_START: usize = 1024;
    if !may_start_shader(&bytes[2..]) {
        return Ok(CHANCE);
    }
    reader.budget.effort.draw(COST_OF_A_START);
    let start = codec::peek(codec::zlib, &bytes[..bytes.len().min(ENOUGH_FOR_A_START)], 8);
    let is_qsb = matches!(start[..], [0, 0, 0, 1..32, 0, 0, 0, 0..16]);
    if !is_qsb && !raw::starts_like_module(&start) {
        return Ok(CHANCE);
    }
    let damage = Content::damaged("the compressed shader is truncated or damaged");
    read_stream(reader, bytes, codec::zlib, Ok((0, damage)))
}

/// Rules out most chance matches by the first block's header (RFC 1951, 3.2), without a decoder.
fn may_start_shader(deflated: &[u8]) -> bool {
    let [first, second, third, fourth, fifth, ..] = *deflated else { return false };
    match first >> 1 & 3 {
        // Stored: a length, and its complement.
        0 => [second, third] == [!fourth, !fifth],
        // Fixed codes: the first literal is that of a magic number or of a `.qsb`.
        1 => matches!((first >> 3 | second << 5).reverse_bits().wrapping_sub(0x30), 0 | 3 | 7),
        2 => true,
        _ => false,
    }
}

/// One entry of a zip file, by its own header.
pub(super) fn read_zip_entry(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    let [version, name_length] = [4, 26].map(|field| bytes.number::<2>(field));
    if !matches!((version, name_length), (Some(10..=63), Some(1..=1024))) {
        return Ok(CHANCE);
    }
    reader.budget.effort.draw(COST_OF_A_START);
    let mut rest = &bytes[..];
    let content = match zip::read::read_zipfile_from_stream(&mut rest) {
        Ok(Some(entry)) => {
            let label = String::from_utf8_lossy(entry.name_raw()).into_owned();
            reader.budget.effort.draw(entry.compressed_size().min(bytes.len() as u64));
            decode(reader, entry, &label)?
        }
        Err(cause @ zip::result::ZipError::UnsupportedArchive(_)) => {
            // A streamed entry has its size only in the directory at the end of the zip file.
            let is_encrypted = bytes[6] & 1 != 0;
            match zip_entries::whole_file(bytes) {
                Ok(file) if !is_encrypted => {
                    return Ok(Ok((file.len(), package::collect(reader, &file)?)));
                }
                Ok(file) => reader.budget.effort.draw(file.len() as u64),
                Err(searched) => reader.budget.effort.draw(searched as u64),
            }
            return Ok(Ok((0, unopened_entry(&cause).with_severity(Severity::Warning).into())));
        }
        _ => None,
    };
    Ok(content.map_or(CHANCE, |content| Ok((bytes.len() - rest.len(), content))))
}

fn read_stream(reader: &mut Reader, bytes: &Bytes, open: Open, or: Parsed) -> Result<Parsed> {
    let mut rest = &bytes[..];
    let content = open(&mut rest).map_or(Ok(None), |decoder| decode(reader, decoder, ""))?;
    let used = bytes.len() - rest.len();
    reader.budget.effort.draw(COST_OF_A_START + used as u64);
    Ok(content.map_or(or, |content| Ok((used, content))))
}

/// `None` if the decoder fails.
fn decode(reader: &mut Reader, decoder: impl Read, label: &str) -> Result<Option<Content>> {
    match reader.decoded(reader.budget.effort.meter(decoder), 0) {
        Ok(Ok(part)) => {
            let part = part.without_lone_label();
            Ok(Some(Content::ReadOnly(vec![Part { label: label.into(), ..part }])))
        }
        Ok(Err(_)) => Ok(None),
        Err(limit) => {
            reader.check_totals()?;
            Ok(Some(limit.diagnostics()[0].clone().with_severity(Severity::Warning).into()))
        }
    }
}
