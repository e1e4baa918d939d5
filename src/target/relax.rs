//! The rules of Vulkan that an optional feature of a device relaxes.

macro_rules! relaxations {
    ($($variant:ident = $flag:literal, $setter:literal: $meaning:literal,)*) => {
        /// A rule of Vulkan that the consumer relaxes, named after spirv-val's flag for it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Relax {
            $(#[doc = $meaning] $variant,)*
        }

        impl Relax {
            /// Among those for layouts, each allows at least what the ones before it do.
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            /// spirv-val's flag, which is also spirv-mend's.
            pub(crate) fn flag(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("--", $flag),)*
                }
            }

            /// The function of spirv-val's library that does what the flag does.
            #[allow(dead_code, reason = "only the command line loads the library")]
            pub(crate) fn setter(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("spvValidatorOptionsSet", $setter),)*
                }
            }

            pub(crate) fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning,)*
                }
            }
        }
    };
}

relaxations! {
    RelaxBlockLayout = "relax-block-layout", "RelaxBlockLayout":
        "The device has VK_KHR_relaxed_block_layout, as each of Vulkan 1.1 does",
    UniformBufferStandardLayout = "uniform-buffer-standard-layout", "UniformBufferStandardLayout":
        "The device has the feature uniformBufferStandardLayout",
    ScalarBlockLayout = "scalar-block-layout", "ScalarBlockLayout":
        "The device has the feature scalarBlockLayout",
    WorkgroupScalarBlockLayout = "workgroup-scalar-block-layout", "WorkgroupScalarBlockLayout":
        "The device has the feature workgroupMemoryExplicitLayoutScalarBlockLayout",
    SkipBlockLayout = "skip-block-layout", "SkipBlockLayout":
        "Offsets and strides are not checked",
    AllowLocalSizeId = "allow-localsizeid", "AllowLocalSizeId":
        "The device has the feature maintenance4, which allows LocalSizeId",
    AllowOffsetTextureOperand = "allow-offset-texture-operand", "AllowOffsetTextureOperand":
        "The device has the feature maintenance8, which allows a computed offset in any sampling",
}

impl Relax {
    /// The flag without its dashes.
    pub(crate) fn name(self) -> &'static str {
        &self.flag()[2..]
    }

    pub(crate) fn is_layout(self) -> bool {
        self < Self::SkipBlockLayout
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name)
    }
}
