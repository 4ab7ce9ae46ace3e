//! Builds the message, the labels and the help text of an `ip-capacity` finding.

use ipnet::IpNet;

use crate::model::{CidrRange, IpCapacity, IpUsage, PoolIpUsage, ScalingScenario};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

/// The maximum number of CIDR blocks that the message lists.
const MAX_NAMED_CIDR_COUNT: usize = 4;
/// The maximum number of node pools that the message and the labels name.
const MAX_NAMED_POOL_COUNT: usize = 4;
/// The maximum number of node pools whose settings become related locations.
const MAX_RELATED_POOL_COUNT: usize = 32;

/// A scaling scenario in which node pools need more IP addresses than `capacity` has.
pub(super) struct IpShortage<'a> {
    pub capacity: &'a IpCapacity,
    /// The IPv4 ranges of `capacity` that are present, each with its CIDR block. Never empty.
    pub ranges: &'a [(IpNet, &'a CidrRange)],
    /// The total of all `ranges`.
    pub usable_ip_count: i64,
    /// The usage that exceeds `usable_ip_count`.
    pub usage: &'a IpUsage<'a>,
    /// The number of IP addresses that suffices both for `usage` and for an upgrade at the maximum node count.
    pub required_ip_count: i64,
}

impl IpShortage<'_> {
    /// Returns the finding, which points to the CIDR blocks that `ranges` have under `path_condition`.
    pub(crate) fn build_finding(&self, path_condition: &mut PathCondition) -> FindingBuilder {
        let message = format!(
            "{}, but {} are needed {}: {}",
            self.format_capacity(),
            self.usage.min_ip_count,
            self.describe_scenario(),
            self.format_pool_usages()
        );
        let mut finding = FindingBuilder::new(message);
        for (cidr, range) in self.ranges {
            finding = finding
                .add_primary_label(&path_condition.select_branch(&range.cidr).origin, self.format_cidr_label(cidr));
        }
        for (index, pool_usage) in self.usage.pool_usages.iter().enumerate().take(MAX_RELATED_POOL_COUNT) {
            finding = add_pool_labels(finding, pool_usage, index);
        }
        let (first_cidr, _) = self.ranges[0];
        finding
            .add_related_location(&self.capacity.must_fit_max_node_counts.origin)
            .with_fingerprint_key(first_cidr.to_string())
            .with_violation_size_for_baseline(self.required_ip_count)
            .with_help(self.format_help())
    }

    /// Returns the clause that names the CIDR blocks and counts their usable IP addresses.
    fn format_capacity(&self) -> String {
        let usable_ips = format_count(self.usable_ip_count, "usable IP address", "usable IP addresses");
        if let [(cidr, range)] = self.ranges {
            return format!("{} has {usable_ips}", range.format_display_name(cidr));
        }
        let mut cidr_names: Vec<_> =
            self.ranges.iter().take(MAX_NAMED_CIDR_COUNT).map(|(cidr, range)| range.format_cidr(cidr)).collect();
        if self.ranges.len() > MAX_NAMED_CIDR_COUNT {
            cidr_names.push("…".into());
        }
        format!("{} CIDR blocks ({}) have {usable_ips} in total", self.ranges.len(), cidr_names.join(", "))
    }

    fn format_cidr_label(&self, cidr: &IpNet) -> String {
        let usable_ips = format_count(self.capacity.count_usable_ips(cidr), "usable IP address", "usable IP addresses");
        match self.capacity.reserved_ip_count {
            0 => usable_ips,
            reserved_ip_count => format!("{usable_ips}, excluding {reserved_ip_count} reserved"),
        }
    }

    /// Returns the phrase that says when the IP addresses are needed.
    fn describe_scenario(&self) -> &'static str {
        let has_surge = self.usage.pool_usages.iter().any(|pool_usage| pool_usage.has_surge);
        match self.usage.scenario {
            ScalingScenario::Initial => "at the initial node count",
            ScalingScenario::Upgrade if has_surge => "during an upgrade at the maximum node count",
            ScalingScenario::Maximum | ScalingScenario::Upgrade => "at the maximum node count",
            ScalingScenario::ModuleDefaults => "at the maximum node count that a module sets by default",
            ScalingScenario::WorstCase => "at the maximum node count if every node runs its maximum number of pods",
        }
    }

    /// Returns the terms that add up to the number of IP addresses needed, the largest first.
    fn format_pool_usages(&self) -> String {
        let pool_usages = &self.usage.pool_usages;
        let (named_usages, remaining_usages) = pool_usages.split_at(pool_usages.len().min(MAX_NAMED_POOL_COUNT));
        let mut terms: Vec<_> = named_usages
            .iter()
            .map(|pool_usage| {
                let nodes = format_count(pool_usage.node_count, "node", "nodes");
                let ips = format_count(pool_usage.ips_per_node, "IP address", "IP addresses");
                format!("{nodes} × {ips} for {}", pool_usage.pool.resource.display_name)
            })
            .collect();
        if !remaining_usages.is_empty() {
            let ip_count = remaining_usages
                .iter()
                .map(|pool_usage| pool_usage.node_count.saturating_mul(pool_usage.ips_per_node))
                .fold(0, i64::saturating_add);
            let ips = format_count(ip_count, "IP address", "IP addresses");
            terms.push(format!("{ips} for {}", format_count(remaining_usages.len() as i64, "other", "others")));
        }
        terms.join(", plus ")
    }

    fn format_help(&self) -> String {
        let range_names = match self.ranges {
            [(_, range)] => range.format_argument_name(),
            _ => "each CIDR block".into(),
        };
        let largest_usage = self.usage.pool_usages.first();
        let node_count_name = match largest_usage.and_then(get_node_count_argument) {
            Some(argument) => format!("`{argument}`"),
            None => "the node count".into(),
        };
        let has_pod_ips = largest_usage.is_some_and(|pool_usage| pool_usage.ips_per_node > 1);
        format!(
            "enlarge {range_names} to a /{}, which fits the maximum node count, or reduce {node_count_name}{}",
            self.compute_required_prefix_length(),
            if has_pod_ips { " or the number of IP addresses per node" } else { "" }
        )
    }

    /// Returns the longest prefix length at which `ranges` together have `required_ip_count` usable IP addresses.
    fn compute_required_prefix_length(&self) -> u32 {
        let usable_ips_per_range = self.required_ip_count.unsigned_abs().div_ceil(self.ranges.len() as u64);
        let ips_per_range = usable_ips_per_range + u64::from(self.capacity.reserved_ip_count);
        ips_per_range.checked_next_power_of_two().map_or(0, |block_size| 32_u32.saturating_sub(block_size.ilog2()))
    }
}

