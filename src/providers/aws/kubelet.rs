//! The kubelet settings that the user data of a node group contains.

use super::cloud::EKS;
use crate::model::{EffectFormat, Label, Pool, Symbolic, Taint, Undecided, VersionSetting};
use crate::value::{Origin, UnknownKind, UnknownReason, Value};

/// Before Kubernetes 1.16, the kubelet accepted any label key.
const FIRST_MINOR_VERSION_WITH_RESERVED_LABELS: u32 = 16;

/// The result of parsing the user data of one node group.
#[derive(Default)]
pub(super) struct KubeletSettings {
    pub labels: Vec<Label>,
    pub taints: Vec<Taint>,
    /// `None` if the user data does not set the pod limit.
    pub max_pods: Option<Symbolic<Option<i64>>>,
    /// Why the user data may have more settings than these.
    pub unknown_reason: Option<Undecided>,
    /// Whether the user data joins the instance to an EKS cluster.
    pub has_cluster_bootstrap: bool,
    /// Whether the user data is a PowerShell script.
    pub is_windows: bool,
    /// If the user data is partly unknown, the known strings and unknown values that it is concatenated from. An
    /// unknown value may be an attribute of the cluster, which identifies that cluster.
    pub user_data_segments: Vec<Value>,
}

impl KubeletSettings {
    /// Records that `unparsed_value` may contain more settings. Only the first reason is retained.
    pub(crate) fn mark_incomplete(&mut self, unparsed_value: &Value) {
        if self.unknown_reason.is_some() {
            return;
        }
        let reason = unparsed_value.find_unknown_reason().unwrap_or_else(|| {
            UnknownReason::new(UnknownKind::NotModeled, "the user data computes the kubelet settings at boot")
        });
        self.unknown_reason = Some(Undecided::Unknown(reason));
    }

    /// Adds the kubelet's labels and taints to `pool`, whose cluster has `cluster_version`.
    ///
    /// A label or taint is skipped if `pool` already has it from the node group's own `labels` or `taint` arguments.
    pub(crate) fn add_labels_and_taints(&self, pool: &mut Pool, cluster_version: &VersionSetting) {
        self.add_labels(&mut pool.labels, cluster_version);
        let api_taint_count = pool.taints.len();
        for taint in &self.taints {
            if !pool.taints[..api_taint_count].iter().any(|api_taint| is_same_taint(api_taint, taint)) {
                pool.taints.push(taint.clone());
            }
        }
        // The unparsed part of the user data may set more labels and taints. One entirely unknown label and one
        // entirely unknown taint represent them.
        if let Some(Undecided::Unknown(reason)) = &self.unknown_reason {
            let is_present = Symbolic::new_unknown(reason.clone(), Origin::new_implicit_default());
            let new_unknown = || Symbolic::new_unknown(reason.clone(), Origin::new_implicit_default());
            pool.labels.push(Label::new(is_present.clone(), new_unknown(), new_unknown(), &EKS));
            let taint = Taint::new(is_present, new_unknown(), new_unknown(), new_unknown(), EffectFormat::Kubernetes);
            pool.taints.push(taint);
        }
    }

    fn add_labels(&self, labels: &mut Vec<Label>, cluster_version: &VersionSetting) {
        let predates_reserved_labels =
            cluster_version.parsed.is_some_and(|version| version.minor < FIRST_MINOR_VERSION_WITH_RESERVED_LABELS);
        let allows_reserved_keys = predates_reserved_labels.require_constant() == Ok(&true);
        let api_label_count = labels.len();
        for label in &self.labels {
            if labels[..api_label_count].iter().any(|api_label| api_label.key.is_provably_equal(&label.key)) {
                continue;
            }
            let mut label = label.clone();
            if allows_reserved_keys {
                label.reserved_key_error = Symbolic::new_unset();
            }
            labels.push(label);
        }
    }
}

/// Returns `true` if `left` and `right` have the same key and effect, and are present under the same condition.
pub(super) fn is_same_taint(left: &Taint, right: &Taint) -> bool {
    left.key.is_provably_equal(&right.key)
        && left.effect.is_provably_equal(&right.effect)
        && left.is_present.is_provably_equal(&right.is_present)
}
