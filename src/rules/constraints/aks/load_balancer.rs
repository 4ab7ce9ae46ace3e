//! The node pools that a cluster with `load_balancer_sku = "basic"` cannot have.

use super::arguments::format_argument;
use super::check_inputs::PoolInClusterCheckInput;
use crate::model::Symbolic;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

const BASIC_SKU_LABEL: &str = "Basic load balancer";
const STANDARD_SKU_HELP: &str = "set `load_balancer_sku = \"standard\"`";

declare_checked_constraints! {
    input: PoolInClusterCheckInput;

    BASIC_LOAD_BALANCER_ZONES {
        id: "aks-basic-load-balancer-zones",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster with `load_balancer_sku = \"basic\"` sets no `zones`.",
        sources: ["https://github.com/hashicorp/terraform-provider-azurerm/issues/5157"],
        verified_on: "2027-01-08",
        check: check_zones,
    }
    BASIC_LOAD_BALANCER_MULTIPLE_POOLS {
        id: "aks-basic-load-balancer-multiple-pools",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "A cluster with `load_balancer_sku = \"basic\"` has one node pool.",
        sources: ["https://github.com/Azure/AKS/issues/1907"],
        verified_on: "2027-01-08",
        check: check_additional_pool,
    }
}

/// Skips a cluster with several node pools. [`BASIC_LOAD_BALANCER_MULTIPLE_POOLS`] reports that cluster, and both
/// constraints have the same fix.
fn check_zones(input: &PoolInClusterCheckInput, violations: &mut Violations) {
    if input.cluster.node_pools.len() > 1 {
        return;
    }
    let default_pool = input.default_pool;
    violations.add_if(
        &BASIC_LOAD_BALANCER_ZONES,
        &[(&has_default_pool_zones(input), "availability zones"), (&has_basic_sku(input), BASIC_SKU_LABEL)],
        format_args!(
            "sets {}, which AKS does not support with `load_balancer_sku = \"basic\"`",
            format_argument(default_pool.argument_names.zones, &input.model[default_pool.id].zones)
        ),
        STANDARD_SKU_HELP,
    );
}

/// `load_balancer_sku` is the primary location for every additional node pool, so their findings merge into one.
fn check_additional_pool(input: &PoolInClusterCheckInput, violations: &mut Violations) {
    if input.node_pool.is_default {
        return;
    }
    violations.add_if(
        &BASIC_LOAD_BALANCER_MULTIPLE_POOLS,
        // `to_true_with_origin` is always true. With an empty label, it only lists the zones as a related location.
        &[(&has_basic_sku(input), BASIC_SKU_LABEL), (&has_default_pool_zones(input).to_true_with_origin(), "")],
        "is an additional node pool, which AKS does not support with `load_balancer_sku = \"basic\"`",
        STANDARD_SKU_HELP,
    );
}

fn has_basic_sku(input: &PoolInClusterCheckInput) -> Symbolic<bool> {
    input.cluster_settings.load_balancer_sku.eq_ignore_case("basic")
}

fn has_default_pool_zones(input: &PoolInClusterCheckInput) -> Symbolic<bool> {
    input.model[input.default_pool.id].zones.is_some_and(|zones| !zones.is_empty())
}
