//! Computes the IP usage that the network tree shows.
//!
//! The sums are those of the `ip-capacity` rule, without any term that would reveal a sensitive value. An `IpCapacity`
//! is a set of ranges, such as a subnet, and an `IpDemand` is what one node pool allocates from it.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::cidr::{get_displayable_cidr, may_be_present};
use crate::model::{IpCapacity, IpDemand, IpUsage, Model, ScalingScenario};

/// The scenario that the tree shows: every node pool at its maximum node count, even if that is a module's default,
/// with the surge nodes of an upgrade.
const MAX_SCALE_SCENARIO: ScalingScenario = ScalingScenario::ModuleDefaults;

/// The IP addresses that all node pools allocate from a set of ranges.
#[derive(Serialize)]
pub(super) struct RangeUsageReport {
    /// `None` if a range is unknown or sensitive, or if none is IPv4.
    #[serde(rename = "usable")]
    pub usable_ip_count: Option<i64>,
    #[serde(flatten)]
    pub used_ips: UsedIpBounds,
    /// The minimum usage at the node counts that the node pools are created with.
    #[serde(rename = "at_start")]
    pub initial_ip_count: i64,
    /// The minimum usage during an upgrade at maximum node count, not counting a maximum that is a public module's
    /// default.
    #[serde(rename = "without_module_defaults")]
    pub ip_count_without_module_defaults: i64,
    /// The minimum usage at maximum node count if each node uses as many IP addresses as it can.
    #[serde(rename = "at_worst")]
    pub worst_case_ip_count: i64,
}

/// The bounds of the number of IP addresses that are used at maximum node count.
#[derive(Clone, Copy, Serialize)]
pub(super) struct UsedIpBounds {
    #[serde(rename = "least")]
    pub min: i64,
    /// `None` if no upper bound is known.
    #[serde(rename = "most")]
    pub max: Option<i64>,
}

/// The IP addresses that one node pool allocates. `node_count` and `ips_per_node` are set only if both are exact.
#[derive(Serialize)]
pub(super) struct PoolUsageReport {
    #[serde(rename = "nodes")]
    pub node_count: Option<i64>,
    #[serde(rename = "per_node")]
    pub ips_per_node: Option<i64>,
    #[serde(flatten)]
    pub used_ips: UsedIpBounds,
}

impl UsedIpBounds {
    fn from_ip_usage(usage: &IpUsage) -> Self {
        Self { min: usage.min_ip_count, max: usage.max_ip_count.map(|max| max.max(usage.min_ip_count)) }
    }

    /// Returns `true` if both bounds are equal.
    pub(crate) fn is_exact(self) -> bool {
        self.max == Some(self.min)
    }

    /// Returns `true` if the usage is not exact and has no positive lower bound.
    pub(crate) fn is_unknown(self) -> bool {
        self.min <= 0 && !self.is_exact()
    }
}

/// Returns `true` if the IP usage of `demand` depends on a sensitive value.
fn is_sensitive_demand(model: &Model, demand: &IpDemand) -> bool {
    let pool = &model[demand.pool];
    pool.scaling.is_sensitive()
        || pool.max_pods.is_sensitive()
        || pool.vm_sizes.iter().any(|size| size.name.is_sensitive())
        || pool.subnets.iter().any(|subnet_ref| subnet_ref.is_sensitive())
        || demand.ips_per_node.is_sensitive()
        || demand.max_ips_per_node.as_ref().is_some_and(|ip_count| ip_count.is_sensitive())
}

/// Returns the number of usable IPv4 addresses in the ranges of `capacity`.
fn count_usable_ips(model: &Model, capacity: &IpCapacity) -> Option<i64> {
    let mut total = None;
    for range in capacity.ranges.iter().map(|&id| &model[id]).filter(|range| may_be_present(range)) {
        let cidr = get_displayable_cidr(range)?;
        if cidr.addr().is_ipv4() {
            *total.get_or_insert(0) += capacity.count_usable_ips(&cidr);
        }
    }
    total
}

impl RangeUsageReport {
    /// Returns the usage of `capacity`. Node pools with sensitive values are omitted, which removes the upper bound.
    pub(crate) fn from_capacity(model: &Model, capacity: &IpCapacity) -> Self {
        let sensitive_pools: FxHashSet<_> = capacity
            .demands
            .iter()
            .filter(|demand| is_sensitive_demand(model, demand))
            .map(|demand| std::ptr::from_ref(&model[demand.pool]))
            .collect();
        let compute_usage = |scenario| {
            model.compute_ip_usage(capacity, scenario, |pool| !sensitive_pools.contains(&std::ptr::from_ref(pool)))
        };
        let mut used_ips = UsedIpBounds::from_ip_usage(&compute_usage(MAX_SCALE_SCENARIO));
        if !sensitive_pools.is_empty() {
            used_ips.max = None;
        }
        Self {
            usable_ip_count: count_usable_ips(model, capacity),
            used_ips,
            initial_ip_count: compute_usage(ScalingScenario::Initial).min_ip_count,
            ip_count_without_module_defaults: compute_usage(ScalingScenario::Upgrade).min_ip_count,
            worst_case_ip_count: compute_usage(ScalingScenario::WorstCase).min_ip_count,
        }
    }

    /// Returns the minimum usage as a fraction of the usable IP addresses, or `None` if either is unknown.
    pub(crate) fn get_used_fraction(&self) -> Option<f64> {
        if self.used_ips.is_unknown() {
            return None;
        }
        Some(self.used_ips.min as f64 / self.usable_ip_count?.max(1) as f64)
    }
}

impl PoolUsageReport {
    /// The usage of a node pool about which nothing is known, or nothing may be shown.
    pub(crate) const UNKNOWN: Self =
        Self { node_count: None, ips_per_node: None, used_ips: UsedIpBounds { min: 0, max: None } };

    /// Returns the IP addresses that `demand` allocates from `capacity`.
    pub(crate) fn from_demand(model: &Model, capacity: &IpCapacity, demand: &IpDemand) -> Self {
        if is_sensitive_demand(model, demand) {
            return Self::UNKNOWN;
        }
        let scenario = if model[demand.pool].is_temporary { ScalingScenario::Initial } else { MAX_SCALE_SCENARIO };
        let usage = model.sum_ip_demands(capacity, &[demand], scenario);
        let exact_usage = if usage.undecided_reason.is_none() { usage.pool_usages.first() } else { None };
        Self {
            node_count: exact_usage.map(|pool_usage| pool_usage.node_count),
            ips_per_node: exact_usage.map(|pool_usage| pool_usage.ips_per_node),
            used_ips: UsedIpBounds::from_ip_usage(&usage),
        }
    }
}
