//! The entry point for fuzzing the container readers and the rebuilding.

use std::path::Path;

use super::{Item, Part, is_package, read_package};
use crate::os::files::Bytes;

const MAX_DECOMPRESSED_MIB: u64 = 4;

/// Reads the file, and writes it again with each module `growth` bytes longer.
pub fn read_and_rebuild(bytes: &[u8], growth: usize) {
    let read =
        |bytes| Part::read(bytes, "sample", Path::new("no-such-folder"), MAX_DECOMPRESSED_MIB);
    let bytes = Bytes::new(bytes.to_vec());
    if is_package(&bytes) {
        let streamed = read_package(&bytes, "sample", MAX_DECOMPRESSED_MIB, &mut |_| Ok(()));
        return streamed.expect("only the sink can fail");
    }
    let Ok(file) = read(bytes) else { return };
    let modules = file.found().into_iter().filter_map(|(_, item)| match item {
        Item::Module(bytes) => Some(Some([bytes, &vec![0; growth]].concat())),
        Item::Other(_) => None,
    });
    if let Ok(rebuilt) = file.rebuild(modules.collect()) {
        let _ = read(rebuilt);
    }
}
