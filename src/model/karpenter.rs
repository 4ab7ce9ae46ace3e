//! The settings that only a Karpenter NodePool has.

use super::{Label, Symbolic, Taint, VmSize};
use crate::value::Origin;

/// The part of a NodePool's spec that has no equivalent in other node pools.
pub struct KarpenterSettings {
    /// `startupTaints`. Their syntax is checked, but they are removed before pods are scheduled.
    pub startup_taints: Vec<Taint>,
    /// The labels of the NodePool object itself, which are not applied to nodes.
    pub object_labels: Vec<Label>,
    /// `limits.cpu`: the total number of vCPUs at which Karpenter stops adding nodes.
    pub vcpu_limit: Symbolic<Option<i64>>,
    /// `None` if the NodePool lists its instance types, or if the catalog cannot determine which it allows.
    pub vm_size_candidates: Option<VmSizeCandidates>,
}

/// The instance types in the catalog that a NodePool's requirements allow.
pub struct VmSizeCandidates {
    /// Never empty.
    pub vm_sizes: Vec<VmSize>,
    /// Whether the requirements name the allowed instance families, such as `m6i`, and the catalog can evaluate every
    /// other requirement.
    pub has_explicit_families: bool,
    /// Whether every family that the requirements list is in the catalog.
    pub are_all_families_in_catalog: bool,
    pub origin: Origin,
}
