//! Workloads and their scheduling requirements: node selectors, node affinity and tolerations.

use std::fmt;
use std::sync::Arc;

use ecow::eco_format;

use super::{ClusterId, DecisionResult, ResourceInfo, Symbolic, is_in_domain};
use crate::source::Str;
use crate::value::Origin;

/// The domains of the node labels that clouds, controllers and add-ons set.
const MANAGED_DOMAINS: [&str; 27] = [
    "kubernetes.io",
    "k8s.io",
    "x-k8s.io",
    "karpenter.sh",
    "amazonaws.com",
    "amazon.com",
    "aws.com",
    "k8s.aws",
    "bottlerocket.aws",
    "eksctl.io",
    "azure.com",
    "google.com",
    "gke.io",
    "digitalocean.com",
    "linode.com",
    "scaleway.com",
    "oraclecloud.com",
    "nvidia.com",
    "amd.com",
    "intel.com",
    "habana.ai",
    "cilium.io",
    "projectcalico.org",
    "kubevirt.io",
    "katacontainers.io",
    "cast.ai",
    "spotinst.io",
];
/// The node labels without a prefix that AKS sets.
const MANAGED_LABEL_KEYS: [&str; 4] = ["agentpool", "accelerator", "storageprofile", "storagetier"];

/// A Kubernetes object that creates pods and selects their nodes by label.
pub struct Workload {
    pub resource: Arc<ResourceInfo>,
    /// Undecided if the cluster is unknown, or if something outside the model may modify the pods or add nodes.
    pub cluster: DecisionResult<ClusterId>,
    /// A node must satisfy all of these.
    pub node_selector: Vec<LabelRequirement>,
    /// If not empty, a node must also satisfy one of these.
    pub affinity_terms: Vec<NodeSelectorTerm>,
    pub tolerations: Vec<Toleration>,
}

/// One term of a required node affinity. A term without requirements matches no node.
pub struct NodeSelectorTerm {
    pub is_present: Symbolic<bool>,
    pub requirements: Vec<LabelRequirement>,
}

/// A condition on one label of a node.
#[derive(Clone)]
pub struct LabelRequirement {
    pub is_present: Symbolic<bool>,
    pub key: Symbolic<Str>,
    pub operator: Symbolic<SelectorOperator>,
    /// An element that is `None` is not part of the list.
    pub values: Vec<Symbolic<Option<Str>>>,
    /// The origin of the selector map or of the list of values.
    pub collection_origin: Origin,
}

/// The operator of a [`LabelRequirement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectorOperator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
    /// `Gte` and `Lte` exist only in Karpenter.
    Gte,
    Lte,
}

/// A pod's toleration. An omitted field is the empty string.
pub struct Toleration {
    pub is_present: Symbolic<bool>,
    pub key: Symbolic<Str>,
    pub operator: Symbolic<Str>,
    pub value: Symbolic<Str>,
    pub effect: Symbolic<Str>,
}

impl Workload {
    /// Returns the requirements of the node selector, followed by those of each affinity term.
    pub fn iter_requirements(&self) -> impl Iterator<Item = &LabelRequirement> {
        self.node_selector.iter().chain(self.affinity_terms.iter().flat_map(|term| &term.requirements))
    }
}

impl SelectorOperator {
    const ALL: [Self; 8] =
        [Self::In, Self::NotIn, Self::Exists, Self::DoesNotExist, Self::Gt, Self::Lt, Self::Gte, Self::Lte];

    /// Returns the operator whose name is exactly `text`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| operator.to_string() == text)
    }

    /// Returns `true` if a node's `label` value satisfies the operator with `values`. `None` means that the label is
    /// absent.
    pub fn matches_label(self, values: &[&str], label: Option<&str>) -> bool {
        let is_listed = || label.is_some_and(|label| values.contains(&label));
        let order = || Some(label?.parse::<i64>().ok()?.cmp(&values.first()?.parse().ok()?));
        match self {
            Self::In => is_listed(),
            Self::NotIn => !is_listed(),
            Self::Exists => label.is_some(),
            Self::DoesNotExist => label.is_none(),
            Self::Gt => order().is_some_and(|order| order.is_gt()),
            Self::Lt => order().is_some_and(|order| order.is_lt()),
            Self::Gte => order().is_some_and(|order| order.is_ge()),
            Self::Lte => order().is_some_and(|order| order.is_le()),
        }
    }
}

impl fmt::Display for SelectorOperator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl LabelRequirement {
    /// Returns a requirement that a pool's nodes satisfy without it being configured, such as a label that the cloud
    /// adds.
    pub fn new_implicit(key: &str, operator: SelectorOperator, values: Vec<Symbolic<Option<Str>>>) -> Self {
        let (is_present, operator) = (Symbolic::known_without_origin(true), Symbolic::known_without_origin(operator));
        Self {
            is_present,
            key: Symbolic::known_without_origin(key.into()),
            operator,
            values,
            collection_origin: Origin::new_implicit_default(),
        }
    }

    /// Returns the operator and the values, if no part of the requirement is unknown.
    pub fn require_constant(&self) -> DecisionResult<(SelectorOperator, Vec<&str>)> {
        self.is_present.require_constant()?;
        let values = self.values.iter().filter_map(|value| value.require_constant().map(Option::as_deref).transpose());
        Ok((*self.operator.require_constant()?, values.collect::<DecisionResult<_>>()?))
    }

    /// Returns the origin of the first value, or else that of the key.
    pub fn get_origin(&self) -> &Origin {
        self.values.first().map_or(&self.key.origin, |value| &value.origin)
    }

    /// Formats the requirement in `kubectl` selector syntax, such as `use=gpu`, `use in (a, b)` or `!spot`.
    pub fn to_display_text(&self) -> Str {
        let set_values = self.values.iter().filter(|value| value.as_known() != Some(&None));
        let values: Vec<_> =
            set_values.map(|value| value.unwrap_or(Str::new()).to_display_text().to_string()).collect();
        let (key, joined_values) = (self.key.to_display_text(), values.join(", "));
        match (self.operator.as_known(), values.len()) {
            (Some(SelectorOperator::In), 1) => eco_format!("{key}={joined_values}"),
            (Some(SelectorOperator::NotIn), 1) => eco_format!("{key}!={joined_values}"),
            (Some(SelectorOperator::Exists), _) => key,
            (Some(SelectorOperator::DoesNotExist), _) => eco_format!("!{key}"),
            _ => eco_format!("{key} {} ({joined_values})", self.operator.to_display_text().to_lowercase()),
        }
    }
}

impl Toleration {
    /// Returns a toleration for every taint with `key`, which Kubernetes or the cloud adds to a pod.
    pub fn new_implicit(is_present: Symbolic<bool>, key: Symbolic<Str>) -> Self {
        let empty = || Symbolic::known_without_origin(Str::new());
        Self {
            is_present,
            key,
            operator: Symbolic::known_without_origin("Exists".into()),
            value: empty(),
            effect: empty(),
        }
    }
}

/// Returns `true` if a node may get a label with `key` even though its pool does not declare one.
pub(crate) fn is_managed_label(key: &str) -> bool {
    let is_storage_topology = key.split_once('/').is_some_and(|(prefix, _)| prefix.starts_with("topology."));
    is_storage_topology
        || MANAGED_LABEL_KEYS.contains(&key)
        || MANAGED_DOMAINS.iter().any(|domain| is_in_domain(key, domain))
}
