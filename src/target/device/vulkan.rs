//! Reads Vulkan profiles, which is also the format of `vulkaninfo --json`.
//!
//! The description of a device lists all its extensions. Any other profile lists only what its
//! devices have in common, so what it leaves out is unknown.

use serde_json::{Map, Value};

use super::table::{Facts, VULKAN};
use super::{Device, version_in};
use crate::diagnostic::{Error, Result};
use crate::module::Version;

const NEWEST: u8 = 4;

pub(super) fn read(json: &Value) -> Option<Vec<(String, Result<Device>)>> {
    let profiles = json["profiles"].as_object()?;
    let devices = profiles.iter().map(|(name, profile)| {
        let blocks =
            Vec::from_iter(block_names(profiles, name).map(|it| &json["capabilities"][it]));
        let own_name = blocks
            .iter()
            .find_map(|it| it["properties"]["VkPhysicalDeviceProperties"]["deviceName"].as_str());
        let version = profile["api-version"].as_str().and_then(version_in).filter(|it| it.0 == 1);
        let device = version.map(|(_, minor)| {
            let mut facts = required_by(minor, own_name.is_some());
            blocks.iter().for_each(|block| add(&mut facts, block, own_name.is_some()));
            device(own_name.unwrap_or(name), minor, &facts)
        });
        let missing =
            || Error::usage(format!("the profile `{name}` has no `api-version` of Vulkan 1"));
        (own_name.unwrap_or(name).to_owned(), device.ok_or_else(missing))
    });
    Some(devices.collect())
}

/// The device that has only what Vulkan 1.`minor` requires.
pub(super) fn minimum(minor: u8) -> Device {
    let mut facts = required_by(minor, true);
    facts.list("", [""; 0]);
    device(&format!("vulkan1.{minor}"), minor, &facts)
}

/// The blocks of capabilities that a profile has, with those of the profiles that it requires.
/// Of a list of alternatives, no single one is sure.
fn block_names<'a>(
    profiles: &'a Map<String, Value>,
    name: &'a str,
) -> impl Iterator<Item = &'a str> {
    let strings = move |name: &str, key| {
        let list = profiles.get(name).and_then(|it| it[key].as_array());
        list.into_iter().flatten().filter_map(Value::as_str)
    };
    let (mut names, mut next) = (vec![name], 0);
    while let Some(&name) = names.get(next) {
        names.extend(Vec::from_iter(strings(name, "profiles").filter(|it| !names.contains(it))));
        next += 1;
    }
    names.into_iter().flat_map(move |name| strings(name, "capabilities"))
}

/// The facts that follow from the version. With `is_exact`, the device has no later one.
fn required_by(minor: u8, is_exact: bool) -> Facts {
    let mut facts = Facts::default();
    for row in VULKAN.rows().filter(|it| it.kind == "required") {
        if version_in(row.name).is_some_and(|it| it.1 <= minor) {
            row.facts().chain([row.name]).for_each(|fact| facts.state(fact, true));
        } else if is_exact {
            facts.state(row.name, false);
        }
    }
    facts
}

/// A feature has the same name in its extension's struct and in that of the version that took it in.
fn add(facts: &mut Facts, block: &Value, is_complete: bool) {
    let mut list = |prefix: &str, names: Vec<String>| match is_complete {
        true => facts.list(prefix, names),
        false => names.iter().for_each(|name| facts.state(name, true)),
    };
    if let Some(extensions) = block["extensions"].as_object() {
        list("VK_", extensions.keys().cloned().collect());
    }
    let structs = ["features", "properties"].into_iter().filter_map(|part| block[part].as_object());
    let members = structs.flat_map(Map::values).filter_map(Value::as_object).flatten();
    for (name, bits) in members.clone().filter_map(|(name, value)| Some((name, value.as_array()?)))
    {
        let name = if name == "supportedOperations" { "subgroupSupportedOperations" } else { name };
        // The suffix of a bit changes when its extension is promoted.
        let bits = bits
            .iter()
            .filter_map(|it| Some(format!("{name}:{}", it.as_str()?.split("_BIT").next()?)));
        list(&format!("{name}:"), bits.collect());
    }
    for (name, holds) in members.filter_map(|(name, value)| Some((name, value.as_bool()?))) {
        facts.state(name, holds);
    }
}

fn device(name: &str, minor: u8, facts: &Facts) -> Device {
    let environment = match minor {
        1 if facts.holds("VK_KHR_spirv_1_4") == Some(true) => "vulkan1.1spv1.4".into(),
        _ => format!("vulkan1.{}", minor.min(NEWEST)),
    };
    Device {
        version: Version::of_target_env(&environment).or(Some(Version::new(1, 6))),
        environment: Some(environment),
        ..Device::new(name, true, VULKAN, facts)
    }
}
