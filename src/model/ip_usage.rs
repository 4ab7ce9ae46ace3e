//! Computes how many IP addresses node pools use from an [`IpCapacity`].

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use super::{ClusterId, IpCapacity, IpDemand, Model, Pool, PoolId, Symbolic, Undecided};
use crate::value::Origin;

/// An assumption about the node counts of the node pools. Each scenario uses at least as many IP addresses as the
/// previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScalingScenario {
    /// At the node count that each pool is created with.
    Initial,
    /// At each maximum node count that the user set explicitly.
    Maximum,
    /// `Maximum`, plus the surge nodes of an upgrade.
    Upgrade,
    /// `Upgrade`, also counting the maximum node counts that are defaults of public modules.
    ModuleDefaults,
    /// `ModuleDefaults`, with each node using as many IP addresses as it can.
    WorstCase,
}

impl ScalingScenario {
    /// Every scenario, in ascending order.
    pub const ALL: [Self; 5] = [Self::Initial, Self::Maximum, Self::Upgrade, Self::ModuleDefaults, Self::WorstCase];
}

/// The number of IP addresses that some node pools use in one scenario.
pub struct IpUsage<'m> {
    pub scenario: ScalingScenario,
    /// The lower bound, whatever the unknown values are.
    pub min_ip_count: i64,
    /// The upper bound, or `None` if an unknown value leaves it unbounded.
    pub max_ip_count: Option<i64>,
    /// The unknown value that makes the two bounds differ.
    pub undecided_reason: Option<Undecided>,
    /// The terms that add up to `min_ip_count`, the largest first.
    pub pool_usages: Vec<PoolIpUsage<'m>>,
}

/// The minimum number of IP addresses that one node pool uses: `node_count` times `ips_per_node`.
pub struct PoolIpUsage<'m> {
    pub pool: &'m Pool,
    pub node_count: i64,
    /// Whether `node_count` includes surge nodes.
    pub has_surge: bool,
    pub ips_per_node: i64,
    pub node_count_origin: &'m Origin,
    pub ips_per_node_origin: &'m Origin,
}

impl IpCapacity {
    /// Returns the number of IP addresses in the IPv4 block `cidr` that the cloud does not reserve.
    pub fn count_usable_ips(&self, cidr: &IpNet) -> i64 {
        ((1_i64 << 32_u8.saturating_sub(cidr.prefix_len())) - i64::from(self.reserved_ip_count)).max(0)
    }
}

impl IpDemand {
    /// Returns the node count, the surge node count and the IP addresses per node of `pool` in `scenario`.
    fn get_usage_factors<'m>(
        &'m self,
        pool: &'m Pool,
        scenario: ScalingScenario,
    ) -> (&'m Symbolic<i64>, Option<&'m Symbolic<i64>>, &'m Symbolic<i64>) {
        let scaling = &pool.scaling;
        // Whether a remote module or the cloud supplies the maximum, and the user's code does not set it.
        let is_module_default = scaling.max_node_count.origin.is_external_default();
        let ips_per_node = match &self.max_ips_per_node {
            Some(max_ips_per_node) if scenario == ScalingScenario::WorstCase => max_ips_per_node,
            _ => &self.ips_per_node,
        };
        match scenario {
            ScalingScenario::Initial => (&scaling.initial_node_count, None, ips_per_node),
            ScalingScenario::Maximum | ScalingScenario::Upgrade
                if is_module_default && scaling.is_autoscaling.as_known() != Some(&false) =>
            {
                (&scaling.initial_node_count, None, ips_per_node)
            }
            ScalingScenario::Maximum => (&scaling.max_node_count, None, ips_per_node),
            _ => (&scaling.max_node_count, Some(&scaling.surge_node_count), ips_per_node),
        }
    }
}

