//! The minimum capacity of a System node pool.

use super::arguments::format_argument;
use super::check_inputs::NodePoolCheckInput;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

/// The minimum number of pods that the nodes of a System node pool must be able to run in total.
const MIN_SYSTEM_POOL_POD_COUNT: i64 = 30;

declare_checked_constraints! {
    input: NodePoolCheckInput;

    SYSTEM_POOL_WITHOUT_NODES {
        id: "aks-system-pool-without-nodes",
        rule: PoolCount,
        severity: Error,
        summary: "A node pool with `mode = \"System\"` has a `node_count` or `min_count` of at least 1.",
        sources: [
            "https://github.com/hashicorp/terraform-provider-azurerm/issues/11056",
            "https://github.com/kubernetes-sigs/cluster-api-provider-azure/issues/5947",
        ],
        verified_on: "2027-01-08",
        check: check_min_node_count,
    }
    SYSTEM_POOL_POD_CAPACITY {
        id: "aks-system-pool-pod-capacity",
        rule: PoolMaxPods,
        severity: Error,
        summary: "In a System node pool, `max_pods` times the initial node count is at least 30.",
        sources: [
            "https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning",
            "https://github.com/Azure/AKS/issues/931",
        ],
        verified_on: "2027-01-08",
        check: check_pod_capacity,
    }
}

fn check_min_node_count(input: &NodePoolCheckInput, violations: &mut Violations) {
    let scaling = &input.pool.scaling;
    // azurerm sends an unset `min_count` to the API as 0.
    let min_count = if input.uses_azurerm() {
        scaling.min_count.unwrap_or(0).map(|count| Some(*count))
    } else {
        scaling.min_count.clone()
    };
    let min_node_count = scaling.is_autoscaling.if_else(&min_count, &scaling.desired_count);
    let argument = match scaling.is_autoscaling.as_known() {
        Some(true) => "`min_count`",
        Some(false) => "`node_count`",
        None => "`min_count` or `node_count`",
    };
    violations.add_if(
        &SYSTEM_POOL_WITHOUT_NODES,
        &[
            (&min_node_count.is_some_and(|count| *count == 0), "0 nodes"),
            input.get_system_pool_condition(),
            // With an empty label, a condition is only listed as a related location.
            (&scaling.is_autoscaling.map(|_| true), ""),
        ],
        format_args!(
            "is {} whose {argument} is 0 or unset, but AKS requires at least 1 node",
            input.describe_system_pool()
        ),
        format_args!("set {argument} to at least 1, or use a node pool with `mode = \"User\"`"),
    );
}

fn check_pod_capacity(input: &NodePoolCheckInput, violations: &mut Violations) {
    let pool = input.pool;
    let node_count = &pool.scaling.initial_node_count;
    let missing_pod_count = pool.max_pods.zip_with(node_count, |max_pods, node_count| match max_pods {
        Some(max_pods) if *node_count > 0 => {
            MIN_SYSTEM_POOL_POD_COUNT.saturating_sub(max_pods.saturating_mul(*node_count))
        }
        _ => 0,
    });
    let lacks_capacity = missing_pod_count.map(|count| *count > 0);
    if lacks_capacity.as_known() == Some(&false) {
        return;
    }
    violations
        .add_if(
            &SYSTEM_POOL_POD_CAPACITY,
            &[
                (&lacks_capacity, "maximum pods per node"),
                // Always true: this condition only adds a label at the node count.
                (&node_count.map(|_| true), "initial node count"),
                input.get_system_pool_condition(),
            ],
            format_args!(
                "is {} with {} and an initial node count of {}, but AKS requires capacity for \
                 {MIN_SYSTEM_POOL_POD_COUNT} pods",
                input.describe_system_pool(),
                format_argument("max_pods", &pool.max_pods),
                node_count.to_display_text(),
            ),
            "increase `max_pods`, or the initial node count (`node_count` or `min_count`)",
        )
        .with_violation_size_for_baseline(missing_pod_count.as_known().copied());
}
