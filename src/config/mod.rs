//! The config file, `.poolint.hcl`: the project's layout, rule severities, and the policy for its node pools.
//!
//! Nothing in the file is silently ignored: any unsupported content is a [`ConfigError`].

mod branches;
mod environment_names;
mod expression;
mod parse;
mod pattern;
mod policy_evaluator;
mod pool_fields;
mod suppression;
mod vm_size_policy;

use ipnet::IpNet;

use crate::descriptors::{FailOn, Severity};
use crate::model::{Cloud, Model, NodeSize, Symbolic, TaintEffect, VmSize, is_classification_key};
use crate::source::{Span, Str};
use crate::value::Value;

pub(crate) use environment_names::EnvironmentNameLiteral;
pub(crate) use expression::PolicyExpression;
pub(crate) use parse::{ConfigError, parse_config};
pub(crate) use pattern::{GlobPattern, SubnetPattern, starts_with_instance_key};
pub(crate) use policy_evaluator::PolicyEvaluator;
pub(crate) use pool_fields::{INVALID_VALUE_REASON, PoolContext, PoolField, RootInstanceInfo};
pub(crate) use suppression::Suppression;
pub(crate) use vm_size_policy::VmSizeNameRejection;

/// The settings of a config file, except for those that control discovery.
#[derive(Default)]
pub struct Config {
    pub fail_on: Option<FailOn>,
    /// The name and severity in each `rule` block. A severity of `None` is `"off"`.
    pub severities: Vec<(Str, Option<Severity>)>,
    /// The name and specification in each `vm_size` block.
    pub custom_vm_sizes: Vec<(Str, VmSize)>,
    pub policy: Policy,
}

/// The requirements that a config file places on node pools and networks.
#[derive(Default)]
pub struct Policy {
    /// The header of the first policy block, or `None` if there is no policy.
    pub first_block_header_span: Option<Span>,
    pub classification: Option<ClassificationPolicy>,
    pub labels: Vec<LabelPolicy>,
    pub vm_size_policies: Vec<VmSizePolicy>,
    /// The entries of `reserved` in the `network` block.
    pub reserved_ranges: Vec<ReservedCidr>,
    /// The span of `disjoint` in the `network` block, if it is `true`.
    pub disjoint_networks_span: Option<Span>,
    pub checks: Vec<CustomCheck>,
}

/// A value and its span in the config file.
#[derive(Clone, Copy)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// Identifies a policy block, and selects the node pools that it applies to.
pub struct PolicyScope {
    /// The block's header in backticks, for messages. It is also a fingerprint key, so its format must not change.
    pub display_name: Str,
    pub header_span: Span,
    /// The condition that selects node pools. If it is `None`, the block applies to all of them.
    pub when: Option<PolicyExpression>,
}

/// The `classification` block.
pub struct ClassificationPolicy {
    pub scope: PolicyScope,
    /// The key of the node label whose value is the classification level.
    pub key: Spanned<Str>,
    pub levels: Vec<ClassificationLevel>,
}

/// A `level` block.
pub struct ClassificationLevel {
    pub name: Str,
    /// The subnets that node pools of this level may use, or `None` for any subnet.
    pub subnets: Option<Spanned<Vec<SubnetPattern>>>,
    pub required_settings: Vec<RequiredSetting>,
}

/// An entry of `require`: the value that a field must have in every node pool of a level.
pub struct RequiredSetting {
    pub field: &'static PoolField,
    pub expected: Value,
}

/// A `label` block.
pub struct LabelPolicy {
    pub scope: PolicyScope,
    pub key: Str,
    /// The span of `required`, if it is `true`.
    pub required_span: Option<Span>,
    /// The allowed label values, or `None` for any value.
    pub values: Option<Spanned<Vec<GlobPattern>>>,
    /// The effect of the taint that must accompany the label.
    pub taint: Option<Spanned<TaintEffect>>,
    /// The label values that are exempt from `taint`.
    pub untainted_values: Vec<GlobPattern>,
}

