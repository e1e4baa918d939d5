//! A real device: what its description says that it has and lacks.
//!
//! A reader turns a description into facts, and a table turns those into features of SPIR-V. What
//! the description does not settle stays unknown.

mod clinfo;
mod presets;
mod table;
mod vulkan;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

pub(crate) use presets::PRESETS;
pub(super) use table::features_resting_on;
use table::{Facts, Table};

use super::{Feature, Relax, Workarounds, implied};
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::module::Version;

/// What a module must run on.
///
/// ```
/// let device = spirv_mend::Device::preset("rusticl").unwrap();
/// let options = spirv_mend::Options::default().device(device);
/// ```
#[derive(Clone, Debug)]
pub struct Device {
    pub(crate) name: String,
    pub(crate) takes_shaders: bool,
    /// As spirv-val names it. It has none for OpenCL 3.
    pub(crate) environment: Option<String>,
    /// The highest version of SPIR-V.
    pub(crate) version: Option<Version>,
    pub(crate) address_bits: Option<u32>,
    pub(crate) relaxed: BTreeSet<Relax>,
    /// `None` for a runtime whose bugs are not known.
    pub(crate) workarounds: Option<Workarounds>,
    /// Each row of the table: its kind, its name, and whether the device has it, if that is known.
    pub(crate) rows: Vec<(&'static str, String, Option<bool>)>,
    verdicts: FxHashMap<Feature, bool>,
    /// Whether the device lacks every capability and extension that it is not known to have.
    is_exhaustive: bool,
}

impl Device {
    /// Reads the output of `clinfo --json` or `vulkaninfo --json`, or a Vulkan profile. If that
    /// describes several devices, `choice` must be part of the name of exactly one.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`] if the text is no such description, or the device takes no SPIR-V.
    pub fn from_json(text: &[u8], choice: Option<&str>) -> Result<Self> {
        let mut all = Self::all_in(text)?;
        let names = Vec::from_iter(all.iter().map(|it| format!("`{}`", it.0)));
        let contains = |name: &str, part: &str| name.to_lowercase().contains(&part.to_lowercase());
        match all.iter().position(|it| Some(it.0.as_str()) == choice) {
            Some(exact) => all = vec![all.swap_remove(exact)],
            None => all.retain(|(name, _)| choice.is_none_or(|choice| contains(name, choice))),
        }
        let message = match (all.len(), choice) {
            (1, _) => return all.remove(0).1,
            (0, None) => return Err(Error::usage("the description has no device")),
            (0, Some(choice)) => format!("no device has `{choice}` in its name"),
            (count, _) => format!("the description has {count} devices to choose from"),
        };
        let error = Diagnostic::error(Code::Usage, message).help("choose one with `--device-name`");
        Err(Error::new(ErrorKind::Usage, names.into_iter().fold(error, Diagnostic::note)))
    }

    /// Each device of a description under its name, or why it cannot be used.
    fn all_in(text: &[u8]) -> Result<Vec<(String, Result<Self>)>> {
        let not_a_description = |cause: String| {
            let error = Diagnostic::error(
                Code::Usage,
                format!("this is no description of a device: {cause}"),
            );
            let help = "write one with `clinfo --json > device.json` or `vulkaninfo --json -o device.json`";
            Error::new(ErrorKind::Usage, error.help(help))
        };
        // This takes off a byte order mark, and reads the UTF-16 that PowerShell's `>` writes.
        let (text, ..) = encoding_rs::UTF_8.decode(text);
        let json: Value = serde_json::from_str(&text)
            .map_err(|cause| not_a_description(format!("it is not JSON ({cause})")))?;
        let devices = clinfo::read(&json).or_else(|| vulkan::read(&json));
        devices.ok_or_else(|| not_a_description("it has no `devices` and no `profiles`".into()))
    }

    /// The preset of this name, or else the description in this file.
    ///
    /// # Errors
    ///
    /// Those of [`from_json`](Self::from_json), and if there is neither.
    pub fn find(name: &std::path::Path, choice: Option<&str>) -> Result<Self> {
        match name.to_str().and_then(Self::preset) {
            Some(preset) => Ok(preset),
            None => Self::from_json(&read_file(name)?, choice)
                .map_err(|error| error.note(&format!("the file is {}", name.display()))),
        }
    }

    fn new(name: &str, takes_shaders: bool, table: Table, facts: &Facts) -> Self {
        let mut device = Self {
            name: name.into(),
            takes_shaders,
            environment: None,
            version: None,
            address_bits: None,
            relaxed: BTreeSet::new(),
            workarounds: None,
            rows: Vec::new(),
            verdicts: FxHashMap::default(),
            is_exhaustive: false,
        };
        for row in table.rows().filter(|it| it.kind != "required") {
            let verdict = row.holds(facts);
            // Only a layout that is known to be lacking is held against a module.
            device
                .relaxed
                .extend(Relax::named(row.name).filter(|it| verdict.unwrap_or(it.is_layout())));
            device.rows.push((row.kind, row.name.into(), verdict));
            if let (Some(feature), Some(verdict)) = (row.feature(), verdict) {
                device.settle(feature, verdict);
            }
        }
        device
    }

    /// An OpenCL device that has a capability has those that it implies. Vulkan has a feature for each:
    /// SwiftShader has `DotProductInput4x8Bit`, and lacks `Int8`.
    fn settle(&mut self, feature: Feature, has_it: bool) {
        if let (Feature::Capability(capability), true) = (&feature, has_it && !self.takes_shaders) {
            self.verdicts
                .extend(implied(*capability).into_iter().map(|it| (Feature::Capability(it), true)));
        }
        *self.verdicts.entry(feature).or_default() |= has_it;
    }

    /// Records a fact that comes from outside the table.
    fn add(&mut self, feature: Feature, has_it: bool) {
        let name = feature.name();
        self.rows.retain(|row| row.1 != name);
        self.rows.push((feature.kind(), name, Some(has_it)));
        self.settle(feature, has_it);
    }

    /// Whether the device has a feature. `None` if its description does not say.
    pub(crate) fn has(&self, feature: &Feature) -> Option<bool> {
        let is_listed = self.is_exhaustive && !matches!(feature, Feature::Construct(_));
        self.verdicts.get(feature).copied().or(is_listed.then_some(false))
    }

    pub(super) fn extensions(&self) -> impl Iterator<Item = String> {
        self.rows
            .iter()
            .filter(|row| (row.0, row.2) == ("extension", Some(true)))
            .map(|row| row.1.clone())
    }
}

fn read_file(path: &std::path::Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| {
        let presets = Vec::from_iter(PRESETS.iter().map(|it| it.name)).join(", ");
        Error::io(format!("read the device `{}`", path.display()), cause)
            .note(&format!("the presets are {presets}"))
    })
}

/// The major and the minor number in a text such as `1.3.280` or `OpenCL 3.0 PoCL`.
fn version_in(text: &str) -> Option<(u8, u8)> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
