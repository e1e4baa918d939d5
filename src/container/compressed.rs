//! Compressed offload bundles (`CCOB`), and the bare zstd frames that DPC++ writes.

use std::io::{self, Read, Write};

use md5::{Digest, Md5};

use super::{Content, Parsed, Reader, codec};
use crate::diagnostic::Result;
use crate::os::files::Bytes;

pub(super) const BUNDLE_MAGIC: &[u8] = b"CCOB";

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
    /// The version of the `CCOB` header; `None` for a bare frame.
    version: Option<u16>,
}

pub(super) fn read_bundle(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    let method = match bytes.number::<2>(6) {
        Some(0) => Method::Zlib,
        Some(1) => Method::Zstd,
        _ => return Ok(Err("the compressed bundle has no known compression method".into())),
    };
    let version = bytes.number::<2>(4).unwrap_or_default() as u16;
    // Version 1 does not state its own size; the stream's end tells it.
    let (total, size) = match version {
        1 => (Some(bytes.len() as u64), bytes.number::<4>(8)),
        2 => (bytes.number::<4>(8), bytes.number::<4>(12)),
        3 => (bytes.number::<8>(8), bytes.number::<8>(16)),
        _ => return Ok(Err(format!("compressed bundle version {version} is unknown"))),
    };
    let format = Format { method, version: Some(version) };
    let header = format.header_size() as u64;
    let stream = total.and_then(|total| bytes.part(header, total.checked_sub(header)?));
    let (Some(stream), Some(size)) = (stream, size) else {
        return Ok(Err("the compressed bundle is truncated".into()));
    };
    let reading = unpack(reader, format, &stream, Some(size))?;
    Ok(reading.map(|(used, content)| {
        (header as usize + if version == 1 { used } else { stream.len() }, content)
    }))
}

pub(super) fn read_frame(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok().flatten();
    unpack(reader, Format { method: Method::Zstd, version: None }, bytes, size)
}

fn unpack(reader: &mut Reader, format: Format, stream: &[u8], size: Option<u64>) -> Result<Parsed> {
    let open = if format.method == Method::Zlib { codec::zlib } else { codec::zstd_frame };
    let mut rest = stream;
    let inner = match open(&mut rest) {
        Ok(decoder) => {
            let decoder = decoder.take(size.map_or(u64::MAX, |size| size.saturating_add(1)));
            reader.decoded(reader.budget.effort.meter(decoder), size.unwrap_or(0))?
        }
        Err(cause) => Err(cause),
    };
    if let Some((length, skipped)) =
        rest.strip_prefix(SKIPPABLE_MAGIC).and_then(<[u8]>::split_first_chunk)
    {
        rest = skipped.get(u32::from_le_bytes(*length) as usize..).unwrap_or(rest);
    }
    let used = stream.len() - rest.len();
    reader.budget.effort.draw(used as u64);
    Ok(match inner {
        Ok(inner) if size.is_none_or(|size| size == inner.bytes.len() as u64) => {
            Ok((used, Content::Compressed(format, Box::new(inner.without_lone_label()))))
        }
        Ok(_) => Err("the compressed data does not have the size that its header states".into()),
        Err(cause) => Err(format!("the compressed data is damaged: {cause}")),
    })
}

impl Format {
    /// Compresses `plain`, to exactly `size` bytes if that is given. The error is the size it
    /// needs.
    pub(super) fn pack(self, plain: &[u8], size: Option<usize>) -> Result<Vec<u8>, usize> {
        // The slow levels are tried only if the room is short.
        const LEVELS: [i32; 4] = [3, 9, 15, 19];
        let mut needed = usize::MAX;
        for level in LEVELS {
            let stream = self.compress(plain, level).map_err(|_| needed)?;
            let length = self.header_size() + stream.len();
            match size.unwrap_or(length).checked_sub(length) {
                Some(spare) => return Ok(self.with_header(plain, self.stretch(stream, spare))),
                None => needed = needed.min(length),
            }
        }
        Err(needed)
    }

    fn header_size(self) -> usize {
        self.version.map_or(0, |version| [20, 24, 32][usize::from(version) - 1])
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
        let (size, total) = (plain.len() as u64, (self.header_size() + stream.len()) as u64);
        let sizes = match version {
            1 => (size as u32).to_le_bytes().into(),
            2 => [total as u32, size as u32].map(u32::to_le_bytes).concat(),
            _ => [total, size].map(u64::to_le_bytes).concat(),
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

    /// Makes a stream `spare` bytes longer. LLVM hands its decoder all that follows the header, and
    /// zstd takes trailing zeros for a damaged frame.
    fn stretch(self, mut stream: Vec<u8>, spare: usize) -> Vec<u8> {
        const EMPTY_BLOCK: usize = 3;
        if self.method == Method::Zlib {
            stream.resize(stream.len() + spare, 0);
            return stream;
        }
        // RFC 8878, 3.1.1.1: after the descriptor come the window's size, a dictionary's number of
        // 0 to 2 bytes, for which zeros mean none, and the content's size.
        let (descriptor, number_size) = (stream[4], spare % EMPTY_BLOCK);
        let has_window = descriptor & 0x20 == 0;
        let content_size = [usize::from(!has_window), 2, 4, 8][usize::from(descriptor >> 6)];
        stream[4] |= number_size as u8;
        let (start, rest) = stream.split_at(5 + usize::from(has_window));
        let (content_size, blocks) = rest.split_at(content_size);
        [start, &vec![0; number_size], content_size, &vec![0; spare - number_size], blocks].concat()
    }
}
