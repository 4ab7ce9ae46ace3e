//! Reads the arguments of a `google_container_cluster`, with the defaults of each provider version.

use super::arguments::read_nonzero_integer;
use super::locations;
use crate::model::gke::{DEFAULT_POOL_NAME, GkeCluster, GkeClusterSettings, IpAllocationPolicy, StandardOnlyArguments};
use crate::model::{Symbolic, VersionSetting};
use crate::providers::reader::BlockReader;
use crate::workspace::VersionRange;

/// The minor and patch number of GKE 1.36.4, the first version that creates a cluster without a default node pool.
const FIRST_VERSION_WITH_OPTIONAL_DEFAULT_POOL: (u32, u32) = (36, 4);

/// Returns whether the cluster in `block` has the arguments that `terraform import` produces.
///
/// That is a Standard cluster that sets none of `initial_node_count`, `node_pool` and `remove_default_node_pool`.
/// `has_standalone_pools`, which tells whether the root module has a `google_container_node_pool`, must be true too.
pub(super) fn is_imported(block: &BlockReader, has_standalone_pools: bool) -> Symbolic<bool> {
    let is_autopilot = block.get_bool("enable_autopilot").unwrap_or(false);
    let removes_default_pool = block.get_bool("remove_default_node_pool").unwrap_or(false);
    let has_initial_nodes = read_nonzero_integer(block, "initial_node_count").is_set();
    let declares_pools = has_initial_nodes.logical_or(&block.get_block("node_pool").is_present());
    let is_creatable = Symbolic::logical_any([is_autopilot, removes_default_pool, declares_pools]);
    Symbolic::known_without_origin(has_standalone_pools).logical_and(&is_creatable.logical_not())
}

/// Returns whether the cluster in `block` is created without a default node pool.
///
/// Since provider 8.9 and GKE 1.36.4, a cluster that sets neither `initial_node_count` nor `node_config` gets no
/// default node pool. This function assumes that behavior if `provider_versions` or `master_version` is known to be new
/// enough, and neither is known to be too old.
pub(super) fn omits_default_pool(
    block: &BlockReader,
    provider_versions: VersionRange,
    master_version: &VersionSetting,
) -> Symbolic<bool> {
    let is_supported = match master_version.parsed.as_known() {
        Some(Some(version)) => {
            (version.minor, version.patch.unwrap_or(u32::MAX)) >= FIRST_VERSION_WITH_OPTIONAL_DEFAULT_POOL
                && !provider_versions.is_before(8, 9)
        }
        _ => provider_versions.is_at_least(8, 9),
    };
    if !is_supported {
        return Symbolic::known_without_origin(false);
    }
    let has_initial_nodes = read_nonzero_integer(block, "initial_node_count").is_set();
    has_initial_nodes.logical_or(&block.get_block("node_config").is_present()).logical_not()
}

/// Returns whether the cluster in `block` is routes-based, which is the default if `provider_versions` are before 5.0.
pub(super) fn uses_routes(block: &BlockReader, provider_versions: VersionRange) -> Symbolic<bool> {
    let defaults_to_routes = Symbolic::known_without_origin(provider_versions.is_before(5, 0))
        .logical_or(&block.get_non_empty_string("cluster_ipv4_cidr").is_set());
    let implies_routes =
        block.get_block("ip_allocation_policy").is_present().logical_not().logical_and(&defaults_to_routes);
    let networking_mode = block.get_non_empty_string("networking_mode");
    networking_mode.is_set().if_else(&networking_mode.eq_ignore_case("ROUTES"), &implies_routes)
}

/// Returns the remaining settings of `cluster`, which is declared in `block`.
pub(super) fn read_settings(block: &BlockReader, cluster: &GkeCluster) -> GkeClusterSettings {
    // Only an Autopilot cluster rejects `standard_only_arguments`. They are not evaluated for a Standard cluster, so
    // that evaluation errors in them are not reported.
    let standard_only_arguments =
        if cluster.is_autopilot.as_known() == Some(&false) { None } else { Some(read_standard_only_arguments(block)) };
    let private_config = block.get_block("private_cluster_config");
    GkeClusterSettings {
        is_zonal: locations::is_zone(&block.get_value("location")),
        node_locations: locations::read_node_locations(block),
        initial_node_count: block.get_integer("initial_node_count"),
        has_node_config: block.get_block("node_config").is_present(),
        has_inline_default_pool: Symbolic::logical_any(block.get_blocks("node_pool").iter().map(is_named_default_pool)),
        default_max_pods_per_node: read_nonzero_integer(block, "default_max_pods_per_node"),
        cluster_ipv4_cidr: block.get_non_empty_string("cluster_ipv4_cidr"),
        ip_allocation_policy: read_ip_allocation_policy(&block.get_block("ip_allocation_policy")),
        master_ipv4_cidr_block: private_config.get_non_empty_string("master_ipv4_cidr_block"),
        private_endpoint_subnetwork: private_config.get_non_empty_string("private_endpoint_subnetwork"),
        standard_only_arguments,
    }
}

fn is_named_default_pool(pool_block: &BlockReader) -> Symbolic<bool> {
    pool_block.is_present().logical_and(&pool_block.get_non_empty_string("name").eq_ignore_case(DEFAULT_POOL_NAME))
}

fn read_standard_only_arguments(block: &BlockReader) -> StandardOnlyArguments {
    // Numbers and booleans convert to strings, so `get_string` reads an argument of any primitive type.
    StandardOnlyArguments {
        remove_default_node_pool: block.get_string("remove_default_node_pool").is_set(),
        default_max_pods_per_node: block.get_string("default_max_pods_per_node").is_set(),
        network_policy: block.get_block("network_policy").is_present(),
        enable_shielded_nodes: block.get_string("enable_shielded_nodes").is_set(),
        cluster_autoscaling_enabled: block.get_block("cluster_autoscaling").get_string("enabled").is_set(),
    }
}

fn read_ip_allocation_policy(policy: &BlockReader) -> IpAllocationPolicy {
    IpAllocationPolicy {
        is_present: policy.is_present(),
        cluster_secondary_range_name: policy.get_non_empty_string("cluster_secondary_range_name"),
        services_secondary_range_name: policy.get_non_empty_string("services_secondary_range_name"),
        cluster_ipv4_cidr_block: policy.get_non_empty_string("cluster_ipv4_cidr_block"),
        services_ipv4_cidr_block: policy.get_non_empty_string("services_ipv4_cidr_block"),
    }
}
