//! Finds where a module uses a feature or a version that its consumer lacks.

use spirv::Op;

use super::features::{ARITHMETIC, Feature, Loss};
use super::needs::is_in_core;
use super::{Construct, Device, Target, capabilities_of, since};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::module::{Inst, Module, Symbols, Version};

/// A feature that a module declares, and that the consumer lacks.
pub(crate) struct Breach<'m> {
    feature: Feature,
    /// The version that brought the feature, if it is refused for that.
    since: Option<Version>,
    pub(crate) loss: Loss<'m>,
    pub(crate) uses: Vec<Inst<'m>>,
}

impl Breach<'_> {
    /// Whether the module means the same without the declarations.
    pub(crate) fn is_idle(&self) -> bool {
        self.uses.is_empty() && self.loss.shows_every_use()
    }

    pub(crate) fn feature(&self) -> &Feature {
        &self.feature
    }
}

impl Target {
    /// Whether the consumer is said to lack any feature or version.
    pub(crate) fn has_limits(&self) -> bool {
        self.profile.has_limits()
    }

    pub(crate) fn device(&self) -> Option<&Device> {
        self.profile.device.as_deref()
    }

    /// Whether the consumer lacks the feature, or may. What a module can do without then goes.
    pub(crate) fn may_lack(&self, feature: &Feature) -> bool {
        self.profile.lacks(feature) || self.profile.doubts(feature)
    }

