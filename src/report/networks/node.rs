//! The nodes of the network tree, which `poolint networks --format json` serializes.

use std::fmt;

use ipnet::IpNet;
use serde::{Serialize, Serializer};

use super::overlaps::OverlappingRange;
use super::usage::{PoolUsageReport, RangeUsageReport};
use crate::source::Str;

/// The networks of one root module in one environment.
#[derive(Serialize)]
pub(super) struct NetworkTree<'a> {
    #[serde(rename = "root")]
    pub root_dir: String,
    pub environment: &'a str,
    pub children: Vec<NetworkTreeNode>,
}

/// A network, subnet, cluster, CIDR range or node pool, or a group of them.
#[derive(Serialize)]
pub(super) struct NetworkTreeNode {
    pub kind: NodeKind,
    pub name: Option<Str>,
    /// The Terraform address of the resource.
    pub address: Option<Str>,
    /// For a node pool, the name of its cluster.
    #[serde(rename = "cluster", skip_serializing_if = "Option::is_none")]
    pub cluster_name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<DisplayedRange>,
    /// The IP usage of the ranges, if node pools allocate from them.
    #[serde(rename = "use", skip_serializing_if = "Option::is_none")]
    pub range_usage: Option<RangeUsageReport>,
    /// For a node pool, the IP addresses that it allocates from its parent's ranges.
    #[serde(rename = "takes", skip_serializing_if = "Option::is_none")]
    pub pool_usage: Option<PoolUsageReport>,
    /// For a network with an address space, its largest free CIDR blocks. The inner option is `None` if they are
    /// unknown.
    #[serde(rename = "free", skip_serializing_if = "Option::is_none")]
    pub free_blocks: Option<Option<Vec<String>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<NetworkTreeNode>,
}

/// What a tree node represents.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum NodeKind {
    Network,
    Subnet,
    Cluster,
    Pool,
    /// Several subnets or ranges that node pools allocate from as a whole, as on EKS.
    #[serde(rename = "shared")]
    SharedRanges,
    /// The parent of the node pools whose subnet is not in the model.
    #[serde(rename = "unplaced")]
    UnresolvedSubnets,
    /// A CIDR range with the name of its role, such as `service range`.
    #[serde(untagged)]
    Range(&'static str),
}

/// A note on a tree node.
///
/// The serialized names are values of the JSON schema, which scripts match on. The text formats use `Display`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) enum Remark {
    /// The root module refers to the network or subnet, but does not manage it.
    #[serde(rename = "declared elsewhere")]
    External,
    /// The node pool sets no subnet.
    #[serde(rename = "left to the cloud")]
    DefaultSubnet,
    #[serde(rename = "unknown")]
    UnknownSubnet,
    #[serde(rename = "withheld")]
    SensitiveSubnet,
    /// The resource's `count` or `for_each` is unknown.
    #[serde(rename = "may not exist")]
    MayNotExist,
    /// The node pool is deleted after the cluster is created, so its usage is not added to that of the others.
    #[serde(rename = "alone, and removed before the others come")]
    TemporaryPool,
    /// The usage of the range is reported by a [`NodeKind::SharedRanges`] node.
    #[serde(rename = "shared, see below")]
    SharedUsage,
    /// A note that names other resources, such as `peered with hub`.
    #[serde(untagged)]
    Relation(String),
}

/// A CIDR range of a tree node.
#[derive(Serialize)]
pub(super) struct DisplayedRange {
    /// The CIDR block, unless it is unknown, sensitive or only a prefix length.
    #[serde(serialize_with = "serialize_cidr")]
    pub cidr: Option<IpNet>,
    /// The CIDR block as text, or a description of what is known about it.
    pub text: String,
    pub overlaps: Vec<OverlappingRange>,
}

fn serialize_cidr<S: Serializer>(cidr: &Option<IpNet>, serializer: S) -> Result<S::Ok, S::Error> {
    cidr.map(|cidr| cidr.to_string()).serialize(serializer)
}

impl NetworkTreeNode {
    /// Returns a node of `kind` with all other fields empty.
    pub(crate) fn new(kind: NodeKind) -> Self {
        Self {
            kind,
            name: None,
            address: None,
            cluster_name: None,
            remarks: Vec::new(),
            ranges: Vec::new(),
            range_usage: None,
            pool_usage: None,
            free_blocks: None,
            children: Vec::new(),
        }
    }
}

impl fmt::Display for NodeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Network => "network",
            Self::Subnet => "subnet",
            Self::Cluster => "cluster",
            Self::Pool => "node pool",
            Self::SharedRanges => "shared ranges",
            Self::UnresolvedSubnets => "node pools with an external, unknown or unset subnet",
            Self::Range(role_name) => role_name,
        })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::External => "not managed by this root module",
            Self::DefaultSubnet => "unset, so the cloud's default applies",
            Self::UnknownSubnet => "unknown",
            Self::SensitiveSubnet => "set from a sensitive value",
            Self::MayNotExist => "may not exist",
            Self::TemporaryPool => "temporary: deleted before the other node pools are created",
            Self::SharedUsage => "see shared ranges below",
            Self::Relation(text) => text,
        })
    }
}
