//! Decoders for compressed streams. None consumes input past the end of its stream.

use std::io::{self, BufRead, Read};

use flate2::bufread::{GzDecoder, ZlibDecoder};
use liblzma::stream::{CONCATENATED, Stream};

pub(super) const GZIP_MAGIC: &[u8] = b"\x1F\x8B\x08";
pub(super) const XZ_MAGIC: &[u8] = b"\xFD7zXZ\0";
pub(super) const BZIP2_MAGIC: &[u8] = b"BZh";
pub(super) const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";

/// Twice the dictionary of `xz -9`.
const MAX_XZ_MEMORY: u64 = 128 << 20;

pub(super) type Open = for<'a> fn(&'a mut dyn BufRead) -> io::Result<Box<dyn Read + 'a>>;

/// A format for whole files, which may be several streams in a row.
pub(super) struct Codec {
    pub(super) name: &'static str,
    starts: fn(&[u8]) -> bool,
    pub(super) open: Open,
}

static CODECS: [Codec; 5] = [
    Codec { name: "gzip", starts: |it| it.starts_with(GZIP_MAGIC), open: gzip },
    Codec { name: "xz", starts: |it| it.starts_with(XZ_MAGIC), open: |it| xz(it, CONCATENATED) },
    Codec {
        name: "bzip2",
        starts: |it| it.starts_with(BZIP2_MAGIC) && it.get(4..10) == Some(b"1AY&SY"),
        open: |it| Ok(Box::new(bzip2::bufread::MultiBzDecoder::new(it))),
    },
    Codec {
        name: "zstd",
        // pzstd starts with a skippable frame.
        starts: |it| it.starts_with(ZSTD_MAGIC) || matches!(it, [0x50..0x60, 0x2A, 0x4D, 0x18, ..]),
        open: zstd_frames,
    },
    Codec { name: "lzma", starts: is_lzma, open: lzma },
];

/// The format has no magic number. Its header is a byte of properties, the sizes of the dictionary
/// and of the data, and the range coder's first byte, which is zero.
fn is_lzma(start: &[u8]) -> bool {
    const USUAL_PROPERTIES: u8 = 0x5D;
    let [properties @ 0..225, a, b, c, d, ref size @ .., 0] = *start.get(..14).unwrap_or(&[])
    else {
        return false;
    };
    // Encoders round the dictionary's size to 2^n or 2^n + 2^(n-1).
    let dictionary = u32::from_le_bytes([a, b, c, d]);
    let is_round = dictionary >= 4096 && matches!(dictionary >> dictionary.trailing_zeros(), 1 | 3);
    is_round && (size == [0xFF; 8] || (properties == USUAL_PROPERTIES && size.ends_with(&[0; 3])))
}

pub(super) fn of(start: &[u8]) -> Option<&'static Codec> {
    CODECS.iter().find(|codec| (codec.starts)(start))
}

/// The first bytes that `stream` decompresses to: `count` of them, or all that are sound.
pub(super) fn peek(open: Open, mut stream: &[u8], count: u64) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = open(&mut stream).and_then(|it| it.take(count).read_to_end(&mut start));
    start
}

pub(super) fn zlib(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    Ok(Box::new(ZlibDecoder::new(input)))
}

pub(super) fn zstd_frame(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    Ok(Box::new(zstd::Decoder::with_buffer(input)?.single_frame()))
}

pub(super) fn zstd_frames(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    Ok(Box::new(zstd::Decoder::with_buffer(input)?))
}

pub(super) fn bzip2_stream(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    Ok(Box::new(bzip2::bufread::BzDecoder::new(input)))
}

fn lzma(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    let stream = Stream::new_lzma_decoder(MAX_XZ_MEMORY)?;
    Ok(Box::new(liblzma::bufread::XzDecoder::new_stream(input, stream)))
}

pub(super) fn xz_stream(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    xz(input, 0)
}

fn xz(input: &mut dyn BufRead, flags: u32) -> io::Result<Box<dyn Read + '_>> {
    let stream = Stream::new_stream_decoder(MAX_XZ_MEMORY, flags)?;
    Ok(Box::new(liblzma::bufread::XzDecoder::new_stream(input, stream)))
}

pub(super) fn gzip(input: &mut dyn BufRead) -> io::Result<Box<dyn Read + '_>> {
    Ok(Box::new(Gzip(Some(GzDecoder::new(input)))))
}

/// Decodes gzip streams until no further one starts, like `gzip -d`. This skips the padding that
/// tar adds when it writes to a pipe.
struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut stream) = self.0.take() {
            let read = stream.read(buffer);
            if !matches!(read, Ok(0)) || buffer.is_empty() {
                self.0 = Some(stream);
                return read;
            }
            let mut input = stream.into_inner();
            let next = input.fill_buf()?;
            let goes_on = !next.is_empty() && next.iter().zip(GZIP_MAGIC).all(|(a, b)| a == b);
            self.0 = goes_on.then(|| GzDecoder::new(input));
        }
        Ok(0)
    }
}
