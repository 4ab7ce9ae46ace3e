//! The identity of a rule: its name, default severity, documentation page and flags.

use std::cmp::Ordering;
use std::fmt;

use serde::{Serialize, Serializer};

use super::Severity::{self, Error, Note, Warning};
use crate::source::Str;

bitflags::bitflags! {
    /// Properties that change how the findings of a rule are treated.
    #[derive(Clone, Copy)]
    pub struct RuleFlags: u8 {
        /// The rule checks the Terraform code, so it also runs on a child module whose inputs are all unknown.
        const CODE = 1;
        /// A finding means that some code or policy was not checked.
        const COVERAGE = 1 << 1;
        /// The rule validates the format of a value. If the value is a variable's empty default, such as `""`, CI may
        /// override it, so the check is undecided instead of failing.
        const FORMAT = 1 << 2;
    }
}

/// Declares [`RuleId`] from rows of variant, name, default severity and [`RuleFlags`].
macro_rules! declare_rule_ids {
    ($($variant:ident: $name:literal, $severity:expr, [$($flag:ident),*];)*) => {
        /// Identifies a rule. Rules are ordered by name.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum RuleId {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
            /// A `check` block of `.poolint.hcl`, by its label.
            Custom(Str),
        }

        impl RuleId {
            /// Every rule except the custom ones.
            pub const BUILT_IN: &[Self] = &[$(Self::$variant),*];

            /// Returns the built-in rule called `name`, or else a custom rule with that name.
            pub fn from_name(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Custom(name.into()),
                }
            }

            /// Returns the name that options, configs, ignore comments and reports use.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom(name) => name,
                }
            }

            /// Returns the highest severity that the rule reports by default, or `None` if it is disabled by default.
            pub fn get_default_severity(&self) -> Option<Severity> {
                match self {
                    $(Self::$variant => $severity,)*
                    Self::Custom(_) => Some(Error),
                }
            }

            /// Returns the Markdown page of a built-in rule: a title, a one-line summary, and sections.
            pub fn get_documentation(&self) -> Option<&'static str> {
                match self {
                    $(Self::$variant => Some(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name, ".md"))),)*
                    Self::Custom(_) => None,
                }
            }

            /// Returns `true` if the rule has `flag`.
            pub fn has_flag(&self, flag: RuleFlags) -> bool {
                match self {
                    $(Self::$variant => RuleFlags::empty()$(.union(RuleFlags::$flag))*.contains(flag),)*
                    Self::Custom(_) => false,
                }
            }
        }
    };
}

declare_rule_ids! {
    AddressDuplicate: "address-duplicate", Some(Error), [];
    AddressInvalid: "address-invalid", Some(Error), [FORMAT];
    CidrInvalid: "cidr-invalid", Some(Error), [FORMAT];
    CidrOutsideNetwork: "cidr-outside-network", Some(Error), [];
    CidrOverlap: "cidr-overlap", Some(Error), [];
    CidrReserved: "cidr-reserved", Some(Error), [];
    CidrSize: "cidr-size", Some(Error), [];
    ClassificationControl: "classification-control", Some(Error), [];
    ClassificationCrossedReference: "classification-crossed-reference", Some(Warning), [];
    ClassificationMismatch: "classification-mismatch", Some(Error), [];
    ClassificationMissing: "classification-missing", Some(Warning), [];
    ClassificationSubnet: "classification-subnet", Some(Warning), [];
    ClassificationUnknown: "classification-unknown", Some(Warning), [];
    ClassificationUntainted: "classification-untainted", Some(Warning), [];
    ClusterAllTainted: "cluster-all-tainted", Some(Warning), [];
    DuplicateKey: "duplicate-key", Some(Warning), [CODE];
    DynamicIteratorUnused: "dynamic-iterator-unused", Some(Warning), [CODE];
    GpuUntainted: "gpu-untainted", Some(Warning), [];
    IgnoreInvalid: "ignore-invalid", Some(Warning), [CODE, FORMAT];
    InvalidExpression: "invalid-expression", Some(Error), [CODE];
    IpCapacity: "ip-capacity", Some(Error), [];
    LabelInvalid: "label-invalid", Some(Error), [FORMAT];
    LabelMissing: "label-missing", Some(Error), [];
    LabelNearMiss: "label-near-miss", Some(Warning), [];
    LabelReserved: "label-reserved", Some(Error), [];
    LabelValueDenied: "label-value-denied", Some(Error), [];
    LimitExceeded: "limit-exceeded", Some(Error), [CODE, COVERAGE];
    ModuleInputIgnored: "module-input-ignored", Some(Warning), [CODE];
    ModuleUnresolved: "module-unresolved", Some(Warning), [CODE, COVERAGE];
    PolicyUndecided: "policy-undecided", Some(Error), [COVERAGE];
    PoolCount: "pool-count", Some(Error), [];
    PoolMaxPods: "pool-max-pods", Some(Error), [];
    PoolNameDuplicate: "pool-name-duplicate", Some(Error), [];
    PoolNameInvalid: "pool-name-invalid", Some(Error), [FORMAT];
    PoolPerpetualDiff: "pool-perpetual-diff", Some(Note), [];
    PoolSettingsConflict: "pool-settings-conflict", Some(Error), [];
    PoolsUnchecked: "pools-unchecked", Some(Warning), [CODE, COVERAGE];
    RangeUnknown: "range-unknown", Some(Error), [];
    SubnetZones: "subnet-zones", Some(Error), [];
    SyntaxError: "syntax-error", Some(Error), [CODE, COVERAGE];
    TaintDuplicate: "taint-duplicate", Some(Error), [];
    TaintInvalid: "taint-invalid", Some(Error), [FORMAT];
    TaintLabelMismatch: "taint-label-mismatch", Some(Warning), [];
    TaintMissing: "taint-missing", Some(Warning), [];
    TaintNotAllowed: "taint-not-allowed", Some(Error), [];
    TaintWithoutLabel: "taint-without-label", None, [];
    VersionInvalid: "version-invalid", Some(Error), [FORMAT];
    VersionSkew: "version-skew", Some(Error), [];
    VmSizeDenied: "vm-size-denied", Some(Error), [];
    VmSizeIncompatible: "vm-size-incompatible", Some(Error), [];
    VmSizeLimit: "vm-size-limit", Some(Error), [];
    VmSizeRetired: "vm-size-retired", Some(Error), [];
    VmSizeUnknown: "vm-size-unknown", Some(Warning), [];
    VmSizeUnsupported: "vm-size-unsupported", Some(Error), [];
    WorkloadUnschedulable: "workload-unschedulable", Some(Warning), [];
}

impl RuleId {
    /// Returns the one-sentence summary from the page of a built-in rule.
    pub fn get_summary(&self) -> Option<&'static str> {
        // The page has its title, a blank line, and then the summary.
        self.get_documentation()?.lines().nth(2)
    }

    /// Returns `true` for a `check` block of `.poolint.hcl`.
    pub fn is_custom(&self) -> bool {
        matches!(self, Self::Custom(_))
    }
}

impl Ord for RuleId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for RuleId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Serialize for RuleId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for RuleId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_name(&Str::deserialize(deserializer)?))
    }
}
