//! The constraints on the IP range of a private cluster's control plane.

use super::check_inputs::GkeClusterCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: GkeClusterCheckInput<'_>;
    CONTROL_PLANE_RANGE_WITH_SUBNET {
        id: "gke-control-plane-range-with-subnet",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster does not set both `master_ipv4_cidr_block` and `private_endpoint_subnetwork`.",
        sources: ["https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/2119"],
        verified_on: "2027-01-08",
        check: check_cidr_block_excludes_subnet,
    }
    CONTROL_PLANE_RANGE_WITH_PUBLIC_NODES {
        id: "gke-control-plane-range-with-public-nodes",
        rule: PoolSettingsConflict,
        // A warning, because the provider checks this only when it creates the cluster.
        severity: Warning,
        summary: "Before provider 6.11, a new cluster with `master_ipv4_cidr_block` has `enable_private_nodes = true`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_V6_10_URL],
        verified_on: "2027-01-08",
        check: check_cidr_block_requires_private_nodes,
    }
    CONTROL_PLANE_RANGE_MISSING {
        id: "gke-control-plane-range-missing",
        rule: PoolSettingsConflict,
        // A warning, because the provider checks this only when it creates the cluster.
        severity: Warning,
        summary: "Before provider 6.11, a new Standard cluster with `enable_private_nodes` sets `master_ipv4_cidr_block` or `private_endpoint_subnetwork`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_V6_10_URL],
        verified_on: "2027-01-08",
        check: check_private_nodes_require_cidr_block,
    }
}

const CIDR_BLOCK_LABEL: &str = "the control plane's CIDR block";

fn check_cidr_block_excludes_subnet(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let cidr_block = &input.settings.master_ipv4_cidr_block;
    violations.add_if(
        &CONTROL_PLANE_RANGE_WITH_SUBNET,
        &[
            (&cidr_block.is_set(), CIDR_BLOCK_LABEL),
            (&input.settings.private_endpoint_subnetwork.is_set(), "the control plane's subnet"),
        ],
        format_args!(
            "sets both {} and `private_endpoint_subnetwork`, which GKE rejects",
            format_argument("master_ipv4_cidr_block", cidr_block)
        ),
        "remove `master_ipv4_cidr_block` or `private_endpoint_subnetwork`",
    );
}

fn check_cidr_block_requires_private_nodes(input: &GkeClusterCheckInput, violations: &mut Violations) {
    if !input.cluster.provider_versions.is_before(6, 11) {
        return;
    }
    let cidr_block = &input.settings.master_ipv4_cidr_block;
    violations.add_if(
        &CONTROL_PLANE_RANGE_WITH_PUBLIC_NODES,
        &[
            (&cidr_block.is_set(), CIDR_BLOCK_LABEL),
            (&input.cluster.has_private_nodes.logical_not(), "the nodes are public"),
        ],
        format_args!(
            "sets {} without `enable_private_nodes = true`, which the provider rejects before 6.11",
            format_argument("master_ipv4_cidr_block", cidr_block)
        ),
        "set `enable_private_nodes = true`, or remove `master_ipv4_cidr_block`",
    );
}

fn check_private_nodes_require_cidr_block(input: &GkeClusterCheckInput, violations: &mut Violations) {
    if !input.cluster.provider_versions.is_before(6, 11) {
        return;
    }
    violations.add_if(
        &CONTROL_PLANE_RANGE_MISSING,
        &[
            (&input.cluster.has_private_nodes, "the nodes are private"),
            // With an empty label, a condition is only listed as a related location.
            (&input.settings.master_ipv4_cidr_block.is_set().logical_not(), ""),
            (&input.settings.private_endpoint_subnetwork.is_set().logical_not(), ""),
            (&input.is_standard, ""),
        ],
        "sets `enable_private_nodes = true` without `master_ipv4_cidr_block`, which the provider rejects before 6.11",
        "set `master_ipv4_cidr_block` to an unused /28",
    );
}
