//! The inputs of the EKS checks: the parts of the model that each kind of check receives.

use crate::model::eks::{EksCluster, EksModel, ManagedNodeGroup};
use crate::model::{Cluster, Pool, Symbolic};
use crate::source::Str;

/// The input of the checks of a declared cluster.
pub(super) struct EksClusterCheckInput<'m> {
    pub eks: &'m EksModel,
    pub cluster: &'m EksCluster,
    /// The availability zone of each element of `cluster.subnet_ids`.
    pub subnet_zones: Vec<Symbolic<Option<Str>>>,
}

/// The input of the checks of a managed node group.
pub(super) struct NodeGroupCheckInput<'m> {
    pub eks: &'m EksModel,
    pub pool: &'m Pool,
    pub node_group: &'m ManagedNodeGroup,
}

/// The input of the checks of the AMI of a managed or self-managed node group.
pub(super) struct AmiCheckInput<'m> {
    pub pool: &'m Pool,
    pub cluster: &'m Cluster,
    pub ami_type: &'m Symbolic<Option<Str>>,
    /// Whether `ami_type` or its default selects the AMI, which is not the case for a custom AMI.
    pub is_eks_optimized: Symbolic<bool>,
}
