//! The resources that one root module would create in one environment, as plain data.
//!
//! Adapters fill the model, including each cloud's defaults and limits. Rules read nothing else.

pub(crate) mod aks;
mod catalog;
mod cloud;
mod code;
pub(crate) mod eks;
pub(crate) mod gke;
mod ignored_input;
mod ip_usage;
mod karpenter;
mod key_lookup;
mod kubernetes;
mod label;
mod name;
mod network;
mod pool;
mod pool_inputs;
mod resource_info;
mod symbolic;
mod taint;
mod version;
mod workload;

use rustc_hash::FxHashMap;

use crate::value::UnknownReason;

pub(crate) use catalog::{Arch, Catalog, VmSize};
pub(crate) use cloud::Cloud;
pub(crate) use code::{CodeError, CoverageGap, UnresolvedCause, UnresolvedModule};
pub(crate) use ignored_input::IgnoredInput;
pub(crate) use ip_usage::{IpUsage, PoolIpUsage, ScalingScenario};
pub(crate) use karpenter::{KarpenterSettings, VmSizeCandidates};
pub(crate) use key_lookup::find_definite_match;
pub(crate) use kubernetes::{
    ValidationError, check_kubelet_label, is_in_domain, is_startup_taint, is_vendor_key, validate_key_syntax,
    validate_value_syntax,
};
pub(crate) use label::{Label, is_classification_key};
pub(crate) use name::{ConstrainedName, NameFormat};
pub(crate) use network::{
    CidrRange, CidrReservation, DataSourceSubnet, IpCapacity, IpDemand, Network, NetworkId, NonOverlapConstraint,
    RangeId, RangeRole, SecondaryRangeRef, StaticIp, Subnet, SubnetId, SubnetRef, SymbolicKey,
};
pub(crate) use pool::{Cluster, ClusterId, CountLimit, NodeSize, Os, Pool, PoolArgument, PoolId, ScalingConfig};
pub(crate) use pool_inputs::collect_unknown_reasons;
pub(crate) use resource_info::{ResourceInfo, ResourceInfoId};
pub(crate) use symbolic::{DecisionResult, Symbolic, SymbolicState, Undecided};
pub(crate) use taint::{EffectFormat, Taint, TaintEffect};
pub(crate) use version::{KubernetesVersion, VersionSetting};
pub(crate) use workload::{
    LabelRequirement, NodeSelectorTerm, SelectorOperator, Toleration, Workload, is_managed_label,
};

/// The clusters, node pools, networks and workloads of one root module in one environment.
#[derive(Default)]
pub struct Model {
    pub clusters: Vec<Cluster>,
    /// The names of clusters, and the names derived from them, with their required formats.
    pub cluster_names: Vec<(ClusterId, ConstrainedName)>,
    pub pools: Vec<Pool>,
    pub aks: aks::AksModel,
    pub gke: gke::GkeModel,
    pub eks: eks::EksModel,
    pub workloads: Vec<Workload>,
    /// The manifests that may be NodePools or workloads but could not be evaluated, each with the reason.
    pub unevaluated_manifests: Vec<(std::sync::Arc<ResourceInfo>, Undecided)>,
    pub networks: Vec<Network>,
    pub subnets: Vec<Subnet>,
    pub data_source_subnets: FxHashMap<SymbolicKey, DataSourceSubnet>,
    pub ranges: Vec<CidrRange>,
    pub non_overlap_constraints: Vec<NonOverlapConstraint>,
    pub secondary_range_refs: Vec<SecondaryRangeRef>,
    /// The keys and values of cloud resource labels, as opposed to Kubernetes labels.
    pub cloud_labels: Vec<(std::sync::Arc<ResourceInfo>, ConstrainedName)>,
    pub ip_capacities: Vec<IpCapacity>,
    pub static_ips: Vec<StaticIp>,
    pub code_errors: Vec<CodeError>,
    pub ignored_inputs: Vec<IgnoredInput>,
    pub unresolved_modules: Vec<UnresolvedModule>,
    pub coverage_gaps: Vec<CoverageGap>,
    /// Set if the root module may have node pools that are not in the model.
    pub unmodeled_pools_reason: Option<UnknownReason>,
}

/// Implements `model[id]` and a `model.add_…` method for each id type.
macro_rules! impl_model_index {
    ($($id:ident => $field:ident: $item:ty, $add:ident;)*) => {$(
        impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for Model {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0]
            }
        }

        impl Model {
            /// Appends `item` and returns its id.
            pub fn $add(&mut self, item: $item) -> $id {
                self.$field.push(item);
                $id(self.$field.len() - 1)
            }
        }
    )*};
}

impl_model_index! {
    ClusterId => clusters: Cluster, add_cluster;
    PoolId => pools: Pool, add_pool;
    NetworkId => networks: Network, add_network;
    SubnetId => subnets: Subnet, add_subnet;
    RangeId => ranges: CidrRange, add_range;
}

impl Model {
    /// Returns the node pools that exist after `terraform apply`. That excludes a GKE default pool that
    /// `remove_default_node_pool` deletes.
    pub fn iter_pools_after_apply(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().filter(|pool| !pool.is_temporary)
    }

    /// Groups the non-temporary node pools by cluster. If a pool has a different existence condition than its cluster,
    /// such as its own unknown `count`, the pool gets a separate group.
    pub fn group_pools_by_cluster(&self) -> Vec<Vec<&Pool>> {
        let mut groups = vec![Vec::new(); self.clusters.len()];
        for pool in self.iter_pools_after_apply() {
            if pool.resource.exists.is_provably_equal(&self[pool.cluster].resource.exists) {
                groups[pool.cluster.0].push(pool);
            } else {
                groups.push(vec![pool]);
            }
        }
        groups.retain(|group| !group.is_empty());
        groups
    }

    /// Returns the address of a managed subnet, or the display name of an external one.
    pub fn get_subnet_name<'m>(&'m self, subnet_ref: &'m SubnetRef) -> &'m str {
        match subnet_ref {
            SubnetRef::Declared(subnet) => &self[*subnet].resource.address,
            SubnetRef::External { display_name: name, .. } => name,
        }
    }

    /// Returns an error if `cluster` may have node pools that are not in the model.
    pub fn require_all_pools_known(&self, cluster: ClusterId) -> DecisionResult<()> {
        self[cluster]
            .unmodeled_pools_reason
            .as_ref()
            .or(self.unmodeled_pools_reason.as_ref())
            .map_or(Ok(()), |reason| Err(Undecided::Unknown(reason.clone())))
    }
}
