//! What the driver itself writes for a command, and leaves out while it only plans: the entries
//! of a compilation database, the listing of `-v` and the log of `CC_PRINT_OPTIONS`.

use std::ffi::OsString;
use std::path::Path;

use super::output;
use super::plan::Plan;
use crate::compile::process::Failure;
use crate::compile::response;
use crate::diagnostic::{Error, Result};
use crate::os::files;
use crate::os::files::Scratch;

const NO_JOBS: &str = "-fdriver-only";
const ENTRIES: &str = "-MJ";
const FRAGMENTS: &str = "-gen-cdb-fragment-path";

/// Writes the files, and returns what the driver prints on standard error.
pub(super) fn write(plan: &Plan, scratch: &Scratch) -> Result<Vec<u8>, Failure> {
    let [entries, fragments] = [ENTRIES, FRAGMENTS].map(|it| plan.option(it).map(Path::new));
    if entries.is_some() || fragments.is_some() || std::env::var_os("CC_PRINT_OPTIONS").is_some() {
        // An entry lists the arguments, and so `NO_JOBS` too. It is published without that.
        let (own_entries, own_fragments) =
            (scratch.path().join("entries.json"), scratch.path().join("fragments"));
        let mut added = vec![OsString::from(NO_JOBS)];
        added.extend(entries.iter().flat_map(|_| [ENTRIES.into(), own_entries.clone().into()]));
        added.extend(
            fragments.iter().flat_map(|_| [FRAGMENTS.into(), own_fragments.clone().into()]),
        );
        let mut driver = plan.command.clone();
        driver.args = response::expand(&driver.args).args;
        let end = driver.args.iter().position(|it| it == "--").unwrap_or(driver.args.len());
        driver.args.splice(end..end, added);
        driver.run(true)?.or_fail()?;

        if let Some(path) = entries.filter(|_| own_entries.exists()) {
            publish(&own_entries, &plan.path(path))?;
        }
        if let (Some(folder), Ok(made)) = (fragments, own_fragments.read_dir()) {
            let folder = plan.path(folder);
            files::make_folder(&folder)?;
            for file in made {
                let file = file.map_err(|cause| Error::io("read a temporary folder", cause))?;
                publish(&file.path(), &folder.join(file.file_name()))?;
            }
        }
    }
    let is_verbose = plan.has_option("-v") || plan.has_option("--verbose");
    Ok(if is_verbose { plan.listing.clone() } else { plan.warnings.clone() })
}

fn publish(draft: &Path, path: &Path) -> Result<()> {
    let text =
        String::from_utf8_lossy(&files::read(draft)?).replace(&format!(", \"{NO_JOBS}\""), "");
    output::replace(path, text.as_bytes())
}