impl Model {
    /// Returns the IP address usage of `capacity` in `scenario`, counting only the pools that pass `is_included`.
    ///
    /// A temporary pool (GKE's default pool with `remove_default_node_pool`) is deleted before the other pools are
    /// created, so the result is the larger of the temporary pool's usage and the other pools' total usage.
    pub fn compute_ip_usage<'m>(
        &'m self,
        capacity: &'m IpCapacity,
        scenario: ScalingScenario,
        is_included: impl Fn(&Pool) -> bool,
    ) -> IpUsage<'m> {
        let demands = capacity.demands.iter().filter(|demand| is_included(&self[demand.pool]));
        let (temporary_demands, permanent_demands): (Vec<_>, Vec<_>) =
            demands.partition(|demand| self[demand.pool].is_temporary);
        let mut usage = self.sum_ip_demands(capacity, &permanent_demands, scenario);
        for demand in temporary_demands {
            let temporary_usage = self.sum_ip_demands(capacity, &[demand], ScalingScenario::Initial);
            usage.max_ip_count =
                usage.max_ip_count.zip(temporary_usage.max_ip_count).map(|(left, right)| left.max(right));
            usage.undecided_reason = usage.undecided_reason.or(temporary_usage.undecided_reason);
            if temporary_usage.min_ip_count > usage.min_ip_count {
                usage.min_ip_count = temporary_usage.min_ip_count;
                usage.pool_usages = temporary_usage.pool_usages;
            }
        }
        usage
    }

    /// For each cluster that upgrades its pools sequentially, finds the pool whose surge nodes use the most IP
    /// addresses.
    ///
    /// Each map value has two `(ip_count, pool)` pairs: the first assumes that every unknown value is at its minimum,
    /// and the second that it is at its maximum.
    fn find_largest_surges(
        &self,
        demands: &[&IpDemand],
        scenario: ScalingScenario,
    ) -> FxHashMap<ClusterId, [(i64, PoolId); 2]> {
        let mut largest_surges = FxHashMap::default();
        for demand in demands.iter().filter(|demand| self[demand.pool].cloud.upgrades_pools_sequentially) {
            let pool = &self[demand.pool];
            let (_, Some(surge), ips_per_node) = demand.get_usage_factors(pool, scenario) else { continue };
            let ((min_surge, max_surge), (min_ips, max_ips)) = (surge.compute_bounds(), ips_per_node.compute_bounds());
            let min_count = min_surge.saturating_mul(min_ips.max(1));
            let max_count = max_surge.and_then(|surge| Ok(surge.saturating_mul(max_ips?))).unwrap_or(i64::MAX);
            let candidates = [(min_count, demand.pool), (max_count, demand.pool)];
            for (largest, candidate) in
                largest_surges.entry(pool.cluster).or_insert(candidates).iter_mut().zip(candidates)
            {
                if candidate.0 > largest.0 {
                    *largest = candidate;
                }
            }
        }
        largest_surges
    }

    /// Returns the sum of `demands`, which are among those of `capacity`, in `scenario`.
    pub fn sum_ip_demands<'m>(
        &'m self,
        capacity: &IpCapacity,
        demands: &[&'m IpDemand],
        scenario: ScalingScenario,
    ) -> IpUsage<'m> {
        let mut usage = IpUsage {
            scenario,
            min_ip_count: 0,
            max_ip_count: Some(0),
            undecided_reason: None,
            pool_usages: Vec::new(),
        };
        let subnet_exists = capacity.ranges.first().map(|&range| &self[range].resource.exists);
        let largest_surges = self.find_largest_surges(demands, scenario);
        for demand in demands {
            let pool = &self[demand.pool];
            let (node_count, surge, ips_per_node) = demand.get_usage_factors(pool, scenario);
            let (min_nodes, max_nodes) = node_count.compute_bounds();
            let (min_ips, max_ips) = ips_per_node.compute_bounds();
            let (mut min_surge, mut max_surge) = surge.map_or((0, Ok(0)), Symbolic::compute_bounds);
            if let Some(&[(_, largest_at_min), (_, largest_at_max)]) = largest_surges.get(&pool.cluster) {
                if largest_at_min != demand.pool {
                    min_surge = 0;
                }
                if largest_at_max != demand.pool {
                    max_surge = Ok(0);
                }
            }
            // A pool that may not exist is left out of `min_ip_count`. The exception is a pool with the same existence
            // condition as its subnet: whenever the subnet exists, the pool exists too.
            let exists = &pool.resource.exists;
            let is_present = exists.as_known().is_some()
                || subnet_exists.is_some_and(|subnet_exists| subnet_exists.is_provably_equal(exists));
            let has_only_node_ip = scenario == ScalingScenario::Initial && pool.allocates_ips_lazily;
            let pool_usage = PoolIpUsage {
                pool,
                has_surge: min_surge > 0,
                node_count: min_nodes.saturating_add(min_surge),
                // A node uses at least one IP address, even if `ips_per_node` is unknown.
                ips_per_node: if has_only_node_ip { 1 } else { min_ips.max(1) },
                node_count_origin: &node_count.origin,
                ips_per_node_origin: &ips_per_node.origin,
            };
            if is_present && pool_usage.node_count > 0 {
                usage.min_ip_count =
                    usage.min_ip_count.saturating_add(pool_usage.node_count.saturating_mul(pool_usage.ips_per_node));
                usage.pool_usages.push(pool_usage);
            }
            let max_ip_count =
                max_nodes.and_then(|count| Ok(count.saturating_add(max_surge?).saturating_mul(max_ips?))).ok();
            usage.max_ip_count = usage.max_ip_count.zip(max_ip_count).map(|(sum, count)| sum.saturating_add(count));
            if usage.undecided_reason.is_none() {
                let mut factors = [Some(node_count), surge, Some(ips_per_node)].into_iter().flatten();
                usage.undecided_reason = factors.find_map(|factor| factor.require_known().err());
            }
            if usage.undecided_reason.is_none() && !is_present {
                usage.undecided_reason = exists.require_known().err();
            }
        }
        usage
            .pool_usages
            .sort_by_key(|pool_usage| std::cmp::Reverse(pool_usage.node_count.saturating_mul(pool_usage.ips_per_node)));
        usage
    }
}
