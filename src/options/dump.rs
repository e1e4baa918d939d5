//! `--dump`: the IR or the module after each pass that changed it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostic::{Error, Result};
use crate::module::Module;

/// Where the files go. The default writes none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dump {
    folder: Option<PathBuf>,
    written: Arc<AtomicUsize>,
}

impl Dump {
    pub(crate) fn to(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// For one of several modules that are worked on at once.
    pub(crate) fn subfolder(&self, name: &str) -> Self {
        Self::to(self.folder.as_ref().map(|folder| folder.join(name)))
    }

    pub(crate) fn module(&self, step: &str, module: &Module) -> Result<()> {
        self.write(step, "spv", || module.to_bytes())
    }

    pub(crate) fn write(
        &self,
        step: &str,
        extension: &str,
        content: impl FnOnce() -> Vec<u8>,
    ) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let number = self.written.fetch_add(1, Ordering::Relaxed) + 1;
        let path = folder.join(format!("{number:03}-{step}.{extension}"));
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(&path, content()))
            .map_err(|cause| Error::io(format!("write `{}`", path.display()), cause))
    }
}
