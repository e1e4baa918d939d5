//! Versions of SPIR-V.

/// A SPIR-V version, as the header stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(super) u32);

impl Version {
    pub(crate) const fn new(major: u8, minor: u8) -> Self {
        Self((major as u32) << 16 | (minor as u32) << 8)
    }

    /// The version in a triple such as `spirv64v1.2-unknown-chipstar`.
    pub(crate) fn of_triple(triple: &str) -> Option<Self> {
        triple.split('-').next()?.rsplit_once('v')?.1.parse().ok()
    }

    /// The highest SPIR-V version that one of spirv-val's target environments takes.
    pub(crate) fn of_target_env(target_env: &str) -> Option<Self> {
        let minor = match target_env.trim_end_matches("embedded") {
            "opencl2.2" => 2,
            "vulkan1.1" => 3,
            "vulkan1.1spv1.4" => 4,
            "vulkan1.2" => 5,
            "vulkan1.0" | "opencl1.2" | "opencl2.0" | "opencl2.1" => 0,
            name if name.starts_with("opengl") => 0,
            name => name.strip_prefix("spv1.")?.parse().ok()?,
        };
        Some(Self::new(1, minor))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0 >> 16 & 0xff, self.0 >> 8 & 0xff)
    }
}

impl std::str::FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let minor = text.strip_prefix("1.").and_then(|minor| minor.parse().ok());
        minor
            .filter(|&minor| minor <= 6)
            .map(|minor| Self::new(1, minor))
            .ok_or("expected 1.0 to 1.6")
    }
}
