//! Reads EKS clusters, and resolves the cluster that a node group or an add-on references.

use super::arguments::find_referenced_resource;
use super::cloud::EKS;
use super::network::AwsNetworks;
use super::resource_types::{ADDON, CLUSTER, FARGATE_PROFILE};
use super::{addons, cluster_ranges, cni, names};
use crate::model::eks::EksCluster;
use crate::model::{Cluster, ClusterId, ConstrainedName, Symbolic, VersionSetting};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::{ResourceIndex, to_lookup_key};
use crate::value::{Type, UnknownKind, UnknownReason, Value};

/// An index of the EKS clusters that the root module declares or references.
#[derive(Default)]
pub(super) struct EksClusters {
    index: ResourceIndex<ClusterId>,
    declared_ids: Vec<ClusterId>,
    /// The IPv4 clusters for which the root module neither configures the VPC CNI nor installs another CNI plugin.
    default_ip_allocation_ids: Vec<ClusterId>,
}

impl EksClusters {
    /// Adds each `aws_eks_cluster` to the model of `builder`, with its subnets resolved in `networks`.
    pub(crate) fn read_clusters(builder: &mut ModelBuilder, networks: &AwsNetworks) -> Self {
        let mut clusters = Self::default();
        for block in builder.iter_resources(CLUSTER) {
            clusters.add_declared_cluster(builder, &block, networks);
        }
        if clusters.declared_ids.is_empty() {
            return clusters;
        }
        if cni::may_customize_ip_allocation(builder) {
            clusters.default_ip_allocation_ids.clear();
        }
        for profile in builder.iter_resources(FARGATE_PROFILE) {
            for cluster_id in clusters.find_candidate_clusters(&profile) {
                mark_pools_unmodeled(&mut builder.model[cluster_id], "the cluster has an `aws_eks_fargate_profile`");
            }
        }
        for addon in builder.iter_resources(ADDON) {
            clusters.apply_addon(builder, &addon);
        }
        clusters
    }

    fn add_declared_cluster(&mut self, builder: &mut ModelBuilder, block: &BlockReader, networks: &AwsNetworks) {
        let name = block.get_non_empty_string("name");
        let resource = block.build_resource_info("cluster", &name);
        let is_auto_mode = block.get_block("compute_config").get_bool("enabled").unwrap_or(false);
        let mut cluster = Cluster {
            resource: resource.clone(),
            cloud: &EKS,
            is_declared: true,
            version: VersionSetting::new(block.get_non_empty_string("version"), &EKS),
            unmodeled_pools_reason: None,
        };
        if is_auto_mode.as_known() != Some(&false) {
            mark_pools_unmodeled(&mut cluster, "EKS Auto Mode (`compute_config`) may provision nodes for the cluster");
        }
        let model = &mut builder.model;
        let cluster_id = model.add_cluster(cluster);
        self.index.insert_resource(block, cluster_id);
        self.index.insert_name(vec![to_lookup_key(&block.get_value("name"))], cluster_id);
        self.declared_ids.push(cluster_id);

        model.cluster_names.push((cluster_id, ConstrainedName { text: name, format: &names::CLUSTER_NAME }));
        for role_name in names::read_derived_role_names(&block.get_value("role_arn"), block) {
            model.cluster_names.push((cluster_id, role_name));
        }

        let settings = read_cluster_settings(cluster_id, block, networks);
        if settings.is_ipv6.as_known() == Some(&false) {
            self.default_ip_allocation_ids.push(cluster_id);
        }
        cluster_ranges::add_cluster_ranges(model, &settings, block);
        model.eks.clusters.push(settings);
        builder.record_pending_evaluation_errors(Some(&resource));
    }

    /// Records how `addon` may change the IP address allocation or the CoreDNS scheduling of its cluster.
    fn apply_addon(&mut self, builder: &mut ModelBuilder, addon: &BlockReader) {
        let cluster_ids = self.find_candidate_clusters(addon);
        if addons::may_change_ip_allocation(addon) {
            self.default_ip_allocation_ids.retain(|cluster_id| !cluster_ids.contains(cluster_id));
        }
        if addons::may_change_coredns_scheduling(addon) {
            for cluster_id in cluster_ids {
                mark_pools_unmodeled(
                    &mut builder.model[cluster_id],
                    "the `configuration_values` of the CoreDNS add-on may set `tolerations` or `computeType`",
                );
            }
        }
    }

