//! Reads the labels and taints of a managed node group, which the EKS API validates more strictly than the kubelet.

use std::sync::LazyLock;

use serde::Deserialize;

use super::cloud::EKS;
use crate::descriptors::constraints::eks;
use crate::descriptors::parse_table;
use crate::model::{EffectFormat, Label, Taint, ValidationError};
use crate::providers::node_settings;
use crate::providers::reader::BlockReader;

/// Unlike Kubernetes, the EKS API includes the prefix of a taint key in this limit.
const MAX_TAINT_KEY_LENGTH: usize = 63;

/// A prefix that no key in `labels` may start with.
#[derive(Deserialize)]
struct ReservedLabelPrefix {
    prefix: String,
}

static RESERVED_LABEL_PREFIXES: LazyLock<Vec<ReservedLabelPrefix>> =
    LazyLock::new(|| parse_table(include_str!("../../../rules/facts/eks/reserved_label_prefixes.csv")));

/// Reads the `labels` of the node group `block`. If both the EKS API and Kubernetes reject a key or a value, only the
/// EKS error is kept.
pub(super) fn read_labels(block: &BlockReader) -> Vec<Label> {
    let mut labels = node_settings::read_labels(block, "labels", &EKS);
    for label in &mut labels {
        label.value_error = label.value.map(|value| validate_label_value(value)).or_if_unset(&label.value_error);
        label.reserved_key_error =
            label.key.map(|key| validate_label_prefix(key)).or_if_unset(&label.reserved_key_error);
    }
    labels
}

/// Reads the `taint` blocks of the node group `block`.
pub(super) fn read_taints(block: &BlockReader) -> Vec<Taint> {
    let mut taints = node_settings::read_taint_set(block, "taint", EffectFormat::UpperSnakeCase);
    for taint in &mut taints {
        taint.key_error = taint.key_error.or_if_unset(&taint.key.map(|key| validate_taint_key_length(key)));
    }
    taints
}

fn validate_label_value(value: &str) -> Option<ValidationError> {
    if !value.is_empty() {
        return None;
    }
    Some(ValidationError::new(
        &eks::LABEL_VALUE_EMPTY,
        "is empty, which EKS does not allow",
        "set the value in `labels` to a non-empty string, such as \"true\"",
    ))
}

fn validate_label_prefix(key: &str) -> Option<ValidationError> {
    let prefix =
        RESERVED_LABEL_PREFIXES.iter().map(|row| row.prefix.as_str()).find(|prefix| key.starts_with(prefix))?;
    Some(ValidationError::new(
        &eks::LABEL_PREFIX_RESERVED,
        format!("starts with `{prefix}`, which EKS reserves"),
        "change the key in `labels` to use your own prefix, such as `example.com/`",
    ))
}

fn validate_taint_key_length(key: &str) -> Option<ValidationError> {
    if key.len() <= MAX_TAINT_KEY_LENGTH {
        return None;
    }
    Some(ValidationError::new(
        &eks::TAINT_KEY_TOO_LONG,
        format!("has {} characters including its prefix, which exceeds the limit of {MAX_TAINT_KEY_LENGTH}", key.len()),
        format!("shorten `taint.key` to at most {MAX_TAINT_KEY_LENGTH} characters"),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_only_label_keys_with_reserved_prefix() {
        assert!(validate_label_prefix("eks.amazonaws.com/nodegroup").is_some());
        assert!(validate_label_prefix("node.kubernetes.io/lifecycle").is_none());
    }
}
