//! Resolves the provider configuration of a Kubernetes resource to the cluster that it connects to.

use ecow::eco_format;
use rustc_hash::FxHashMap;

use crate::eval::{BlockInstance, Evaluator, Resource};
use crate::model::{Cloud, ClusterId, DecisionResult, SymbolicKey, Undecided};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::to_lookup_key;
use crate::source::{Span, Str};
use crate::value::{ModuleId, Origin, ResourceId, UnknownKind, UnknownReason, Value, ValueKind};

/// The arguments of a `provider` block that may refer to its cluster, the most reliable first.
const CONNECTION_ARGUMENTS: [&str; 6] =
    ["host", "config_raw", "config_path", "config_paths", "config_context", "cluster_ca_certificate"];
/// The arguments through which a data source or a kubeconfig file resource refers to a cluster.
const INDIRECT_REFERENCE_ARGUMENTS: [&str; 4] = ["name", "cluster_id", "content", "sensitive_content"];
/// The maximum number of references that are followed from a `provider` block.
const MAX_REFERENCE_DEPTH: usize = 3;

/// Identifies a `provider` block by its module instance and header span. `None` is a provider without a block.
type ProviderConfigKey = Option<(ModuleId, Span)>;

/// The cluster that a provider configuration refers to.
#[derive(Clone)]
enum ClusterTarget {
    /// A cluster that the root module manages.
    Declared(ClusterId),
    /// Another cluster, with the address of the data source or the unresolved module that describes it.
    External(Str),
    /// The configuration does not identify one cluster.
    Unspecified,
}

/// Maps Kubernetes resources to the clusters of one model.
pub(super) struct ClusterResolver {
    /// The clusters that the root module manages, by resource address.
    clusters_by_address: FxHashMap<Str, ClusterId>,
    /// The same clusters by resource type and `name` argument. The value is `None` if the name is ambiguous.
    clusters_by_name: FxHashMap<(Str, SymbolicKey), Option<ClusterId>>,
    /// The only cluster in the model, if there is exactly one.
    single_cluster: Option<ClusterId>,
    target_cache: FxHashMap<ProviderConfigKey, ClusterTarget>,
    /// The clusters outside the root module that [`Self::resolve_or_add_cluster`] has added to the model.
    external_clusters: FxHashMap<ProviderConfigKey, ClusterId>,
}

impl ClusterResolver {
    /// Returns a resolver for the clusters that the model of `builder` has so far.
    pub(crate) fn new(builder: &ModelBuilder) -> Self {
        let clusters = &builder.model.clusters;
        let clusters_by_address: FxHashMap<_, _> = clusters
            .iter()
            .enumerate()
            .filter(|(_, cluster)| cluster.is_declared)
            .map(|(index, cluster)| (cluster.resource.address.clone(), ClusterId(index)))
            .collect();
        let mut clusters_by_name = FxHashMap::default();
        for block in builder.iter_all_resources() {
            if let Some(&id) = clusters_by_address.get(&block.resource.instance.address) {
                let key = (block.resource.ty.clone(), to_lookup_key(&block.get_value("name")));
                clusters_by_name.entry(key).and_modify(|existing_id| *existing_id = None).or_insert(Some(id));
            }
        }
        Self {
            clusters_by_address,
            clusters_by_name,
            single_cluster: (clusters.len() == 1).then_some(ClusterId(0)),
            target_cache: FxHashMap::default(),
            external_clusters: FxHashMap::default(),
        }
    }

    /// Returns the cluster that the provider of `block` refers to. If the provider identifies no cluster and the model
    /// has exactly one cluster, returns that cluster.
    pub(crate) fn resolve_cluster(&mut self, block: &BlockReader) -> DecisionResult<ClusterId> {
        let (_, target) = self.resolve_provider(block);
        let description = match (target, self.single_cluster) {
            (ClusterTarget::Declared(id), _) | (ClusterTarget::Unspecified, Some(id)) => return Ok(id),
            (ClusterTarget::External(address), _) => {
                eco_format!("the cluster of `{address}` is not managed by this root module")
            }
            (ClusterTarget::Unspecified, None) => {
                "the provider configuration refers to no cluster in this root module".into()
            }
        };
        Err(Undecided::Unknown(UnknownReason::new(UnknownKind::NotModeled, description)))
    }

    /// Like [`Self::resolve_cluster`], but adds an external cluster on `cloud` to the model of `builder` if `block` has
    /// no known cluster. Resources with the same provider configuration share that cluster.
    pub(crate) fn resolve_or_add_cluster(
        &mut self,
        builder: &mut ModelBuilder,
        block: &BlockReader,
        cloud: &'static Cloud,
    ) -> ClusterId {
        let (config_key, target) = self.resolve_provider(block);
        // The name becomes the address of the cluster, which `pools --format json` prints.
        let name = match (target, self.single_cluster) {
            (ClusterTarget::Declared(id), _) | (ClusterTarget::Unspecified, Some(id)) => return id,
            (ClusterTarget::External(_), Some(id)) if !builder.model[id].is_declared => return id,
            (ClusterTarget::External(address), _) => address,
            (ClusterTarget::Unspecified, None) => eco_format!("of {}", block.resource.instance.address),
        };
        *self.external_clusters.entry(config_key).or_insert_with(|| {
            builder.add_external_cluster(block, &Value::new(name, Origin::new_implicit_default()), cloud)
        })
    }

