//! The tables of OS SKUs and VM sizes under `rules/facts/aks/`. Each is parsed when it is first used.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::descriptors::parse_table;
use crate::model::VmSize;

/// The Kubernetes minor versions that support an `os_sku`. The bounds are inclusive, and `None` is no bound.
#[derive(Deserialize)]
pub(super) struct OsSkuVersions {
    pub os_sku: String,
    pub min_minor_version: Option<u32>,
    pub max_minor_version: Option<u32>,
}

/// A node pool feature that some VM series do not support.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum VmFeature {
    /// `os_disk_type = "Ephemeral"`. A series can lack it although its sizes have a temporary disk.
    EphemeralOsDisk,
    /// `host_encryption_enabled = true`.
    HostEncryption,
    /// `network_plugin_mode = "overlay"`.
    Overlay,
}

#[derive(Deserialize)]
struct RestrictedVmSize {
    vm_size: String,
}

#[derive(Deserialize)]
struct UnsupportedSeriesFeature {
    series: String,
    feature: VmFeature,
}

#[derive(Deserialize)]
struct MultiInstanceGpu {
    gpu_model: String,
}

/// Each `os_sku` that only some Kubernetes versions support.
pub(super) static OS_SKU_VERSIONS: LazyLock<Vec<OsSkuVersions>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/aks/os_skus.csv")));

static RESTRICTED_VM_SIZES: LazyLock<Vec<RestrictedVmSize>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/aks/restricted_vm_sizes.csv")));

static UNSUPPORTED_SERIES_FEATURES: LazyLock<Vec<UnsupportedSeriesFeature>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/aks/unsupported_series_features.csv")));

static MULTI_INSTANCE_GPUS: LazyLock<Vec<MultiInstanceGpu>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/aks/multi_instance_gpus.csv")));

impl OsSkuVersions {
    /// Returns `true` if the Kubernetes version `1.<minor_version>` supports this `os_sku`.
    pub(crate) fn supports_version(&self, minor_version: u32) -> bool {
        self.min_minor_version.is_none_or(|min| min <= minor_version)
            && self.max_minor_version.is_none_or(|max| minor_version <= max)
    }
}

/// Returns `true` if AKS rejects `size` in every node pool.
pub(super) fn is_restricted_vm_size(size: &VmSize) -> bool {
    RESTRICTED_VM_SIZES.iter().any(|row| row.vm_size == size.name)
}

/// Returns `true` if the series of `size` is known not to support `feature`.
pub(super) fn lacks_feature(size: &VmSize, feature: VmFeature) -> bool {
    UNSUPPORTED_SERIES_FEATURES.iter().any(|row| row.feature == feature && row.series == size.family)
}

/// Returns the GPU models that `gpu_instance` can partition.
pub(super) fn iter_multi_instance_gpu_models() -> impl Iterator<Item = &'static str> {
    MULTI_INSTANCE_GPUS.iter().map(|row| row.gpu_model.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Catalog;

    #[test]
    fn each_os_sku_has_a_non_empty_version_range() {
        assert!(!OS_SKU_VERSIONS.is_empty());
        for row in OS_SKU_VERSIONS.iter() {
            let bound = row.min_minor_version.or(row.max_minor_version);
            assert!(bound.is_some_and(|version| row.supports_version(version)), "{}", row.os_sku);
        }
    }

    #[test]
    fn each_restricted_vm_size_is_in_the_catalog() {
        assert!(!RESTRICTED_VM_SIZES.is_empty());
        for row in RESTRICTED_VM_SIZES.iter() {
            assert_eq!(Catalog::Azure.find_vm_size(&row.vm_size).map(|size| size.name), Some(row.vm_size.as_str()));
        }
    }

    #[test]
    fn each_series_is_in_the_catalog() {
        assert!(!UNSUPPORTED_SERIES_FEATURES.is_empty());
        for row in UNSUPPORTED_SERIES_FEATURES.iter() {
            assert!(Catalog::Azure.iter_vm_sizes().any(|size| size.family == row.series), "{}", row.series);
        }
    }

    #[test]
    fn each_multi_instance_gpu_is_in_the_catalog() {
        assert!(!MULTI_INSTANCE_GPUS.is_empty());
        for gpu_model in iter_multi_instance_gpu_models() {
            assert!(Catalog::Azure.iter_vm_sizes().any(|size| size.gpu_model == Some(gpu_model)), "{gpu_model}");
        }
    }
}
