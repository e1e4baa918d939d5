//! What the options and a producer's arguments say about the consumer, before any module is read.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::device::{self, Device};
use super::features::Feature;
use super::relax::Relax;
use super::support::{Flavour, Support};
use super::triple::vulkan_environment;
use crate::diagnostic::Result;
use crate::module::Version;

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// Overrides the flavour that is inferred from the module.
    pub(super) flavour: Option<Flavour>,
    /// The target environment, as spirv-val names it. `None` leaves the choice to each module's kind.
    pub(super) environment: Option<String>,
    /// The environment that LLVM's triple names, which serves if the user chose none.
    pub(super) environment_of_triple: Option<String>,
    /// The rules of Vulkan that the consumer relaxes.
    pub(crate) relaxed: BTreeSet<Relax>,
    /// No rewrite may raise a module's version above this.
    pub(super) max_version: Option<Version>,
    /// No result may have a higher version, whatever the input has.
    pub(crate) required_version: Option<Version>,
    pub(crate) device: Option<Arc<Device>>,
    /// The capabilities and extensions that the user forbids, whatever the device has.
    pub(super) lacking: Vec<Feature>,
    /// The extensions that the user enabled by name, or that the device has. `+all` names none, since clang passes that
    /// on its own for every HIP build.
    pub(crate) enabled: Vec<String>,
    /// What the consumer refuses although it is valid.
    pub(crate) refused: Support,
}

impl Profile {
    pub(crate) fn limit_version(&mut self, limit: Version) {
        self.max_version = Some(self.max_version.map_or(limit, |old| old.min(limit)));
    }

    pub(crate) fn require_version(&mut self, version: Version) {
        self.required_version = Some(self.required_version.map_or(version, |old| old.min(version)));
        self.limit_version(version);
    }

    /// Forbids a feature by its name in SPIR-V, or all that rest on a name of OpenCL or Vulkan.
    pub(crate) fn forbid(&mut self, name: &str) -> Result<()> {
        let features = match (Feature::named(name), device::features_resting_on(name)) {
            (Ok(feature), _) => vec![feature],
            (Err(error), resting) if resting.is_empty() => return Err(error),
            (_, resting) => resting,
        };
        for feature in features {
            if !self.lacking.contains(&feature) {
                self.lacking.push(feature);
            }
        }
        Ok(())
    }

    pub(crate) fn set_device(&mut self, device: Device) {
        self.relaxed.extend(&device.relaxed);
        self.enabled.extend(device.extensions());
        if let Some(version) = device.version {
            self.require_version(version);
        }
        self.device = Some(device.into());
    }

    pub(crate) fn has_limits(&self) -> bool {
        !self.lacking.is_empty() || self.required_version.is_some() || self.device.is_some()
    }

    /// Whether the feature is forbidden, or the device is known to lack it.
    pub(crate) fn lacks(&self, feature: &Feature) -> bool {
        self.lacking.contains(feature)
            || self.device.as_ref().is_some_and(|it| it.has(feature) == Some(false))
    }

    /// Whether there is a device whose description is silent on the feature, and the user is too.
    pub(crate) fn doubts(&self, feature: &Feature) -> bool {
        self.device.as_ref().is_some_and(|it| it.has(feature).is_none())
            && !self.enabled.contains(&feature.name())
    }

    /// Sets the environment, and limits rewrites to the versions that the environment takes.
    pub(crate) fn set_environment(&mut self, name: &str) {
        self.environment = (name != "auto").then(|| name.into());
        if let Some(limit) = Version::of_target_env(name) {
            self.limit_version(limit);
        }
    }

    /// Takes the flavour and the environment from LLVM's triple, since the module does not record
    /// them.
    pub(crate) fn adopt_triple(&mut self, triple: &str) {
        self.flavour = Some(Flavour::of_triple(triple)).filter(|&it| it == Flavour::Amd);
        self.environment_of_triple = vulkan_environment(triple).map(Into::into);
    }

    /// Whether the extension whose name ends like this is enabled by name.
    pub(crate) fn enables(&self, extension: &str) -> bool {
        let is_forbidden = |it: &String| self.lacks(&Feature::Extension(it.clone()));
        self.enabled.iter().any(|it| it.ends_with(extension) && !is_forbidden(it))
    }

    /// The same consumer, if it had all that a valid module may use.
    pub(crate) fn without_limits(&self) -> Self {
        let (required_version, lacking, refused) = Default::default();
        Self { required_version, lacking, refused, device: None, ..self.clone() }
    }
}
