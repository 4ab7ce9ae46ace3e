//! The behavior of a managed Kubernetes service that the cloud-independent rules depend on.

use std::sync::LazyLock;

use serde::Deserialize;

use super::catalog::{Catalog, VmSize};
use super::kubernetes::{ValidationError, check_kubelet_label};
use super::version::KubernetesVersion;
use crate::descriptors::constraints::common;
use crate::descriptors::{Constraint, parse_table};

/// A managed Kubernetes service. Each adapter defines one as a static, and its clusters and node pools refer to it.
pub struct Cloud {
    /// The identifier in the inventory, such as `azure`.
    pub id: &'static str,
    /// The name in messages, such as `AKS`.
    pub service_name: &'static str,
    /// Whether the service has dedicated node pools for system pods, as AKS has with `mode = "System"`.
    pub has_system_pools: bool,
    /// The built-in catalog of the cloud's VM sizes, if there is one.
    pub catalog: Option<Catalog>,
    /// Returns the VM size with the given name. It may also resolve names that `catalog` does not list.
    pub find_vm_size: fn(&str) -> Option<VmSize>,
    /// Returns `true` if a name that `find_vm_size` does not resolve could belong to a series newer than the catalog.
    pub is_well_formed_vm_size: fn(&str) -> bool,
    /// Takes a well-formed name that `find_vm_size` does not resolve. Returns an explanation if the name is a typo and
    /// cannot be a new VM size.
    pub detect_vm_size_typo: fn(&str) -> Option<String>,
    /// Returns the error for a node label key that the service reserves.
    pub check_reserved_label: fn(&str) -> Option<ValidationError>,
    /// Returns the error for a Kubernetes version whose format the service rejects.
    pub validate_version: fn(&str) -> Option<ValidationError>,
    /// Returns by how many minor versions a node pool may be older than a control plane of the given version.
    pub get_max_version_skew: fn(KubernetesVersion) -> u32,
    /// Whether a cluster's configured version is only a minimum, so that its control plane may be newer.
    pub is_cluster_version_lower_bound: bool,
    /// Whether a cluster upgrades one node pool at a time, so that only its largest surge needs IP addresses.
    pub upgrades_pools_sequentially: bool,
    /// The constraint that a minimum node count above the maximum violates.
    pub min_count_above_max_constraint: &'static Constraint,
    /// The keys of the taints that the service's system pods tolerate.
    pub tolerated_taint_keys: &'static [&'static str],
}

impl Cloud {
    /// Returns a service named `id` and `service_name` that behaves like upstream Kubernetes and has no VM catalog.
    ///
    /// An adapter overrides the fields in which its service differs.
    pub const fn new(id: &'static str, service_name: &'static str) -> Self {
        Self {
            id,
            service_name,
            has_system_pools: false,
            catalog: None,
            find_vm_size: |_| None,
            is_well_formed_vm_size: |_| true,
            detect_vm_size_typo: |_| None,
            check_reserved_label: check_kubelet_label,
            validate_version: |_| None,
            get_max_version_skew: get_upstream_max_version_skew,
            is_cluster_version_lower_bound: false,
            upgrades_pools_sequentially: false,
            min_count_above_max_constraint: &common::MIN_COUNT_ABOVE_MAX,
            tolerated_taint_keys: &["CriticalAddonsOnly"],
        }
    }
}

/// A row of `version_skew.csv`. It applies to each control plane version up to that of the next row.
#[derive(Deserialize)]
struct VersionSkewLimit {
    min_control_plane_minor_version: u32,
    max_minor_version_skew: u32,
}

static VERSION_SKEW_LIMITS: LazyLock<Vec<VersionSkewLimit>> =
    LazyLock::new(|| parse_table(include_str!("../../rules/facts/kubernetes/version_skew.csv")));

/// Returns by how many minor versions Kubernetes allows a kubelet to be older than `control_plane`.
fn get_upstream_max_version_skew(control_plane: KubernetesVersion) -> u32 {
    VERSION_SKEW_LIMITS
        .iter()
        .rfind(|limit| limit.min_control_plane_minor_version <= control_plane.minor)
        .expect("the first row of version_skew.csv applies from minor version 0")
        .max_minor_version_skew
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_skew_table_is_sorted() {
        assert!(VERSION_SKEW_LIMITS.is_sorted_by_key(|limit| limit.min_control_plane_minor_version));
    }

    #[test]
    fn max_version_skew_rises_to_three_in_kubernetes_1_28() {
        let skews =
            [0, 27, 28, 40].map(|minor| get_upstream_max_version_skew(KubernetesVersion { minor, patch: None }));
        assert_eq!(skews, [2, 2, 3, 3]);
    }
}
