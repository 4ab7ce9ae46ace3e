//! Collects the node pools that allocate IP addresses from each set of ranges, across all clusters.

use std::collections::BTreeMap;

use crate::model::{IpCapacity, IpDemand, Model, PoolId, RangeId, SubnetId, Symbolic};

/// Google Cloud reserves the first two and the last two IP addresses of a primary range.
const RESERVED_IPS_PER_SUBNET: u32 = 4;

/// Groups the IP address demands of node pools by the set of ranges that they allocate from.
#[derive(Default)]
pub(super) struct IpUsageBuilder {
    capacities: BTreeMap<Vec<RangeId>, IpCapacity>,
}

impl IpUsageBuilder {
    /// Records that each node of `pool` allocates `ips_per_node` pod IP addresses from any of `ranges`.
    pub(crate) fn add_pod_ip_demand(&mut self, ranges: Vec<RangeId>, pool: PoolId, ips_per_node: Symbolic<i64>) {
        self.add_ip_demand(ranges, 0, pool, ips_per_node);
    }

    /// Records that each node of `pool` allocates one IP address from the primary range of any of `subnets` in `model`.
    ///
    /// `endpoint_count` more IP addresses of each range are used by control plane endpoints.
    pub(crate) fn add_node_ip_demand(
        &mut self,
        model: &Model,
        subnets: &[SubnetId],
        pool: PoolId,
        endpoint_count: u32,
    ) {
        let ranges = subnets.iter().flat_map(|&subnet| &model[subnet].ranges).copied().collect();
        self.add_ip_demand(ranges, RESERVED_IPS_PER_SUBNET + endpoint_count, pool, Symbolic::known_without_origin(1));
    }

    fn add_ip_demand(
        &mut self,
        mut ranges: Vec<RangeId>,
        reserved_ip_count: u32,
        pool: PoolId,
        ips_per_node: Symbolic<i64>,
    ) {
        ranges.sort_unstable();
        ranges.dedup();
        let capacity = self.capacities.entry(ranges).or_insert_with_key(|ranges| IpCapacity {
            ranges: ranges.clone(),
            reserved_ip_count,
            demands: Vec::new(),
            must_fit_max_node_counts: Symbolic::known_without_origin(false),
        });
        capacity.reserved_ip_count = capacity.reserved_ip_count.max(reserved_ip_count);
        capacity.demands.push(IpDemand { pool, ips_per_node, max_ips_per_node: None });
    }

    /// Moves the collected capacities and demands into `model`.
    pub(crate) fn add_to_model(self, model: &mut Model) {
        model.ip_capacities.extend(self.capacities.into_values());
    }
}
