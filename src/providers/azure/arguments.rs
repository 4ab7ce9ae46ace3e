//! Reads the azurerm arguments that need more than a type conversion, for both clusters and node pools.

use super::cloud::AKS;
use crate::model::{Symbolic, VersionSetting};
use crate::providers::reader::BlockReader;
use crate::workspace::VersionRange;

/// An argument that a major version of azurerm renamed.
pub(super) struct RenamedArgument {
    name: &'static str,
    legacy_name: &'static str,
    /// The first major version of azurerm that does not have `legacy_name`.
    removed_in_major_version: u32,
}

impl RenamedArgument {
    /// Whether a node pool autoscales.
    pub(crate) const AUTO_SCALING_ENABLED: Self = Self::new("auto_scaling_enabled", "enable_auto_scaling", 4);
    /// Whether a node pool uses encryption at host.
    pub(crate) const HOST_ENCRYPTION_ENABLED: Self = Self::new("host_encryption_enabled", "enable_host_encryption", 4);
    /// Whether each node of a node pool has a public IP address.
    pub(crate) const NODE_PUBLIC_IP_ENABLED: Self = Self::new("node_public_ip_enabled", "enable_node_public_ip", 4);
    /// The data plane of a cluster's network.
    pub(crate) const NETWORK_DATA_PLANE: Self = Self::new("network_data_plane", "ebpf_data_plane", 4);
    /// The availability zones of a node pool.
    pub(crate) const ZONES: Self = Self::new("zones", "availability_zones", 3);

    const fn new(name: &'static str, legacy_name: &'static str, removed_in_major_version: u32) -> Self {
        Self { name, legacy_name, removed_in_major_version }
    }

    /// Returns the value that `read_argument` gives for either name, and the name that messages should use.
    ///
    /// Messages use whichever of `name` and `legacy_name` the configuration sets. If it sets neither, they use the name
    /// that exists in `azurerm_versions`.
    pub(crate) fn read_value_and_name<T: Clone>(
        &self,
        azurerm_versions: VersionRange,
        read_argument: impl Fn(&str) -> Symbolic<Option<T>>,
    ) -> (Symbolic<Option<T>>, &'static str) {
        let is_unset = |value: &Symbolic<Option<T>>| matches!(value.as_known(), Some(None));
        let value = read_argument(self.name);
        let legacy_value = read_argument(self.legacy_name);
        let uses_legacy_name = is_unset(&value)
            && (!is_unset(&legacy_value) || azurerm_versions.is_before(self.removed_in_major_version, 0));
        (value.or_if_unset(&legacy_value), if uses_legacy_name { self.legacy_name } else { self.name })
    }
}

/// Returns the Kubernetes version in the argument `name` of `block`.
pub(super) fn read_version(block: &BlockReader, name: &str) -> VersionSetting {
    let mut version = VersionSetting::new(block.get_non_empty_string(name), &AKS);
    // With `ignore_changes`, the argument is only the version at creation, and upgrades happen outside Terraform.
    if block.ignores_changes(name) {
        let reason = format!("`ignore_changes` covers `{name}`, so a later version may be running");
        version.parsed = version.parsed.and_then(|parsed, origin| match parsed {
            Some(_) => Symbolic::new_unmodeled(reason.as_str(), origin.clone()),
            None => Symbolic::new_unset(),
        });
    }
    version
}

/// Returns `true` if the resource of `block` is not created through azurerm, whose validation then does not apply.
///
/// The built-in stub of a module that calls the Azure API directly marks its resources with `poolint_api_only = true`.
pub(super) fn bypasses_azurerm(block: &BlockReader) -> bool {
    let resource = BlockReader::from_resource(block.evaluator, block.resource);
    resource.get_bool("poolint_api_only").as_known() == Some(&Some(true))
}
