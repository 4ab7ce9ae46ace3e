//! The constraints on the `node_taints` of the default node pool and of other System node pools.

use super::check_inputs::NodePoolCheckInput;
use crate::descriptors::constraints::aks::DEFAULT_NODE_POOL_3_48_URL;
use crate::model::aks::{CRITICAL_ADDONS_TAINT_KEY, SPOT_PRIORITY_KEY};
use crate::model::{Pool, Taint};
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: NodePoolCheckInput;

    DEFAULT_POOL_TAINT {
        id: "aks-default-pool-taint",
        rule: TaintNotAllowed,
        severity: Error,
        summary: "`default_node_pool` has no `node_taints`, from azurerm 2.35.",
        sources: [DEFAULT_NODE_POOL_3_48_URL, "https://github.com/hashicorp/terraform-provider-azurerm/issues/9183"],
        verified_on: "2027-01-08",
        check: check_default_pool_taints,
    }
    SYSTEM_POOL_TAINT {
        id: "aks-system-pool-taint",
        rule: TaintNotAllowed,
        severity: Error,
        summary: "In a System node pool, each of `node_taints` has the key `CriticalAddonsOnly` or the effect `PreferNoSchedule`.",
        sources: ["https://github.com/Azure/AKS/issues/2578"],
        verified_on: "2027-01-08",
        check: check_system_pool_taints,
    }
}

fn check_default_pool_taints(input: &NodePoolCheckInput, violations: &mut Violations) {
    if !rejects_all_taints(input) {
        return;
    }
    for taint in iter_valid_taints(input.pool) {
        // The condition gets the origin of the taint's key, so that the finding points to the key.
        let is_present = taint.key.and_then(|_, key_origin| taint.is_present.clone().with_origin(key_origin));
        let taint_text = taint.to_display_text();
        violations
            .add_if(
                &DEFAULT_POOL_TAINT,
                &[(&is_present, "taint on the default node pool")],
                format_args!("has `{taint_text}` in `node_taints`, which azurerm rejects in `default_node_pool`"),
                "set `only_critical_addons_enabled = true` instead, or move the taint to a User node pool",
            )
            .with_fingerprint_key(&taint_text);
    }
}

fn check_system_pool_taints(input: &NodePoolCheckInput, violations: &mut Violations) {
    let pool = input.pool;
    if pool.is_system.as_known() == Some(&false) || rejects_all_taints(input) {
        return;
    }
    for taint in iter_valid_taints(pool) {
        // AKS adds this taint to a Spot node pool anyway, and `SPOT_SYSTEM_POOL` reports a Spot System node pool.
        let is_automatic_spot_taint = taint.key.map(|key| key == SPOT_PRIORITY_KEY).logical_and(&pool.is_spot);
        let is_rejected = taint
            .key
            .map(|key| key != CRITICAL_ADDONS_TAINT_KEY)
            .logical_and(&is_automatic_spot_taint.logical_not())
            .logical_and(&taint.effect.is_some_and(|effect| effect.blocks_scheduling()))
            .logical_and(&taint.is_present);
        let taint_text = taint.to_display_text();
        violations
            .add_if(
                &SYSTEM_POOL_TAINT,
                &[(&is_rejected, "`NoSchedule` or `NoExecute` taint"), input.get_system_pool_condition()],
                format_args!(
                    "has `{taint_text}` in `node_taints`, which AKS rejects on {}",
                    input.describe_system_pool()
                ),
                "move the taint to a User node pool; a System node pool accepts only the key `CriticalAddonsOnly` or \
                 the effect `PreferNoSchedule`",
            )
            .with_fingerprint_key(&taint_text);
    }
}

/// Returns `true` if `input` is a default node pool, and every allowed azurerm version rejects its `node_taints`.
fn rejects_all_taints(input: &NodePoolCheckInput) -> bool {
    let node_pool = input.node_pool;
    node_pool.is_default && node_pool.azurerm_versions.is_some_and(|versions| versions.is_at_least(2, 35))
}

/// Returns the taints in the `node_taints` of `pool` that are known to have valid syntax.
fn iter_valid_taints(pool: &Pool) -> impl Iterator<Item = &Taint> {
    pool.iter_explicit_taints().filter(|taint| taint.require_valid().is_ok())
}
