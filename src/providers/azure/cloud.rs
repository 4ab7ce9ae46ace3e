//! Describes AKS to the cloud-independent rules: its VM sizes, reserved label keys and version format.

use super::vm_size_names;
use crate::descriptors::constraints::aks;
use crate::model::aks::SPOT_PRIORITY_KEY;
use crate::model::{Catalog, Cloud, ValidationError, check_kubelet_label, is_in_domain};

/// Azure Kubernetes Service.
pub(crate) static AKS: Cloud = Cloud {
    has_system_pools: true,
    upgrades_pools_sequentially: true,
    catalog: Some(Catalog::Azure),
    find_vm_size: |name| Catalog::Azure.find_vm_size(name),
    is_well_formed_vm_size: vm_size_names::is_well_formed,
    detect_vm_size_typo: vm_size_names::detect_version_typo,
    check_reserved_label: validate_label_key,
    validate_version,
    ..Cloud::new("azure", "AKS")
};

/// Returns the error for a node label `key` that the kubelet or AKS reserves.
fn validate_label_key(key: &str) -> Option<ValidationError> {
    if let Some(error) = check_kubelet_label(key) {
        return Some(error);
    }
    let constraint = if key == SPOT_PRIORITY_KEY {
        &aks::PRIORITY_LABEL_WITHOUT_SPOT
    } else if key.starts_with("kubernetes.azure.com/") {
        &aks::LABEL_PREFIX
    } else if is_reserved_kubernetes_key(key) {
        &aks::KUBERNETES_LABEL
    } else {
        return None;
    };
    Some(ValidationError::new(
        constraint,
        "is reserved by AKS",
        "remove the label from `node_labels`, or use a key prefix of your own",
    ))
}

/// AKS is stricter than the kubelet: it also rejects the well-known keys, such as `kubernetes.io/os`.
fn is_reserved_kubernetes_key(key: &str) -> bool {
    let is_in_allowed_domain = is_in_domain(key, "node.kubernetes.io") || is_in_domain(key, "kubelet.kubernetes.io");
    key == "node.kubernetes.io/instance-type" || (is_in_domain(key, "kubernetes.io") && !is_in_allowed_domain)
}

/// Returns the error for a `version` that is not of the form `1.30`, `1.30.4` or `1.30.4-hotfix`.
///
/// AKS compares the string with those of its supported versions, so it accepts no other spelling, such as `v1.30`.
fn validate_version(version: &str) -> Option<ValidationError> {
    let is_number = |component: &str| !component.is_empty() && component.bytes().all(|byte| byte.is_ascii_digit());
    let is_valid = match version.splitn(3, '.').collect::<Vec<_>>()[..] {
        ["1", minor] => is_number(minor),
        ["1", minor, patch] => is_number(minor) && patch.split('-').next().is_some_and(is_number),
        _ => false,
    };
    if is_valid {
        return None;
    }
    Some(ValidationError::new(
        &aks::VERSION_FORMAT,
        "is not in a format that AKS accepts",
        "set `kubernetes_version` or `orchestrator_version` to a string such as \"1.33\" or \"1.33.2\"",
    ))
}
