//! The node pools that the add-ons of a cluster need.

use super::check_inputs::AksClusterCheckInput;
use crate::descriptors::constraints::aks::CLUSTER_DOCUMENTATION_URL;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: AksClusterCheckInput;

    APPLICATION_GATEWAY_UNSCHEDULABLE {
        id: "aks-application-gateway-unschedulable",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A cluster with `ingress_application_gateway` has a node pool without `only_critical_addons_enabled`, or the add-on's pod does not start.",
        sources: [CLUSTER_DOCUMENTATION_URL],
        verified_on: "2027-01-08",
        check: check_application_gateway,
    }
}

fn check_application_gateway(input: &AksClusterCheckInput, violations: &mut Violations) {
    let [only_pool] = input.cluster.node_pools.as_slice() else { return };
    let Some(has_add_on) = &input.settings.has_ingress_application_gateway else { return };
    violations
        .add_if(
            &APPLICATION_GATEWAY_UNSCHEDULABLE,
            &[
                (&only_pool.only_critical_addons_enabled, "adds the `CriticalAddonsOnly` taint"),
                (has_add_on, "this add-on does not tolerate the taint"),
            ],
            "enables `ingress_application_gateway`, whose pod is unschedulable because the only node pool sets \
             `only_critical_addons_enabled = true`",
            "add a node pool with `mode = \"User\"`, or set `only_critical_addons_enabled = false`",
        )
        // The violation is not reported if the cluster may have node pools that are not in the model.
        .require_all_pools(input.cluster.id);
}