    /// Returns the cluster that `reference` identifies, by its name or by an attribute such as
    /// `aws_eks_cluster.main.id`. `referrer` is the block that contains `reference`.
    pub(crate) fn find_cluster(&self, reference: &Value, referrer: &BlockReader) -> Option<ClusterId> {
        let name = resolve_cluster_name(reference, referrer);
        self.index
            .find_by_reference(reference, referrer)
            .or_else(|| self.index.find_by_reference(&name, referrer))
            .or_else(|| self.index.find_by_name(&[to_lookup_key(&name)]))
    }

    /// Returns the cluster of `reference` as [`Self::find_cluster`] does, or else adds it as an external cluster.
    pub(crate) fn find_or_add_cluster(
        &mut self,
        builder: &mut ModelBuilder,
        reference: &Value,
        referrer: &BlockReader,
    ) -> ClusterId {
        if let Some(cluster_id) = self.find_cluster(reference, referrer) {
            return cluster_id;
        }
        let name = resolve_cluster_name(reference, referrer);
        let cluster_id = builder.add_external_cluster(referrer, &name, &EKS);
        self.index.insert_name(vec![to_lookup_key(&name)], cluster_id);
        cluster_id
    }

    /// Returns the declared cluster if there is exactly one.
    pub(crate) fn get_single_cluster(&self) -> Option<ClusterId> {
        if let [cluster_id] = self.declared_ids[..] { Some(cluster_id) } else { None }
    }

    /// Returns the cluster in the `cluster_name` of `block`, or every declared cluster if that does not resolve.
    fn find_candidate_clusters(&self, block: &BlockReader) -> Vec<ClusterId> {
        match self.find_cluster(&block.get_value("cluster_name"), block) {
            Some(cluster_id) => vec![cluster_id],
            None => self.declared_ids.clone(),
        }
    }

    /// Returns `true` if the VPC CNI of `cluster_id` allocates pod IP addresses with its default settings.
    pub(crate) fn has_default_ip_allocation(&self, cluster_id: ClusterId) -> bool {
        self.default_ip_allocation_ids.contains(&cluster_id)
    }

    /// Returns `value` if the cluster `cluster_id` uses the VPC CNI with its default settings, and otherwise an
    /// unknown. `value` must have been computed for those default settings.
    pub(crate) fn make_unknown_unless_default_cni<T>(&self, cluster_id: ClusterId, value: Symbolic<T>) -> Symbolic<T> {
        if self.has_default_ip_allocation(cluster_id) {
            return value;
        }
        Symbolic::new_unmodeled("the cluster may not use the VPC CNI with its default settings", value.origin)
    }
}

/// Records that pods of `cluster` may run outside the node groups of the model, because of `reason`.
fn mark_pools_unmodeled(cluster: &mut Cluster, reason: &str) {
    cluster.unmodeled_pools_reason = Some(UnknownReason::new(UnknownKind::NotModeled, reason));
}

/// If `reference` is an attribute of an `aws_eks_cluster` data source, returns the `name` argument of that data source.
/// Otherwise returns `reference`.
fn resolve_cluster_name(reference: &Value, referrer: &BlockReader) -> Value {
    match find_referenced_resource(reference, &[CLUSTER], referrer) {
        Some(cluster) if cluster.resource.is_data => cluster.get_value("name"),
        _ => reference.clone(),
    }
}

fn read_cluster_settings(cluster: ClusterId, block: &BlockReader, networks: &AwsNetworks) -> EksCluster {
    let network_config = block.get_block("kubernetes_network_config");
    let vpc_config = block.get_block("vpc_config");
    let subnet_ids = vpc_config.get_value("subnet_ids");
    EksCluster {
        cluster,
        is_ipv6: network_config.get_non_empty_string("ip_family").eq_ignore_case("ipv6"),
        service_ipv4_cidr: network_config.get_non_empty_string("service_ipv4_cidr"),
        has_outpost_config: block.get_block("outpost_config").is_present(),
        subnet_ids: networks.read_subnet_ids(&vpc_config, "subnet_ids"),
        is_subnet_count_known: subnet_ids
            .as_sequence()
            .is_some_and(|list| list.unknown_remainder.is_none() && !list.items.iter().any(may_be_nested_list)),
        subnet_ids_origin: subnet_ids.origin,
    }
}

/// Returns `true` if `element` may itself be a list, which Terraform 0.11 flattens: `["${module.vpc.subnet_ids}"]`.
fn may_be_nested_list(element: &Value) -> bool {
    match element.as_unknown() {
        // `reason.name` is the address of the unknown attribute, such as `aws_subnet.a.id`. An `id` is never a list.
        Some(unknown) => unknown.ty != Type::String && !unknown.reason.name.ends_with(".id"),
        None => element.as_sequence().is_some(),
    }
}
