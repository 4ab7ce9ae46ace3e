//! The constraints on the arguments that select the pod range and the service range of a cluster.

use super::check_inputs::GkeClusterCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: GkeClusterCheckInput<'_>;
    RANGE_NAME_WITH_CIDR_BLOCK {
        id: "gke-range-name-with-cidr-block",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "`ip_allocation_policy` has secondary range names or CIDR blocks, but not both.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_names_exclude_cidr_blocks,
    }
    CLUSTER_CIDR_WITH_ALLOCATION_POLICY {
        id: "gke-cluster-cidr-with-allocation-policy",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster does not set both `cluster_ipv4_cidr` and `ip_allocation_policy`.",
        sources: [sources::PROVIDER_CLUSTER_SOURCE_URL],
        verified_on: "2027-01-08",
        check: check_policy_excludes_cluster_cidr,
    }
    POD_RANGE_IS_SERVICE_RANGE {
        id: "gke-pod-range-is-service-range",
        rule: CidrOverlap,
        // A warning, because older clusters run with one range for both pods and services. Creating such a cluster has
        // failed since 2021.
        severity: Warning,
        summary: "`services_secondary_range_name` differs from `cluster_secondary_range_name` and from every `pod_range`.",
        sources: [
            "https://github.com/gruntwork-io/terraform-google-gke/issues/118",
            "https://github.com/gruntwork-io/terraform-google-gke/issues/52",
        ],
        verified_on: "2027-01-08",
        check: check_service_range_not_shared,
    }
}

fn check_names_exclude_cidr_blocks(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let policy = &input.settings.ip_allocation_policy;
    let has_cidr_block =
        Symbolic::logical_any([policy.cluster_ipv4_cidr_block.is_set(), policy.services_ipv4_cidr_block.is_set()]);
    let has_range_name = Symbolic::logical_any([
        policy.cluster_secondary_range_name.is_set(),
        policy.services_secondary_range_name.is_set(),
    ]);
    violations.add_if(
        &RANGE_NAME_WITH_CIDR_BLOCK,
        &[
            (&has_cidr_block, "a CIDR block"),
            (&has_range_name, "a secondary range name"),
            // Always true: these two conditions only add their arguments to the finding as related locations.
            (&policy.services_ipv4_cidr_block.to_true_with_origin(), ""),
            (&policy.services_secondary_range_name.to_true_with_origin(), ""),
        ],
        "sets both a secondary range name and a CIDR block in `ip_allocation_policy`, which the provider rejects",
        "set either `cluster_secondary_range_name` and `services_secondary_range_name`, \
         or `cluster_ipv4_cidr_block` and `services_ipv4_cidr_block`",
    );
}

fn check_policy_excludes_cluster_cidr(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let settings = input.settings;
    violations.add_if(
        &CLUSTER_CIDR_WITH_ALLOCATION_POLICY,
        &[
            (&settings.cluster_ipv4_cidr.is_set(), "this is for a routes-based cluster"),
            (&settings.ip_allocation_policy.is_present, "this makes the cluster VPC-native"),
        ],
        format_args!(
            "sets both {} and `ip_allocation_policy`, which the provider rejects",
            format_argument("cluster_ipv4_cidr", &settings.cluster_ipv4_cidr)
        ),
        "move the CIDR block to `ip_allocation_policy.cluster_ipv4_cidr_block`",
    );
}

fn check_service_range_not_shared(input: &GkeClusterCheckInput, violations: &mut Violations) {
    let policy = &input.settings.ip_allocation_policy;
    let service_range_name = &policy.services_secondary_range_name;
    let pool_range_names = input.cluster.pools.iter().map(|pool| &pool.pod_range);
    let mut pod_range_names = std::iter::once(&policy.cluster_secondary_range_name).chain(pool_range_names);
    let Some(pod_range_name) = pod_range_names.find(|name| name.is_provably_equal(service_range_name)) else { return };
    violations.add_if(
        &POD_RANGE_IS_SERVICE_RANGE,
        &[(&service_range_name.is_set(), "the service range"), (&pod_range_name.is_set(), "the pod range")],
        format_args!(
            "sets {}, which is also one of its pod ranges",
            format_argument("services_secondary_range_name", service_range_name)
        ),
        "set `services_secondary_range_name` to a separate secondary range",
    );
}
