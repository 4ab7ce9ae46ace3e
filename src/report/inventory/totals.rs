//! Sums the nodes, vCPUs and memory of node pools at their maximum node count.
//!
//! An unknown or sensitive term is omitted, which makes its sum a lower bound.

use std::fmt;

use crate::model::{Pool, VmSize};
use crate::report::formatting::format_decimal;

/// A sum that may lack some of its terms.
#[derive(Clone, Copy)]
struct PartialSum {
    lower_bound: f64,
    is_exact: bool,
}

/// The capacity of a set of node pools at their maximum node count.
#[derive(Clone, Copy)]
pub(super) struct CapacityTotals {
    nodes: PartialSum,
    vcpus: PartialSum,
    memory_gib: PartialSum,
}

/// Returns the maximum node count of `pool` across all its zones, without surge, unless it is unknown or sensitive.
pub(super) fn get_max_node_count(pool: &Pool) -> Option<i64> {
    if pool.scaling.is_sensitive() {
        return None;
    }
    pool.scaling.max_node_count.require_constant().ok().copied()
}

/// Returns the minimum and maximum of `get_spec` over the VM sizes of `pool`.
///
/// Returns `None` if `pool` has no VM size, or one that is unknown or sensitive.
pub(super) fn compute_spec_bounds(pool: &Pool, get_spec: fn(&VmSize) -> f64) -> Option<[f64; 2]> {
    if pool.vm_sizes.iter().any(|size| size.name.is_sensitive()) {
        return None;
    }
    let mut bounds = None;
    for branch in pool.vm_sizes.iter().flat_map(|size| size.spec.collect_branches()) {
        let value = get_spec(branch.as_known()?);
        let [min, max] = bounds.unwrap_or([value; 2]);
        bounds = Some([value.min(min), value.max(max)]);
    }
    bounds
}

impl PartialSum {
    /// Returns `node_count` times the `[min, max]` value for one node. An argument is `None` if it is unknown.
    fn from_product(node_count: Option<i64>, per_node_bounds: Option<[f64; 2]>) -> Self {
        match (node_count, per_node_bounds) {
            (Some(node_count), Some([min, max])) => Self { lower_bound: node_count as f64 * min, is_exact: min == max },
            _ => Self { lower_bound: 0.0, is_exact: node_count == Some(0) },
        }
    }

    fn add_sum(self, addend: Self) -> Self {
        Self { lower_bound: self.lower_bound + addend.lower_bound, is_exact: self.is_exact && addend.is_exact }
    }

    /// Returns `true` if some terms are missing, and the known terms add up to more than zero.
    fn is_partly_known(self) -> bool {
        !self.is_exact && self.lower_bound > 0.0
    }

    fn is_unknown(self) -> bool {
        !self.is_exact && !self.is_partly_known()
    }

    /// Returns the lower bound followed by its unit.
    fn format_quantity(self, [singular, plural]: [&str; 2]) -> String {
        format!("{} {}", format_decimal(self.lower_bound), if self.lower_bound == 1.0 { singular } else { plural })
    }

    /// Returns the sum as `3 nodes`, `at least 3 nodes` or `unknown nodes`.
    fn format_qualified(self, unit @ [_, plural]: [&str; 2]) -> String {
        if self.is_exact {
            self.format_quantity(unit)
        } else if self.is_partly_known() {
            format!("at least {}", self.format_quantity(unit))
        } else {
            format!("unknown {plural}")
        }
    }
}

impl CapacityTotals {
    /// Returns the totals of `pools`. `is_complete` is `false` if their cluster may have other node pools.
    pub(crate) fn from_pools(pools: &[&Pool], is_complete: bool) -> Self {
        let zero = PartialSum { lower_bound: 0.0, is_exact: is_complete };
        let initial_totals = Self { nodes: zero, vcpus: zero, memory_gib: zero };
        pools.iter().copied().map(Self::from_pool).fold(initial_totals, Self::add_totals)
    }

    fn from_pool(pool: &Pool) -> Self {
        let node_count = match get_max_node_count(pool) {
            Some(count) if count >= 0 && pool.resource.exists.require_constant().is_ok() => Some(count),
            _ => None,
        };
        Self {
            nodes: PartialSum::from_product(node_count, Some([1.0; 2])),
            vcpus: PartialSum::from_product(node_count, compute_spec_bounds(pool, |size| size.vcpu_count.into())),
            memory_gib: PartialSum::from_product(node_count, compute_spec_bounds(pool, |size| size.memory_gib)),
        }
    }

    /// Returns `true` if no sum lacks a term.
    pub(crate) fn is_exact(&self) -> bool {
        self.nodes.is_exact && self.vcpus.is_exact && self.memory_gib.is_exact
    }

    /// Returns the sum of these totals and `addend`.
    pub(crate) fn add_totals(self, addend: Self) -> Self {
        Self {
            nodes: self.nodes.add_sum(addend.nodes),
            vcpus: self.vcpus.add_sum(addend.vcpus),
            memory_gib: self.memory_gib.add_sum(addend.memory_gib),
        }
    }
}

impl fmt::Display for CapacityTotals {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sums = [(self.nodes, ["node", "nodes"]), (self.vcpus, ["vCPU", "vCPUs"]), (self.memory_gib, ["GiB"; 2])];
        if sums.iter().all(|(sum, _)| sum.is_unknown()) {
            formatter.write_str("unknown")
        } else if sums.iter().all(|(sum, _)| sum.is_partly_known()) {
            let [nodes, vcpus, memory] = sums.map(|(sum, unit)| sum.format_quantity(unit));
            write!(formatter, "at least {nodes}, {vcpus} and {memory}")
        } else {
            formatter.write_str(&sums.map(|(sum, unit)| sum.format_qualified(unit)).join(", "))
        }
    }
}
