//! Reads static libraries. The members of a thin archive are separate files.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::read::archive::{ArchiveFile, ArchiveMember};

use super::{Content, Member, Part, Reader};
use crate::diagnostic::Result;
use crate::os::files::Bytes;

pub(super) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || is_thin(bytes)
}

pub(super) fn is_thin(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::THIN_MAGIC)
}

/// The members up to the first damaged header, and a report of that.
fn list<'a>(
    reader: &mut Reader,
    bytes: &'a Bytes,
) -> Result<(Vec<ArchiveMember<'a>>, Option<Part>)> {
    let mut members = Vec::new();
    let listed = ArchiveFile::parse(&**bytes).and_then(|archive| {
        archive.members().try_for_each(|member| member.map(|it| members.push(it)))
    });
    let damage = listed.err().map(|cause| format!("the archive is truncated or damaged: {cause}"));
    Ok((members, damage.map(|reason| reader.damaged(bytes, String::new(), &reason)).transpose()?))
}

fn label(member: &ArchiveMember) -> String {
    String::from_utf8_lossy(member.name()).into()
}

pub(super) fn read(reader: &mut Reader, bytes: &Bytes) -> Result<Content> {
    if is_thin(bytes) {
        return Ok(Content::damaged(
            "the members of a thin archive are followed only at the top level",
        ));
    }
    let (members, damage) = list(reader, bytes)?;
    let members = members.iter().map(|member| {
        let (offset, size) = member.file_range();
        Member { label: label(member), offset, size }
    });
    let mut parts = reader.members(bytes, members.collect(), Reader::member)?;
    parts.extend(damage);
    Ok(Content::Group(parts, None))
}

pub(super) fn read_thin(reader: &mut Reader, bytes: &Bytes, folder: &Path) -> Result<Content> {
    let (members, damage) = list(reader, bytes)?;
    let members =
        members.iter().map(|member| match open_within(folder, OsStr::from_bytes(member.name())) {
            Ok(file) => reader.member(file, label(member)),
            Err(reason) => reader.damaged(bytes, label(member), &reason),
        });
    Ok(Content::ReadOnly(members.chain(damage.map(Ok)).collect::<Result<_>>()?))
}

/// Opens a member of a thin archive. Its name is untrusted, so it must stay within `folder`.
fn open_within(folder: &Path, name: &OsStr) -> Result<Bytes, String> {
    let unreadable = |cause| format!("this member of the thin archive cannot be read: {cause}");
    let folder = folder.canonicalize().map_err(unreadable)?;
    let path = folder.join(name).canonicalize().map_err(unreadable)?;
    if !path.starts_with(&folder) || !path.is_file() {
        return Err("this member is no file within the thin archive's folder, so it is not followed; name it directly".into());
    }
    Bytes::open(&path).map_err(unreadable)
}
