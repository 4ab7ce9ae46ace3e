//! The constraint that only a VPC-native cluster limits its pods per node.

use super::check_inputs::ClusterOrPool;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::model::gke::GkeCluster;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: ClusterOrPool<'_>;
    MAX_PODS_WITH_ROUTES {
        id: "gke-max-pods-with-routes",
        rule: PoolMaxPods,
        // A warning, because GKE rejects `default_max_pods_per_node` and `max_pods_per_node` only when it creates the
        // cluster or node pool. `terraform import` of a working routes-based cluster produces these arguments too.
        severity: Warning,
        summary: "Only a VPC-native cluster sets `default_max_pods_per_node` or `max_pods_per_node`.",
        sources: [
            sources::MAX_PODS_GUIDE_URL,
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/593",
        ],
        verified_on: "2027-01-08",
        check: check_max_pods_requires_vpc_native,
    }
}

fn check_max_pods_requires_vpc_native(input: &ClusterOrPool, violations: &mut Violations) {
    let (argument, max_pods, cluster, is_standard) = match input {
        ClusterOrPool::Cluster(input) => {
            ("default_max_pods_per_node", &input.settings.default_max_pods_per_node, input.cluster, &input.is_standard)
        }
        ClusterOrPool::Pool(input) => (
            "max_pods_per_node",
            &input.settings.max_pods_per_node,
            input.cluster,
            &Symbolic::known_without_origin(true),
        ),
    };
    violations.add_if(
        &MAX_PODS_WITH_ROUTES,
        &[
            (&max_pods.is_set(), "the pod limit"),
            (&is_new_routes_based_cluster(cluster), "the cluster is routes-based"),
            // With an empty label, a condition is only listed as a related location.
            (is_standard, ""),
        ],
        format_args!("sets {}, which a routes-based cluster does not support", format_argument(argument, max_pods)),
        format_args!("make the cluster VPC-native with an `ip_allocation_policy` block, or remove `{argument}`"),
    );
}

/// Returns whether `cluster` is routes-based, not VPC-native, and was not imported into Terraform.
///
/// An imported cluster is exempt: the GKE API returns a pod limit even for a routes-based cluster, and the import
/// copies that limit into the Terraform code.
fn is_new_routes_based_cluster(cluster: &GkeCluster) -> Symbolic<bool> {
    cluster.uses_routes.logical_and(&cluster.is_imported.logical_not())
}
