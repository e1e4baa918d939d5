//! Finds where a module uses a feature or a version that `--forbid` or `--lower-version` excludes.

use spirv::Op;

use super::features::{Feature, Loss};
use super::{Target, since};
use crate::diagnostic::{Code, Diagnostic};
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
        !self.profile.lacking.is_empty() || self.required_version().is_some()
    }

    /// The forbidden features of the module, and those that are newer than the version.
    pub(crate) fn refused_features<'m>(&self, module: &'m Module) -> Vec<Breach<'m>> {
        let too_new = module.find_any([Op::Capability, Op::Extension]).filter_map(|inst| {
            let (limit, feature) = (self.required_version()?, Feature::declared_by(inst)?);
            // Producers use extensions in older versions than these ask for, and drivers take that.
            let is_lowered = module.version_as_read() > limit;
            let since = if is_lowered {
                since::of_feature(&feature)
            } else {
                since::of_instruction(module, inst)
            };
            (since > limit).then_some((feature, Some(since)))
        });
        let refused = self.profile.lacking.iter().map(|it| (it.clone(), None)).chain(too_new);
        let breaches = refused.filter_map(|(feature, since)| {
            let loss = Loss::of(module, &feature)?;
            Some(Breach { feature, since, uses: loss.uses(), loss })
        });
        breaches.collect()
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
        for breach in self.refused_features(module) {
            report(self.describe(&breach), &breach.uses);
        }
        let Some(limit) = self.required_version() else { return errors };
        let too_new = module.insts().filter(|inst| Feature::declared_by(*inst).is_none());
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

    fn describe(&self, breach @ Breach { feature, .. }: &Breach) -> Diagnostic {
        let (code, reason) = match breach.since.zip(self.required_version()) {
            Some((since, limit)) => {
                (Code::Version, format!("needs SPIR-V {since}, which is over the limit of {limit}"))
            }
            None => (Code::Forbidden, "is forbidden".into()),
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
