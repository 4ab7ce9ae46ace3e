//! The `Cloud` definitions of GKE and of self-managed Kubernetes on Compute Engine.

use super::machine_types;
use crate::descriptors::constraints::gke;
use crate::model::gke::{ARCH_TAINT_KEY, SANDBOX_TAINT_KEY};
use crate::model::{Catalog, Cloud, ValidationError, check_kubelet_label};

/// The cloud of self-managed nodes.
pub(super) static COMPUTE_ENGINE: Cloud = build_cloud("Compute Engine");

/// The cloud of GKE clusters and node pools.
pub(super) static GKE: Cloud = Cloud {
    check_reserved_label: validate_label_not_reserved,
    get_max_version_skew: |_| 2,
    is_cluster_version_lower_bound: true,
    tolerated_taint_keys: &["CriticalAddonsOnly", "components.gke.io/gke-managed-components", ARCH_TAINT_KEY],
    ..build_cloud("GKE")
};

const fn build_cloud(service_name: &'static str) -> Cloud {
    Cloud {
        catalog: Some(Catalog::Gcp),
        find_vm_size: machine_types::find_machine_type,
        is_well_formed_vm_size: machine_types::is_well_formed,
        detect_vm_size_typo: machine_types::diagnose_typo,
        ..Cloud::new("gcp", service_name)
    }
}

fn validate_label_not_reserved(key: &str) -> Option<ValidationError> {
    if let Some(error) = check_kubelet_label(key) {
        return Some(error);
    }
    if !key.starts_with("kubernetes.io/") && key != SANDBOX_TAINT_KEY {
        return None;
    }
    Some(ValidationError::new(
        &gke::RESERVED_LABEL,
        "is reserved by GKE",
        "remove the key from `node_config.labels`, or use your own prefix, such as `example.com/`",
    ))
}