/// Returns the name of the argument that sets the node count of `pool_usage`, if exactly one argument does.
fn get_node_count_argument(pool_usage: &PoolIpUsage) -> Option<&'static str> {
    let scaling = &pool_usage.pool.scaling;
    if !*scaling.is_autoscaling.as_known()? {
        return scaling.desired_count_argument;
    }
    let is_max_node_count = std::ptr::eq(pool_usage.node_count_origin, &raw const scaling.max_node_count.origin);
    if is_max_node_count { scaling.max_count_argument } else { None }
}

/// Adds the settings that determine `pool_usage` to `finding`. `index` is its position in descending order of usage.
fn add_pool_labels(mut finding: FindingBuilder, pool_usage: &PoolIpUsage, index: usize) -> FindingBuilder {
    let pool = pool_usage.pool;
    finding = if index < MAX_NAMED_POOL_COUNT {
        let nodes = format_count(pool_usage.node_count, "node", "nodes");
        let surge_note = if pool_usage.has_surge { ", including upgrade surge" } else { "" };
        let label = format!("{nodes} in {}{surge_note}", pool.resource.display_name);
        finding.add_primary_label(pool_usage.node_count_origin, label)
    } else {
        finding.add_related_location(pool_usage.node_count_origin)
    };
    for origin in pool.subnets.iter().map(|subnet| &subnet.origin).chain(&pool.scaling.zone_count_origins) {
        finding = finding.add_related_location(origin);
    }
    finding = if index == 0 && pool_usage.ips_per_node > 1 {
        let label = format!("each node allocates {} IP addresses", pool_usage.ips_per_node);
        finding.add_secondary_label(pool_usage.ips_per_node_origin, label)
    } else {
        finding.add_related_location(pool_usage.ips_per_node_origin)
    };
    if pool_usage.has_surge {
        finding = finding.add_related_location(&pool.scaling.surge_node_count.origin);
    }
    finding.add_related_resource(&pool.resource)
}

fn format_count(count: i64, singular: &str, plural: &str) -> String {
    format!("{count} {}", if count == 1 { singular } else { plural })
}