    fn resolve_provider(&mut self, block: &BlockReader) -> (ProviderConfigKey, ClusterTarget) {
        let provider = block.evaluator.find_provider_config(block.resource);
        let config_key = provider.as_ref().map(|provider| (provider.scope.module, provider.header_span));
        if let Some(target) = self.target_cache.get(&config_key) {
            return (config_key, target.clone());
        }
        let target = match provider {
            Some(provider) => self.resolve_arguments(block.evaluator, &provider, &CONNECTION_ARGUMENTS, 0),
            None => ClusterTarget::Unspecified,
        };
        self.target_cache.insert(config_key, target.clone());
        (config_key, target)
    }

    /// Returns the target of the first of `argument_names` in `block` that has one.
    ///
    /// `depth` is the number of references that lead from the `provider` block to `block`.
    fn resolve_arguments<'w>(
        &self,
        evaluator: &Evaluator<'w>,
        block: &BlockInstance<'w>,
        argument_names: &[&str],
        depth: usize,
    ) -> ClusterTarget {
        if depth >= MAX_REFERENCE_DEPTH {
            return ClusterTarget::Unspecified;
        }
        argument_names
            .iter()
            .filter_map(|name| evaluator.evaluate_argument(block, name))
            .map(|value| self.resolve_value(evaluator, &value, depth))
            .find(|target| !matches!(target, ClusterTarget::Unspecified))
            .unwrap_or(ClusterTarget::Unspecified)
    }

    /// Finds the resources and modules that `value` was computed from, and returns the cluster that they refer to.
    fn resolve_value(&self, evaluator: &Evaluator, value: &Value, depth: usize) -> ClusterTarget {
        let mut clusters = Vec::new();
        let mut data_source_address = None;
        for source in collect_source_resources(value).into_iter().map(|id| evaluator.get_resource(id)) {
            let target = match self.find_declared_cluster(evaluator, source) {
                Some(id) => ClusterTarget::Declared(id),
                None => self.resolve_arguments(evaluator, &source.block, &INDIRECT_REFERENCE_ARGUMENTS, depth + 1),
            };
            if let ClusterTarget::Declared(id) = target {
                clusters.push(id);
            } else if source.is_data && data_source_address.is_none() {
                data_source_address = Some(source.instance.address.clone());
            }
        }
        clusters.extend(self.find_cluster_in_source_module(value));
        clusters.dedup();
        match (clusters.as_slice(), data_source_address) {
            (&[id], _) => ClusterTarget::Declared(id),
            ([], Some(address)) => ClusterTarget::External(address),
            _ => match value.find_unknown_reason() {
                Some(reason) if reason.kind == UnknownKind::Module => ClusterTarget::External(reason.name),
                _ => ClusterTarget::Unspecified,
            },
        }
    }

    /// Returns the cluster that `resource` declares or, if it is a data source, that it looks up by `name`.
    fn find_declared_cluster<'w>(&self, evaluator: &Evaluator<'w>, resource: &Resource<'w>) -> Option<ClusterId> {
        if let Some(&id) = self.clusters_by_address.get(&resource.instance.address) {
            return Some(id);
        }
        let name = evaluator.evaluate_argument(&resource.block, "name")?;
        if !resource.is_data {
            return None;
        }
        self.clusters_by_name.get(&(resource.ty.clone(), to_lookup_key(&name))).copied().flatten()
    }

    /// If `value` is an unknown output of a module that declares exactly one cluster, returns that cluster.
    ///
    /// poolint's built-in stub of a public module may omit an output such as `module.eks.cluster_endpoint`. That output
    /// is then an unknown that refers to no resource, so the cluster is found by the address prefix `module.eks.`.
    fn find_cluster_in_source_module(&self, value: &Value) -> Option<ClusterId> {
        let output_address = value.find_unknown_reason().filter(|reason| reason.kind == UnknownKind::Computed)?.name;
        let module_prefix = &output_address[..=output_address.rfind('.')?];
        if !module_prefix.starts_with("module.") {
            return None;
        }
        let mut clusters = self.clusters_by_address.iter().filter(|(address, _)| address.starts_with(module_prefix));
        let (_, &id) = clusters.next()?;
        clusters.next().is_none().then_some(id)
    }
}

/// Returns the resources from which `value` or any part of it was computed, including an encoded kubeconfig.
fn collect_source_resources(value: &Value) -> Vec<ResourceId> {
    let nested_values: Vec<&Value> = match &value.kind {
        ValueKind::Sequence(sequence) => sequence.items.iter().collect(),
        ValueKind::Mapping(mapping) => mapping.entries().iter().map(|entry| &entry.value).collect(),
        ValueKind::Conditional(_) => value.collect_branches(),
        ValueKind::Unknown(unknown) => {
            unknown.encoder_name_and_argument.iter().map(|(_, encoder_argument)| encoder_argument).collect()
        }
        _ => Vec::new(),
    };
    let nested_ids = nested_values.into_iter().flat_map(collect_source_resources);
    value.origin.collect_resource_ids().into_iter().chain(nested_ids).collect()
}
