//! The devices that are known by name. `tools/device-tables` cuts their descriptions down.

use super::{Device, vulkan};

pub(crate) struct Preset {
    pub(crate) name: &'static str,
    #[allow(dead_code, reason = "only the command line lists the presets")]
    pub(crate) summary: &'static str,
    source: Source,
}

enum Source {
    Description(&'static str),
    /// What this minor version of Vulkan requires.
    Minimum(u8),
}

macro_rules! described {
    ($name:literal, $summary:literal) => {
        Preset {
            name: $name,
            summary: $summary,
            source: Source::Description(include_str!(concat!("presets/", $name, ".json"))),
        }
    };
}

macro_rules! minimum {
    ($minor:literal) => {
        Preset {
            name: concat!("vulkan1.", $minor),
            summary: concat!("What every device of Vulkan 1.", $minor, " has"),
            source: Source::Minimum($minor),
        }
    };
}

pub(crate) static PRESETS: [Preset; 11] = [
    described!("rusticl", "Mesa 26.2's OpenCL, on llvmpipe"),
    described!("pocl", "PoCL 7.1, on x86-64"),
    described!("intel-cpu", "Intel's CPU runtime 2026.2"),
    described!("dg2", "Intel's Arc A-series GPUs, as ocloc describes them"),
    described!("swiftshader", "SwiftShader 5.0, as Chromium ships it"),
    described!("lavapipe", "Mesa 26.2's Vulkan on the CPU"),
    minimum!(0),
    minimum!(1),
    minimum!(2),
    minimum!(3),
    minimum!(4),
];

impl Device {
    /// A device that `spirv-mend devices` lists, such as `rusticl` or `vulkan1.2`.
    pub fn preset(name: &str) -> Option<Self> {
        let device = match PRESETS.iter().find(|it| it.name == name)?.source {
            Source::Description(json) => Self::from_json(json.as_bytes(), None).ok()?,
            Source::Minimum(minor) => vulkan::minimum(minor),
        };
        Some(Self { name: name.into(), ..device })
    }
}
