//! clang's offload bundle: a magic string, a count, and an offset, a size and an id for each entry.

use super::{Content, Layout, Member, Parsed, Reader};
use crate::diagnostic::Result;
use crate::os::files::Bytes;

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// What HIP aligns bundles and their entries to.
pub(super) const ALIGN: usize = 4096;

/// One entry is for one target, and there are a few dozen of those.
const MAX_ENTRIES: u64 = 4096;

pub(super) fn read(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    let Some((members, layout, header_end)) = read_table(bytes) else {
        return Ok(Err("the bundle's table of entries is truncated or damaged".into()));
    };
    let ends = members.iter().filter_map(|member| member.offset.checked_add(member.size));
    let length = ends.filter(|&end| end <= bytes.len() as u64).fold(header_end, u64::max) as usize;
    let (members, inside_table): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|member| member.offset >= header_end || member.size == 0);
    let mut parts = reader.members(bytes, members, Reader::member)?;
    for member in inside_table {
        parts.push(reader.damaged(bytes, member.label, "it overlaps the bundle's table")?);
    }
    if let [only] = &mut parts[..] {
        only.label.clear();
    }
    Ok(Ok((length, Content::Group(parts, Some(layout)))))
}

fn read_table(bytes: &Bytes) -> Option<(Vec<Member>, Layout, u64)> {
    let mut at = MAGIC.len() as u64;
    let count = bytes.number::<8>(at).filter(|&count| count <= MAX_ENTRIES)?;
    at += 8;
    let (mut members, mut layout) = (Vec::new(), Layout { align: ALIGN, ..Layout::default() });
    for _ in 0..count {
        let [offset, size, id_length] = [0, 8, 16].map(|field| bytes.number::<8>(at + field));
        let id = bytes.part(at + 24, id_length.filter(|&length| length <= 1024)?)?;
        members.push(Member {
            label: String::from_utf8_lossy(&id).into(),
            offset: offset?,
            size: size?,
        });
        layout.offset_fields.push(at as usize);
        layout.size_fields.extend((size? > 0).then_some((offset? as usize, at as usize + 8)));
        at += 24 + id.len() as u64;
    }
    Some((members, layout, at))
}
