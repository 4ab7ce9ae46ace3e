//! Computes how many pods a node can run, and how many IP addresses the node groups need from their subnets.
//!
//! The VPC CNI attaches elastic network interfaces (ENIs) to a node, and gives each pod one IP address of an ENI.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::EksClusters;
use super::vpc_ranges::collect_subnet_ranges;
use crate::model::eks::get_declared_subnet;
use crate::model::{IpCapacity, IpDemand, Model, Os, Pool, PoolId, SubnetId, Symbolic, VmSize};

/// AWS reserves the first four IP addresses of a subnet, and the last.
const RESERVED_IPS_PER_SUBNET: u32 = 5;
/// The values that [`infer_eni_limits`] tries for the number of IP addresses per ENI, in ascending order.
const IPS_PER_ENI_CANDIDATES: [i64; 11] = [2, 4, 6, 10, 12, 15, 20, 30, 40, 50, 64];
/// The VPC CNI attaches one warm ENI in addition to the primary one as soon as a pod runs.
const DEFAULT_ENI_COUNT: i64 = 2;
/// A Windows node uses only its primary ENI.
const WINDOWS_ENI_COUNT: i64 = 1;

/// The network limits of an instance type.
#[derive(Debug, PartialEq)]
struct EniLimits {
    eni_count: i64,
    ips_per_eni: i64,
}

/// Solves `max_pods = eni_count * (ips_per_eni - 1) + 2` for `spec`, because the catalog has only `max_pods`.
fn infer_eni_limits(spec: &VmSize) -> Option<EniLimits> {
    let secondary_ip_count = i64::from(spec.max_pods?) - 2;
    IPS_PER_ENI_CANDIDATES
        .into_iter()
        .filter(|ips_per_eni| secondary_ip_count % (ips_per_eni - 1) == 0)
        .map(|ips_per_eni| EniLimits { eni_count: secondary_ip_count / (ips_per_eni - 1), ips_per_eni })
        .find(|limits| limits.eni_count <= limits.ips_per_eni)
}

fn is_windows(os: &Symbolic<Os>) -> bool {
    os.as_known() == Some(&Os::Windows)
}

/// Returns how many pods the ENIs of a node have IP addresses for, given its instance type `spec` and its `os`.
pub(super) fn compute_pod_capacity(spec: &VmSize, os: &Symbolic<Os>) -> Option<i64> {
    if is_windows(os) {
        infer_eni_limits(spec).map(|limits| WINDOWS_ENI_COUNT * (limits.ips_per_eni - 1))
    } else {
        spec.max_pods.map(i64::from)
    }
}

/// Returns the number of IP addresses of a node with at most `max_eni_count` ENIs, as the minimum over the instance
/// types of `pool`.
fn compute_ips_per_node(pool: &Pool, max_eni_count: i64) -> Symbolic<i64> {
    let max_eni_count = if is_windows(&pool.os) { WINDOWS_ENI_COUNT } else { max_eni_count };
    let count_ips = |spec: &VmSize| {
        infer_eni_limits(spec).map_or(1, |limits| limits.eni_count.min(max_eni_count) * limits.ips_per_eni)
    };
    let ip_counts = pool.vm_sizes.iter().map(|size| size.spec.map(count_ips));
    ip_counts
        .reduce(|min_count, ip_count| min_count.zip_with(&ip_count, |left, right| *left.min(right)))
        .unwrap_or_else(|| Symbolic::known_without_origin(1))
}

fn build_ip_demand(model: &Model, pool_id: PoolId, clusters: &EksClusters) -> IpDemand {
    let pool = &model[pool_id];
    let ips_per_node = compute_ips_per_node(pool, DEFAULT_ENI_COUNT);
    IpDemand {
        pool: pool_id,
        // If the cluster may not use the VPC CNI with its default settings, `ips_per_node` becomes unknown.
        ips_per_node: clusters.make_unknown_unless_default_cni(pool.cluster, ips_per_node),
        max_ips_per_node: clusters
            .has_default_ip_allocation(pool.cluster)
            .then(|| compute_ips_per_node(pool, i64::MAX)),
    }
}

/// Adds one [`IpCapacity`] for each distinct set of declared subnets among the node groups `pool_ids`.
///
/// A node group spreads its nodes over its subnets, so each set must have enough IP addresses for every node group that
/// uses only subnets of that set. For example, the set `{a, b}` includes the demand of a node group in `{a}`.
pub(super) fn add_ip_capacities(model: &mut Model, pool_ids: &[PoolId], clusters: &EksClusters) {
    let mut pools_by_subnets: BTreeMap<BTreeSet<SubnetId>, Vec<PoolId>> = BTreeMap::new();
    for &pool_id in pool_ids {
        if let Some(subnet_set) = model[pool_id].subnets.iter().map(get_declared_subnet).collect() {
            pools_by_subnets.entry(subnet_set).or_default().push(pool_id);
        }
    }
    let mut subnet_sets: Vec<_> = pools_by_subnets.keys().filter(|subnet_set| !subnet_set.is_empty()).collect();
    subnet_sets.sort_by_key(|subnet_set| subnet_set.len());
    for &subnet_set in &subnet_sets {
        let subsets = subnet_sets.iter().filter(|candidate| candidate.is_subset(subnet_set));
        let contained_pool_ids = subsets.flat_map(|&subset| &pools_by_subnets[subset]);
        let capacity = IpCapacity {
            ranges: collect_subnet_ranges(model, subnet_set),
            reserved_ip_count: RESERVED_IPS_PER_SUBNET,
            demands: contained_pool_ids.map(|&pool_id| build_ip_demand(model, pool_id, clusters)).collect(),
            must_fit_max_node_counts: Symbolic::known_without_origin(false),
        };
        model.ip_capacities.push(capacity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Catalog;

    #[test]
    fn infers_eni_limits_from_max_pods() {
        let cases = [("t3.micro", 2, 2), ("t3.medium", 3, 6), ("m5.large", 3, 10), ("m5.24xlarge", 15, 50)];
        for (instance_type, eni_count, ips_per_eni) in cases {
            let actual = Catalog::Aws.find_vm_size(instance_type).and_then(|spec| infer_eni_limits(&spec));
            assert_eq!(actual, Some(EniLimits { eni_count, ips_per_eni }), "{instance_type}");
        }
    }
}
