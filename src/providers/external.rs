//! Models the clusters, networks and subnets that resources refer to but that the root module does not manage.

use ecow::eco_format;

use super::builder::ModelBuilder;
use super::reader::BlockReader;
use super::resource_index::{get_external_name, iter_referenced_resources, to_lookup_key};
use crate::model::{
    Cloud, Cluster, ClusterId, DataSourceSubnet, Model, Network, NetworkId, ResourceInfo, SubnetRef, Symbolic,
    VersionSetting,
};
use crate::source::Str;
use crate::value::{Marks, Origin, UnknownKind, UnknownReason, Value};

impl ModelBuilder<'_, '_> {
    /// Adds a `Cluster` with `is_declared: false` for the cluster on `cloud` that the resource `pool` refers to with
    /// the value `reference`.
    ///
    /// The caller should index the returned id by name, so that the cluster's other node pools resolve to it.
    pub(crate) fn add_external_cluster(
        &mut self,
        pool: &BlockReader,
        reference: &Value,
        cloud: &'static Cloud,
    ) -> ClusterId {
        let resource = pool.build_external_resource_info("cluster", get_external_name(reference));
        let reason = build_external_reason(&resource);
        // A node pool whose cluster cannot be resolved may belong to any cluster of the root module.
        self.model.unmodeled_pools_reason.get_or_insert_with(|| reason.clone());
        let version = Symbolic::new_unknown(reason.clone(), Origin::new_implicit_default());
        self.model.add_cluster(Cluster {
            resource,
            cloud,
            is_declared: false,
            version: VersionSetting::new(version, cloud),
            unmodeled_pools_reason: Some(reason),
        })
    }

    /// Adds a `Network` with `is_declared: false` for the network that `referrer`, a subnet or a peering, refers to
    /// with the value `reference`.
    pub(crate) fn add_external_network(&mut self, referrer: &BlockReader, reference: &Value) -> NetworkId {
        let resource = referrer.build_external_resource_info("network", get_external_name(reference));
        self.model.add_network(Network { is_declared: false, ..Network::new(resource, Vec::new()) })
    }

    /// If a node pool's subnet comes from a data source, such as `data.aws_subnet.nodes.id`, records that data source.
    /// A policy can then match the subnet by the data source's address or `name` argument.
    pub(crate) fn record_subnet_data_sources(&mut self) {
        for subnet_ref in self.model.pools.iter().flat_map(|pool| &pool.subnets).flat_map(Symbolic::collect_branches) {
            let Some(Some(SubnetRef::External { key, .. })) = subnet_ref.as_known() else { continue };
            // `iter_referenced_resources` takes a `Value` but reads only its origin, so a null with that origin
            // suffices.
            let subnet_id = Value::new_null(subnet_ref.origin.clone());
            let data_source = iter_referenced_resources(&subnet_id)
                .map(|id| self.evaluator.get_resource(id))
                .find(|resource| resource.is_data && is_single_subnet_type(&resource.ty));
            if let Some(data_source) = data_source {
                let address = data_source.instance.address.clone();
                let name = BlockReader::from_resource(self.evaluator, data_source).get_string("name");
                self.model.data_source_subnets.insert(key.clone(), DataSourceSubnet { address, name });
            }
        }
    }
}

impl Model {
    /// Returns the unknown value of a setting of `cluster`, which the root module does not manage.
    pub(super) fn build_unknown_for_external_cluster<T>(&self, cluster: ClusterId) -> Symbolic<T> {
        Symbolic::new_unknown(build_external_reason(&self[cluster].resource), Origin::new_implicit_default())
    }
}

/// Returns a reference to the subnet with the id or name `id`, which the root module does not manage.
pub(super) fn build_external_subnet_ref(id: &Value) -> SubnetRef {
    SubnetRef::External {
        key: to_lookup_key(id),
        display_name: get_external_name(id),
        known_name: find_subnet_name(id),
    }
}

/// Returns the subnet name at the end of the partly unknown `id`, as in `"${var.vnet_id}/subnets/nodes"`.
fn find_subnet_name(id: &Value) -> Option<Str> {
    if id.origin.has_any_mark(Marks::SENSITIVE) {
        return None;
    }
    let segments = &id.as_unknown()?.segments;
    let suffix_start = segments.iter().rposition(|segment| segment.as_str().is_none()).map_or(0, |index| index + 1);
    let known_suffix: String = segments[suffix_start..].iter().filter_map(Value::as_str).map(Str::as_str).collect();
    let (_, name) = known_suffix.rsplit_once("/subnets/").or_else(|| known_suffix.rsplit_once("/subnetworks/"))?;
    Some(name.into())
}

fn build_external_reason(resource: &ResourceInfo) -> UnknownReason {
    let description = eco_format!("{} is not managed by this root module", resource.display_name);
    UnknownReason::new(UnknownKind::NotModeled, description)
}

/// Returns `true` for a data source type that reads one subnet, such as `aws_subnet` but not `aws_subnets`.
fn is_single_subnet_type(data_source_type: &str) -> bool {
    data_source_type.ends_with("_subnet") || data_source_type.ends_with("_subnetwork")
}
