//! Compressed offload bundles (`CCOB`), and the bare zstd frames that DPC++ writes.

use std::io::{self, Read, Write};

use md5::{Digest, Md5};

use super::{Content, Reader, Reading};
use crate::diagnostic::Result;
use crate::files::Bytes;

pub(super) const BUNDLE_MAGIC: &[u8] = b"CCOB";
pub(super) const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";

/// A frame that every zstd reader passes over. Its length follows.
const SKIPPABLE_MAGIC: &[u8] = b"\x50\x2A\x4D\x18";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Zlib,
    Zstd,
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    method: Method,
    /// That of the `CCOB` header; `None` for a bare frame.
    version: Option<u16>,
}

pub(super) fn read_bundle(reader: &mut Reader, bytes: &Bytes) -> Result<Reading> {
    let method = match bytes.number::<2>(6) {
        Some(0) => Method::Zlib,
        Some(1) => Method::Zstd,
        _ => return Ok(Err("the compressed bundle has no known compression method".into())),
    };
    let version = bytes.number::<2>(4).unwrap_or_default() as u16;
    // Version 1 does not state its own size; the stream's end tells it.
    let (header, total, size) = match version {
        1 => (20, Some(bytes.len() as u64), bytes.number::<4>(8)),
        2 => (24, bytes.number::<4>(8), bytes.number::<4>(12)),
        3 => (32, bytes.number::<8>(8), bytes.number::<8>(16)),
        _ => return Ok(Err(format!("compressed bundle version {version} is unknown"))),
    };
    let stream = total.and_then(|total| bytes.part(header, total.checked_sub(header)?));
    let (Some(stream), Some(size)) = (stream, size) else {
        return Ok(Err("the compressed bundle is truncated".into()));
    };
    let format = Format { method, version: Some(version) };
    let reading = unpack(reader, format, &stream, size)?;
    Ok(reading.map(|(used, content)| {
        (header as usize + if version == 1 { used } else { stream.len() }, content)
    }))
}

pub(super) fn read_frame(reader: &mut Reader, bytes: &Bytes) -> Result<Reading> {
    let size = match zstd::zstd_safe::get_frame_content_size(bytes) {
        Ok(Some(size)) => size,
        _ => match decompress(Method::Zstd, bytes, reader.room, &mut io::sink()) {
            Ok((size, _)) => size,
            Err(cause) => return Ok(Err(format!("the zstd frame is damaged: {cause}"))),
        },
    };
    unpack(reader, Format { method: Method::Zstd, version: None }, bytes, size)
}

fn unpack(reader: &mut Reader, format: Format, stream: &[u8], size: u64) -> Result<Reading> {
    reader.spend(size)?;
    let mut plain = Vec::new();
    let reserved = plain.try_reserve_exact(size as usize + 1).map_err(io::Error::other);
    let used = match reserved.and_then(|()| decompress(format.method, stream, size, &mut plain)) {
        Ok((written, used)) if written == size => used,
        Ok(_) => {
            return Ok(Err(
                "the compressed data does not have the size that its header states".into()
            ));
        }
        Err(cause) => return Ok(Err(format!("the compressed data is damaged: {cause}"))),
    };
    let mut inner = reader.member(Bytes::new(plain), String::new())?;
    if let Content::Group(parts, _) = &mut inner.content
        && let [only] = &mut parts[..]
    {
        only.label.clear();
    }
    Ok(Ok((used, Content::Compressed(format, Box::new(inner)))))
}

/// Writes up to one byte more than `limit`. Returns the bytes written and the bytes read.
fn decompress(
    method: Method,
    stream: &[u8],
    limit: u64,
    out: &mut dyn Write,
) -> io::Result<(u64, usize)> {
    let (mut rest, limit) = (stream, limit.saturating_add(1));
    let written = match method {
        Method::Zlib => {
            io::copy(&mut flate2::bufread::ZlibDecoder::new(&mut rest).take(limit), out)?
        }
        Method::Zstd => {
            io::copy(&mut zstd::Decoder::with_buffer(&mut rest)?.single_frame().take(limit), out)?
        }
    };
    if let Some((length, skipped)) =
        rest.strip_prefix(SKIPPABLE_MAGIC).and_then(<[u8]>::split_first_chunk)
    {
        rest = skipped.get(u32::from_le_bytes(*length) as usize..).unwrap_or(rest);
    }
    Ok((written, stream.len() - rest.len()))
}

impl Format {
    /// `plain` in this format, in exactly `size` bytes if that is given. Fails with the size that
    /// it needs.
    pub(super) fn pack(self, plain: &[u8], size: Option<usize>) -> Result<Vec<u8>, usize> {
        // The slow levels are tried only if the room is short.
        const LEVELS: [i32; 4] = [3, 9, 15, 19];
        let mut needed = usize::MAX;
        for level in LEVELS {
            let packed = self.with_header(plain, self.compress(plain, level).map_err(|_| needed)?);
            needed = needed.min(packed.len());
            if let Some(fitted) = self.fit(packed, size) {
                return Ok(fitted);
            }
        }
        Err(needed)
    }

    fn compress(self, plain: &[u8], level: i32) -> io::Result<Vec<u8>> {
        if self.method == Method::Zstd {
            return zstd::bulk::compress(plain, level);
        }
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
        encoder.write_all(plain)?;
        encoder.finish()
    }

    fn with_header(self, plain: &[u8], stream: Vec<u8>) -> Vec<u8> {
        let Some(version) = self.version else { return stream };
        let (size, packed) = (plain.len() as u64, stream.len() as u64);
        let sizes = match version {
            1 => (size as u32).to_le_bytes().into(),
            2 => [packed as u32 + 24, size as u32].map(u32::to_le_bytes).concat(),
            _ => [packed + 32, size].map(u64::to_le_bytes).concat(),
        };
        let method = u16::from(self.method == Method::Zstd);
        [
            BUNDLE_MAGIC,
            &version.to_le_bytes(),
            &method.to_le_bytes(),
            &sizes,
            &Md5::digest(plain)[..8],
            &stream,
        ]
        .concat()
    }

    fn fit(self, mut packed: Vec<u8>, size: Option<usize>) -> Option<Vec<u8>> {
        let size = size.unwrap_or(packed.len());
        let spare = size.checked_sub(packed.len())?;
        // Unless a header says where it ends, zstd takes trailing zeros for a damaged frame.
        if spare > 0
            && self.method == Method::Zstd
            && self.version.is_none_or(|version| version == 1)
        {
            let skipped = u32::try_from(spare.checked_sub(8)?).ok()?;
            packed.extend([SKIPPABLE_MAGIC, &skipped.to_le_bytes()].concat());
        }
        packed.resize(size, 0);
        Some(packed)
    }
}