    /// The features that the module has or may use, and the consumer lacks. Each loss is listed once:
    /// a capability is left out if it falls with another, or with its extension.
    fn losses<'m>(&self, module: &'m Module) -> Vec<(Feature, Loss<'m>)> {
        let capabilities = capabilities_of(module).chain(ARITHMETIC.map(|it| it.0));
        let features = module
            .extensions()
            .map(Feature::Extension)
            .chain(capabilities.map(Feature::Capability));
        let of_device = features
            .chain(Construct::ALL.map(Feature::Construct))
            .take_while(|_| self.device().is_some());
        let mut losses = Vec::<(Feature, Loss)>::new();
        for feature in self
            .profile
            .lacking
            .iter()
            .cloned()
            .chain(of_device.filter(|it| self.profile.lacks(it)))
        {
            if losses.iter().all(|(_, loss)| !loss.lost.contains(&feature)) {
                losses.extend(Loss::of(module, &feature).map(|loss| (feature, loss)));
            }
        }
        losses
    }

    /// The lacking features of the module, and those that are newer than the version.
    pub(crate) fn refused_features<'m>(&self, module: &'m Module) -> Vec<Breach<'m>> {
        if !self.has_limits() {
            return Vec::new();
        }
        let too_new = module.find_any([Op::Capability, Op::Extension]).filter_map(|inst| {
            let (limit, feature) = (self.required_version()?, Feature::declared_by(inst)?);
            // Producers use extensions in older versions than these ask for, and drivers take that.
            let is_lowered = module.version_as_read() > limit;
            let since = if is_lowered {
                since::of_feature(&feature)
            } else {
                since::of_instruction(module, inst)
            };
            let loss = (since > limit).then(|| Loss::of(module, &feature))??;
            Some((feature, loss, Some(since)))
        });
        let lacking = self.losses(module).into_iter().map(|(feature, loss)| (feature, loss, None));
        let all = lacking.chain(too_new);
        all.map(|(feature, loss, since)| Breach { feature, since, uses: loss.uses(), loss })
            .collect()
    }

    /// Whether the module may use a refused feature, whose removal would also remove a feature
    /// that `is_picked` selects.
    pub(crate) fn removes_used_feature(
        &self,
        module: &Module,
        is_picked: impl Fn(&Feature) -> bool,
    ) -> bool {
        self.refused_features(module)
            .iter()
            .any(|it| !it.is_idle() && it.loss.lost.iter().any(&is_picked))
    }

    /// An error for each function that needs what the consumer lacks. A feature that no function
    /// uses gets one error for the module.
    pub(crate) fn breaches(&self, module: &Module) -> Vec<Diagnostic> {
        self.breaches_where(module, |_| true)
    }

    /// The same for a module whose passes have not all run, without what those would have removed.
    pub(crate) fn breaches_beyond_emulation(&self, module: &Module) -> Vec<Diagnostic> {
        let is_emulated = |it: &Feature| match it {
            Feature::Capability(capability) => self.can_emulate(*capability),
            other => *other == Feature::Construct(Construct::WorkGroupFunctions),
        };
        self.breaches_where(module, |breach| !breach.loss.lost.iter().any(is_emulated))
    }

    fn breaches_where(&self, module: &Module, counts: impl Fn(&Breach) -> bool) -> Vec<Diagnostic> {
        if let Some(mismatch) = self.mismatch(module) {
            return vec![mismatch];
        }
        let symbols = Symbols::new(module);
        let mut errors = Vec::new();
        let mut report =
            |error: Diagnostic, uses: &[Inst]| {
                let users = module.dependent_sites(uses);
                errors.extend(users.iter().map(|&site| {
                    symbols.locate(error.clone(), site).showing(module.text(site.inst))
                }));
                if users.is_empty() {
                    errors.push(
                        uses.iter().take(1).fold(error, |it, &inst| it.showing(module.text(inst))),
                    );
                }
            };
        for breach in self.refused_features(module).into_iter().filter(counts) {
            report(self.describe(&breach), &breach.uses);
        }
        let Some(limit) = self.required_version() else { return errors };
        let all = module.insts().take_while(|_| limit < Version::new(1, 6));
        let too_new = all.filter(|inst| Feature::declared_by(*inst).is_none());
        let mut too_new = Vec::from_iter(
            too_new
                .map(|inst| (since::of_instruction(module, inst), inst))
                .filter(|it| it.0 > limit),
        );
        too_new.sort_by_key(|(since, inst)| (*since, inst.op()));
        for group in too_new.chunk_by(|a, b| (a.0, a.1.op()) == (b.0, b.1.op())) {
            let (since, opcode) = (group[0].0, format!("Op{:?}", group[0].1.op()));
            let message =
                format!("this {opcode} needs SPIR-V {since}, which is over the limit of {limit}");
            report(
                Diagnostic::error(Code::Version, message).about(&opcode),
                &Vec::from_iter(group.iter().map(|it| it.1)),
            );
        }
        if module.version() > limit && errors.iter().all(|it| it.kind != Code::Version) {
            let message = format!(
                "the module is SPIR-V {}, which is over the limit of {limit}",
                module.version()
            );
            errors.push(Diagnostic::error(Code::Version, message));
        }
        errors
    }

    /// An error if the device takes no module of this kind at all.
    fn mismatch(&self, module: &Module) -> Option<Diagnostic> {
        let Device { name, takes_shaders, address_bits, .. } = self.device()?;
        let message = match (module.address_bits().zip(*address_bits), self.is_shader()) {
            (_, true) if !takes_shaders => {
                format!("this is a shader, and `{name}` takes OpenCL's kernels")
            }
            (_, false) if *takes_shaders => {
                format!("this is an OpenCL module, and `{name}` takes Vulkan's shaders")
            }
            (Some((own, bits)), _) if own != bits => {
                format!("the module has addresses of {own} bits, and `{name}` of {bits}")
            }
            _ => return None,
        };
        Some(Diagnostic::error(Code::Device, message).about("kind of module"))
    }

    /// A warning of the features that the module declares, and the device's description is silent on.
    pub(crate) fn doubts(&self, module: &Module) -> Option<Diagnostic> {
        let device = self.device().filter(|_| self.mismatch(module).is_none())?;
        let declared =
            module.find_any([Op::Capability, Op::Extension]).filter_map(Feature::declared_by);
        let lost = Vec::from_iter(self.losses(module).into_iter().flat_map(|it| it.1.lost));
        let doubted =
            declared.filter(|it| self.profile.doubts(it) && !lost.contains(it)).map(|it| it.name());
        let names = Vec::from_iter(doubted.filter(|it| !is_in_core(it, module.version())));
        let subject = names.first()?.clone();
        let message = format!(
            "the description of `{}` does not say whether it has {}",
            device.name,
            listed(names, "and")
        );
        Some(
            Diagnostic::warning(Code::Unknown, message)
                .about(&subject)
                .help("if it does not, say so with `--forbid`"),
        )
    }

    fn describe(&self, breach @ Breach { feature, .. }: &Breach) -> Diagnostic {
        let (code, reason) = match breach.since.zip(self.required_version()) {
            Some((since, limit)) => {
                (Code::Version, format!("needs SPIR-V {since}, which is over the limit of {limit}"))
            }
            None => match self.device().filter(|_| !self.profile.lacking.contains(feature)) {
                Some(device) => (Code::Device, format!("`{}` lacks it", device.name)),
                None => (Code::Forbidden, "is forbidden".into()),
            },
        };
        let verb = if breach.uses.is_empty() { "declared" } else { "used" };
        let error = Diagnostic::error(code, format!("{feature} is {verb}, and {reason}"))
            .about(&feature.name());
        match (breach.uses.is_empty(), breach.loss.shows_every_use()) {
            (true, true) => error.note("nothing uses it"),
            (true, false) => error.note(
                "not every use of it shows in an instruction, so it cannot be dropped safely",
            ),
            (false, _) => error,
        }
    }
}
