//! Shared, read-only bytes: of a mapped file, or of something decoded.

use std::fs::File;
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use super::mapping::Mapping;

#[derive(Clone)]
pub(crate) struct Bytes {
    store: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl Bytes {
    pub(crate) fn new(store: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { range: 0..store.as_ref().len(), store: Arc::new(store) }
    }

    pub(crate) fn open(path: &Path) -> std::io::Result<Self> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::read(file);
        }
        Mapping::of(&file, path).map(Self::new)
    }

    pub(crate) fn read(mut stream: impl Read) -> std::io::Result<Self> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        Ok(Self::new(bytes))
    }

    /// The `size` bytes at `offset`, if they are all there.
    pub(crate) fn part(&self, offset: u64, size: u64) -> Option<Self> {
        let end =
            usize::try_from(offset.checked_add(size)?).ok().filter(|&end| end <= self.len())?;
        Some(self.slice(offset as usize..end))
    }

    /// `range` must lie within the bytes.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len());
        let start = self.range.start;
        Self { store: Arc::clone(&self.store), range: start + range.start..start + range.end }
    }

    pub(crate) fn nothing(&self) -> Self {
        self.slice(0..0)
    }

    /// Where these bytes lie in `outer`, from which they were cut.
    pub(crate) fn range_in(&self, outer: &Self) -> Range<usize> {
        self.range.start - outer.range.start..self.range.end - outer.range.start
    }

    /// The little-endian number of `N` bytes at `at`.
    pub(crate) fn number<const N: usize>(&self, at: u64) -> Option<u64> {
        let bytes = self.get(usize::try_from(at).ok()?..)?.first_chunk::<N>()?;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.store).as_ref()[self.range.clone()]
    }
}
