//! `spirv-mend devices`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::render;
use super::status::{DONE, Status};
use crate::diagnostic::{Result, printable};
use crate::report::json;
use crate::target::device::{Device, PRESETS};

/// List the presets for --device, or show what a description is read as
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend devices
  spirv-mend devices rusticl
  clinfo --json > device.json && spirv-mend devices device.json")]
pub(super) struct Devices {
    /// A preset, or the JSON of clinfo, vulkaninfo or a Vulkan profile
    #[arg(value_name = "FILE|NAME")]
    device: Option<PathBuf>,
    /// Choose among the file's devices by a part of the name
    #[arg(long, value_name = "TEXT", requires = "device")]
    device_name: Option<String>,
    /// Print one device as JSON
    #[arg(long, requires = "device")]
    json: bool,
}

impl Devices {
    pub(super) fn run(self) -> Result<Status> {
        let text = match &self.device {
            None => PRESETS.iter().map(|it| format!("{:<12} {}\n", it.name, it.summary)).collect(),
            Some(name) => {
                let device = Device::find(name, self.device_name.as_deref())?;
                if self.json { json::text(&as_json(&device), 0) + "\n" } else { as_text(&device) }
            }
        };
        render::print_text(&text).map(|()| DONE)
    }
}

/// The names of the rows of one kind that have this verdict.
fn names<'a>(device: &'a Device, kinds: &[&str], verdict: Option<bool>) -> Vec<&'a str> {
    let rows = device.rows.iter().filter(|row| kinds.contains(&row.0) && row.2 == verdict);
    rows.map(|row| row.1.as_str()).collect()
}

const FEATURES: &[&str] = &["capability", "extension", "construct"];

fn as_json(device: &Device) -> Value {
    json!({
        "name": device.name,
        "api": if device.takes_shaders { "vulkan" } else { "opencl" },
        "environment": device.environment,
        "version": device.version.map(|it| it.to_string()),
        "capabilities": names(device, &["capability"], Some(true)),
        "extensions": names(device, &["extension"], Some(true)),
        "relaxed": Vec::from_iter(device.relaxed.iter().map(|it| it.name())),
        "workarounds": workarounds(device),
        "lacking": names(device, FEATURES, Some(false)),
        "unknown": names(device, FEATURES, None),
    })
}

fn workarounds(device: &Device) -> Vec<String> {
    let all = device.workarounds.iter().flat_map(|it| it.iter_names());
    all.map(|(name, _)| name.to_lowercase().replace('_', "-")).collect()
}

fn as_text(device: &Device) -> String {
    const WIDTH: usize = 84;
    let mut text = String::new();
    let fields = as_json(device);
    let order =
        "name api environment version capabilities extensions relaxed workarounds lacking unknown";
    for label in order.split(' ') {
        let values =
            fields[label].as_array().map_or(std::slice::from_ref(&fields[label]), Vec::as_slice);
        let mut lines: Vec<String> = Vec::new();
        for word in values.iter().filter_map(Value::as_str).map(printable) {
            match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word),
            }
        }
        if !lines.is_empty() {
            text += &format!("{label:<14}{}\n", lines.join(&format!("\n{:14}", "")));
        }
    }
    text
}