/// A `vm_sizes` block.
pub struct VmSizePolicy {
    pub scope: PolicyScope,
    pub allow: Option<Spanned<Vec<GlobPattern>>>,
    pub deny: Vec<GlobPattern>,
    pub limits: Vec<VmSizeLimit>,
    /// The limit on vCPUs per node times the node pool's maximum node count.
    pub max_total_vcpus: Option<Spanned<f64>>,
}

/// An inclusive minimum or maximum for one node, such as `max_vcpus`.
pub struct VmSizeLimit {
    pub metric: VmSizeMetric,
    pub is_maximum: bool,
    pub bound: Spanned<f64>,
}

/// The quantity that a [`VmSizeLimit`] restricts.
#[derive(Clone, Copy, PartialEq)]
pub enum VmSizeMetric {
    Vcpus,
    MemoryGib,
    Gpus,
}

/// A named CIDR block that no network may overlap.
pub struct ReservedCidr {
    pub name: Str,
    pub cidr: Spanned<IpNet>,
}

/// A `check` block, which is a user-defined rule.
pub struct CustomCheck {
    pub scope: PolicyScope,
    pub name: Str,
    pub assertion: PolicyExpression,
    pub message: Option<PolicyExpression>,
    /// `None` is `"off"`.
    pub severity: Option<Severity>,
    /// The span of the whole block.
    pub span: Span,
}

impl Config {
    /// Returns the severity that a `rule` block sets for `rule`: `None` if there is no such block, and `Some(None)` for
    /// `"off"`.
    pub fn get_severity_override(&self, rule: &str) -> Option<Option<Severity>> {
        self.severities.iter().find(|(name, _)| name == rule).map(|(_, severity)| *severity)
    }

    /// Returns the `check` block labeled `name`.
    pub fn find_custom_check(&self, name: &str) -> Option<&CustomCheck> {
        self.policy.checks.iter().find(|check| check.name == name)
    }

    fn find_custom_vm_size(&self, name: &str) -> Option<VmSize> {
        self.custom_vm_sizes
            .iter()
            .find(|(custom_name, _)| custom_name.eq_ignore_ascii_case(name))
            .map(|(_, spec)| *spec)
    }

    /// Returns the VM size `name`, with the specification from its `vm_size` block or else from the catalog of `cloud`.
    pub fn resolve_vm_size(&self, name: Symbolic<Str>, cloud: &Cloud) -> NodeSize {
        match name.as_known().and_then(|known_name| self.find_custom_vm_size(known_name)) {
            Some(spec) => NodeSize { spec: name.map(|_| spec), name },
            None => NodeSize::new(name, cloud),
        }
    }

    /// Overrides the specification of each VM size in `model` that a `vm_size` block defines.
    pub fn apply_custom_vm_sizes(&self, model: &mut Model) {
        if self.custom_vm_sizes.is_empty() {
            return;
        }
        for pool in &mut model.pools {
            pool.override_vm_size_specs(|name, origin| {
                self.find_custom_vm_size(name).map(|spec| Symbolic::new(spec, origin.clone()))
            });
        }
    }
}

impl Policy {
    /// Returns `true` if `key` is the classification label key, to which the classification rules apply instead of the
    /// general label rules.
    pub fn is_classification_key(&self, key: &str) -> bool {
        self.classification.as_ref().map_or_else(|| is_classification_key(key), |block| block.key.value == key)
    }

    /// Returns the scope of every `classification`, `label`, `vm_sizes` and `check` block.
    pub fn iter_scopes(&self) -> impl Iterator<Item = &PolicyScope> {
        let classification = self.classification.iter().map(|block| &block.scope);
        classification
            .chain(self.labels.iter().map(|block| &block.scope))
            .chain(self.vm_size_policies.iter().map(|block| &block.scope))
            .chain(self.checks.iter().map(|block| &block.scope))
    }
}

impl ClassificationPolicy {
    /// Returns the `level` block labeled `name`.
    pub fn find_level(&self, name: &str) -> Option<&ClassificationLevel> {
        self.levels.iter().find(|level| level.name == name)
    }
}
