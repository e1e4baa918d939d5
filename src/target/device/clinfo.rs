//! Reads the output of `clinfo --json`.

use serde_json::Value;
use spirv::Capability;

use super::table::{Facts, OPENCL};
use super::{Device, version_in};
use crate::diagnostic::{Error, Result};
use crate::module::Version;
use crate::target::{Construct, Feature, Workarounds};

const FEATURE: &str = "__opencl_c_";

/// The queries that answer for an optional feature of OpenCL C, and whether OpenCL 2 requires it.
const QUERIES: [(&str, &str, bool); 8] = [
    ("GENERIC_ADDRESS_SPACE_SUPPORT", "generic_address_space", true),
    ("WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", "work_group_collective_functions", true),
    ("MAX_GLOBAL_VARIABLE_SIZE", "program_scope_global_variables", true),
    ("PIPE_SUPPORT", "pipes", true),
    ("DEVICE_ENQUEUE_CAPABILITIES", "device_enqueue", true),
    ("MAX_NUM_SUB_GROUPS", "subgroups", false),
    ("IMAGE_SUPPORT", "images", false),
    ("MAX_READ_WRITE_IMAGE_ARGS", "read_write_images", false),
];

/// What was measured on a runtime, and no query tells.
struct Runtime {
    platform: &'static str,
    workarounds: Workarounds,
    links_imports: bool,
    /// The extensions that it refuses, or accepts and then gets wrong.
    lacks: &'static [&'static str],
}

const RUNTIMES: [Runtime; 3] = [
    Runtime {
        platform: "rusticl",
        workarounds: Workarounds::empty(),
        links_imports: false,
        lacks: &[
            "SPV_INTEL_memory_access_aliasing",
            "SPV_INTEL_fp_fast_math_mode",
            "SPV_KHR_untyped_pointers",
        ],
    },
    Runtime {
        platform: "Portable Computing Language",
        workarounds: Workarounds::POCL,
        links_imports: true,
        lacks: &["SPV_KHR_non_semantic_info", "SPV_KHR_untyped_pointers"],
    },
    Runtime {
        platform: "Intel(R) OpenCL",
        workarounds: Workarounds::INTEL_CPU,
        links_imports: true,
        lacks: &[],
    },
];

pub(super) fn read(json: &Value) -> Option<Vec<(String, Result<Device>)>> {
    let mut all = Vec::new();
    for (index, devices) in json["devices"].as_array()?.iter().enumerate() {
        let platform = json["platforms"][index]["CL_PLATFORM_NAME"].as_str().unwrap_or_default();
        for queries in devices["online"].as_array().into_iter().flatten() {
            let name = queries["CL_DEVICE_NAME"].as_str().unwrap_or("an unnamed device");
            let mut name =
                if platform.is_empty() { name.into() } else { format!("{name} on {platform}") };
            // A machine may have two cards of one kind.
            if all.iter().any(|(other, _)| *other == name) {
                name = format!("{name} ({})", all.len() + 1);
            }
            all.push((name.clone(), device(&name, platform, queries)));
        }
    }
    Some(all)
}

fn device(name: &str, platform: &str, queries: &Value) -> Result<Device> {
    let query = |name: &str| queries.get(format!("CL_DEVICE_{name}"));
    let facts = facts(query);
    let mut device = Device::new(name, false, OPENCL, &facts);
    let languages = query("IL_VERSION").and_then(words);
    let versions = languages
        .iter()
        .flatten()
        .filter_map(|it| it.strip_prefix("SPIR-V_")?.parse::<Version>().ok());
    device.version = versions.max();
    let is_too_old =
        facts.holds("2.1") == Some(false) && facts.holds("cl_khr_il_program") == Some(false);
    if device.version.is_none() && (languages.is_some() || is_too_old) {
        return Err(Error::usage(format!("`{name}` takes no SPIR-V")));
    }
    device.address_bits =
        query("ADDRESS_BITS").and_then(Value::as_u64).and_then(|it| it.try_into().ok());

    // cl_khr_spirv_queries gives the driver's own, complete answer.
    let capabilities = query("SPIRV_CAPABILITIES_KHR").and_then(Value::as_array);
    if let Some((capabilities, extensions)) =
        capabilities.zip(query("SPIRV_EXTENSIONS_KHR").and_then(words))
    {
        let by_number = |it: &Value| Capability::from_u32(it.as_u64()?.try_into().ok()?);
        let capabilities = capabilities
            .iter()
            .filter_map(|it| by_number(it).or_else(|| it.as_str()?.parse().ok()));
        let extensions = extensions.into_iter().map(Feature::Extension);
        capabilities.map(Feature::Capability).chain(extensions).for_each(|it| device.add(it, true));
        device.is_exhaustive = true;
    }
    if let Some(runtime) = RUNTIMES.iter().find(|it| it.platform == platform) {
        device.workarounds = Some(runtime.workarounds);
        device.add(Feature::Construct(Construct::Imports), runtime.links_imports);
        for extension in runtime.lacks.iter().map(|&it| Feature::Extension(it.into())) {
            if device.has(&extension).is_none() {
                device.add(extension, false);
            }
        }
    }
    Ok(device)
}

fn facts<'a>(query: impl Fn(&str) -> Option<&'a Value>) -> Facts {
    let mut facts = Facts::default();
    facts.state("always", true);
    let lists = [
        ("EXTENSIONS", "cl"),
        ("OPENCL_C_FEATURES", FEATURE),
        ("IL_VERSION", "SPIR-V"),
        ("PROFILE", "FULL"),
    ];
    for (name, prefix) in lists {
        if let Some(names) = query(name).and_then(words) {
            facts.list(prefix, names);
        }
    }
    let version = query("VERSION").and_then(Value::as_str).and_then(version_in);
    if let Some(version) = version {
        facts.state("2.1", version >= (2, 1));
    }
    // Before OpenCL 3 there is no list of features: the version and the extensions say it all.
    let old_major = version.map(|it| it.0).filter(|&major| major < 3);
    if old_major.is_some() {
        facts.list(FEATURE, [""; 0]);
    }
    for (name, feature, is_in_opencl_2) in QUERIES {
        let by_version = old_major.map(|major| major == 2 && is_in_opencl_2);
        if let Some(holds) = query(name).and_then(number).map(|it| it != 0).or(by_version) {
            facts.state(&format!("{FEATURE}{feature}"), holds);
        }
    }
    for (name, bits) in [("HALF", 16), ("SINGLE", 32), ("DOUBLE", 64)] {
        if let Some(mask) = query(&format!("{name}_FP_ATOMIC_CAPABILITIES_EXT")).and_then(number) {
            for (operation, bit) in [("add", 2), ("min_max", 4)] {
                facts.state(
                    &format!("{FEATURE}ext_fp{bits}_global_atomic_{operation}"),
                    mask & bit != 0,
                );
            }
        }
    }
    facts
}

/// clinfo prints a list as a string, as an array, or as an object with a version for each name.
fn words(list: &Value) -> Option<Vec<String>> {
    Some(match list {
        Value::String(text) => text.split_whitespace().map(Into::into).collect(),
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(Into::into).collect(),
        Value::Object(versions) => versions.keys().cloned().collect(),
        _ => return None,
    })
}

/// A boolean, a count, or the bits of a mask.
fn number(value: &Value) -> Option<u64> {
    value.as_bool().map(u64::from).or(value.as_u64()).or(value["raw"].as_u64())
}
