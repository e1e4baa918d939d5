//! Help for the author of a shader that spirv-val refuses and no repair can mend.

use crate::module::Module;
use crate::spirv_val::{Complaint, Validator};
use crate::target::Relax;

/// Faults with more than one reading. Each row has a part of the complaint, mostly the end of
/// a Vulkan rule's identifier, and the choice that only the author can make.
const DECISIONS: &[(&[&str], &str)] = &[
    (
        &["-04633]"],
        "decide how the entry point gets its arguments and gives its result: by inputs and outputs, a buffer or push constants",
    ),
    (&["-04634]"], "Vulkan has no recursion; turn it into a loop, with the depth that you need"),
    (
        &["-04635]"],
        "this is an OpenCL kernel's addressing model; compile it for Vulkan, or choose an OpenCL `--target-env`",
    ),
    (
        &["-04636]", "-04637]", "-04642]", "-04682]"],
        "decide which invocations must meet here: this stage cannot wait for so many",
    ),
    (
        &["-04643]", "-04644]", "-04645]", "-04686]"],
        "decide who shares this memory, and use that storage class: Private, Workgroup or StorageBuffer",
    ),
    (
        &["-04651]", "-04734]"],
        "decide who writes the initial value: the host, or one invocation before a barrier",
    ),
    (
        &["-04653]", "-04654]"],
        "this is OpenGL's convention for FragCoord; convert the coordinate yourself, or pass `--target-env opengl4.5`",
    ),
    (&["-04655]"], "decide whether this value comes from a uniform buffer or from push constants"),
    (
        &["-04657]"],
        "decide whether the image is sampled (1) or read and written (2); their descriptors differ",
    ),
    (
        &["-04660]"],
        "a subpass input can be read only at the fragment's own position; use (0, 0), or sample an image to read another",
    ),
    (
        &["-04915]"],
        "decide whether this is a built-in or a variable with a location; it cannot be both",
    ),
    (
        &["-04916]", "-04917]", "-04919]"],
        "choose the location, which must match the other stage or the pipeline",
    ),
    (&["-08721]", "-08722]"], "two variables share a location; decide which of them moves"),
    (
        &["-06314]"],
        "align the address for the widest number that is accessed, or access it in smaller parts",
    ),
    (
        &["-06491]", "-06677]"],
        "decide whether this is a descriptor; if so, it needs a set and a binding that match the pipeline's layout",
    ),
    (
        &["-06673]", "-06674]"],
        "an entry point has one block of push constants; merge them, with the offsets that the host uses",
    ),
    (
        &["-06676]"],
        "decide whether this is a uniform buffer (Block) or a storage buffer (BufferBlock)",
    ),
    (&["-06807]", "-06808]"], "put the value into a Block, at the offset that the host uses"),
    (
        &["-06925]"],
        "a uniform buffer is read-only; copy it to a local, or make it a storage buffer",
    ),
    (
        &["-07290]"],
        "a boolean has no layout in an interface; choose an integer for it in both stages",
    ),
    (
        &["-10685]", "-06426]"],
        "choose the size of a workgroup, which must match the host's dispatch",
    ),
    (
        &["must be explicitly laid out"],
        "choose the offsets and strides, which must match what the host writes",
    ),
    (
        &["Selector type must be OpTypeInt"],
        "decide whether the switch is on the number's value or on its bits, and convert it to an integer",
    ),
];

/// Parts of the complaints that a [`Relax`] may remove.
const RELAXABLE: [&str; 3] = ["layout rules", "LocalSizeId", "-10213]"];

pub(super) fn help(
    module: &Module,
    validator: &Validator,
    complaint: &Complaint,
) -> Option<String> {
    let mentions = |parts: &[&str]| parts.iter().any(|part| complaint.words.contains(part));
    let flag = mentions(&RELAXABLE).then(|| relaxation(module, validator)).flatten();
    flag.or_else(|| Some(DECISIONS.iter().find(|(parts, _)| mentions(parts))?.1.into()))
}

/// Names the least flag under which the module is valid.
fn relaxation(module: &Module, validator: &Validator) -> Option<String> {
    let is_valid_with = |rule: Relax| {
        let mut environment = validator.environment.clone();
        environment.relaxed.insert(rule)
            && matches!(validator.judging_by(environment).complaint(module), Ok(None))
    };
    // Skipping the check makes no device run the module.
    let mut rules = Relax::ALL.iter().copied().filter(|&it| it != Relax::SkipBlockLayout);
    let rule = rules.find(|&it| is_valid_with(it))?;
    let condition = rule.meaning().replacen("The", "the", 1);
    Some(format!("nothing else is wrong; pass `{}` if {condition}", rule.flag()))
}
