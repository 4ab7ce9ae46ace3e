//! Reads the labels that a Karpenter NodePool puts on its nodes, and validates their keys.

use std::sync::Arc;

use super::label_keys::CAPACITY_TYPE_KEY;
use crate::descriptors::constraints::karpenter;
use crate::model::{
    Cloud, Label, LabelRequirement, SelectorOperator, Symbolic, SymbolicState, ValidationError, check_kubelet_label,
    is_in_domain, is_managed_label,
};
use crate::providers::node_settings;
use crate::providers::reader::BlockReader;
use crate::source::Str;
use crate::value::{MAX_BRANCHES, Origin, Unknown, UnknownKind, UnknownReason};

/// The domains that the `v1beta1` API allows although the kubelet restricts them.
const V1BETA1_ALLOWED_DOMAINS: [&str; 2] = ["kops.k8s.io", "node-restriction.kubernetes.io"];
const RUNTIME_LABEL_REASON: &str = "Karpenter selects the label's value when it launches each node";

/// Returns the labels in `template_metadata`, and a label for each of `requirements` on a user-defined key.
///
/// `cloud` is the cloud of the NodePool's cluster, and `is_v1beta1` selects the stricter key validation of that API.
pub(super) fn read_node_labels(
    template_metadata: &BlockReader,
    requirements: &[LabelRequirement],
    cloud: &Cloud,
    is_v1beta1: bool,
) -> Vec<Label> {
    let mut labels = node_settings::read_labels(template_metadata, "labels", cloud);
    for requirement in requirements {
        if !defines_label(requirement) || labels.iter().any(|label| label.key.is_provably_equal(&requirement.key)) {
            continue;
        }
        let value = match requirement.operator.as_known() {
            Some(SelectorOperator::In) if requirement.values.len() <= MAX_BRANCHES => {
                build_conditional_label_value(&requirement.values)
            }
            _ => build_runtime_label_value(),
        };
        labels.push(Label::new(requirement.is_present.clone(), requirement.key.clone(), value, cloud));
    }
    for label in &mut labels {
        label.reserved_key_error = label.key.map(|key| validate_label_key(key, is_v1beta1));
    }
    labels
}

/// Returns `true` if `requirement` is modeled as a node label, which is the case for a user-defined key.
///
/// A key that Karpenter rejects is also modeled as a label, so that `validate_label_key` reports it.
fn defines_label(requirement: &LabelRequirement) -> bool {
    requirement.operator.as_known() != Some(&SelectorOperator::DoesNotExist)
        && requirement.key.as_known().is_none_or(|key| !is_managed_label(key) || is_restricted_key(key))
}

fn build_runtime_label_value() -> Symbolic<Str> {
    Symbolic::new_unmodeled(RUNTIME_LABEL_REASON, Origin::new_implicit_default())
}

/// Returns a conditional value with one branch for each of `values`, since Karpenter may select any of them.
fn build_conditional_label_value(values: &[Symbolic<Option<Str>>]) -> Symbolic<Str> {
    let branches = values.iter().rev().map(|value| value.unwrap_or_symbolic(&build_runtime_label_value()));
    let conditional_value = branches.reduce(|later_branches, branch| {
        let condition = Unknown::new_unique(UnknownReason::new(UnknownKind::NotModeled, RUNTIME_LABEL_REASON));
        let origin = branch.origin.clone();
        Symbolic { state: SymbolicState::Conditional(Arc::new(condition), Box::new([branch, later_branches])), origin }
    });
    conditional_value.unwrap_or_else(build_runtime_label_value)
}

/// Returns `true` if every version of Karpenter rejects the label `key`.
fn is_restricted_key(key: &str) -> bool {
    key == "kubernetes.io/hostname" || (is_in_domain(key, "karpenter.sh") && key != CAPACITY_TYPE_KEY)
}

/// Returns an error only if every Karpenter release that serves the NodePool's API version rejects the label `key`.
///
/// Karpenter 1.9 and later accept the `kubernetes.io` domain, so that domain is an error only if `is_v1beta1`.
fn validate_label_key(key: &str, is_v1beta1: bool) -> Option<ValidationError> {
    if is_restricted_key(key) {
        return Some(ValidationError::new(
            &karpenter::RESTRICTED_LABEL,
            "is reserved by Karpenter",
            "remove the key from the NodePool, or use your own prefix, such as `example.com/`",
        ));
    }
    if !is_v1beta1 || V1BETA1_ALLOWED_DOMAINS.iter().any(|domain| is_in_domain(key, domain)) {
        return None;
    }
    check_kubelet_label(key)
}
