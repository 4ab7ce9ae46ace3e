//! Classifies the object that a `kubernetes_manifest` or a `kubectl_manifest` resource applies.

use super::workload::WorkloadSchema;
use crate::model::Undecided;
use crate::providers::embedded::node_pool_documents::{
    API_GROUP_PREFIX, NODE_POOL_KIND, PROVISIONER_KIND, find_node_pool_documents, parse_karpenter_kind,
};
use crate::providers::partly_unknown_string::{PartlyUnknownString, UNKNOWN_SEGMENT};
use crate::providers::reader::BlockReader;
use crate::source::Str;
use crate::value::{UnknownKind, UnknownReason, Value};

const KUBERNETES_MANIFEST_TYPE: &str = "kubernetes_manifest";
/// The resource types that apply an arbitrary Kubernetes object.
pub(super) const RESOURCE_TYPES: [&str; 2] = [KUBERNETES_MANIFEST_TYPE, "kubectl_manifest"];
const YAML_BODY_ARGUMENT: &str = "yaml_body";
/// The `kind` of an object that contains other objects in `items`.
const LIST_KIND: &str = "List";
/// The kinds whose controllers install a Helm chart, with values that can hold other objects.
const CHART_RELEASE_KINDS: [&str; 4] = ["Application", "ApplicationSet", "HelmChart", "HelmRelease"];

/// The classification of a manifest. Each `BlockReader` reads the decoded object.
pub(super) enum Manifest<'e, 'w> {
    /// A Karpenter NodePool.
    NodePool(BlockReader<'e, 'w>),
    /// An object that runs pods, such as a Deployment.
    Workload(BlockReader<'e, 'w>, WorkloadSchema),
    /// An object of one of [`CHART_RELEASE_KINDS`].
    ChartRelease,
    /// An object of a kind that neither adds nor selects nodes.
    Unrelated,
    /// A Provisioner, a `List` or a workload of an unknown API group, with the reason that it is not read.
    Unsupported(BlockReader<'e, 'w>, UnknownReason),
    /// An object whose kind or API group is unknown.
    Unknown(UnknownReason),
}

/// Returns the value of the argument of `block` that holds the manifest: an object, or YAML text.
pub(super) fn get_manifest_argument(block: &BlockReader) -> Value {
    block.get_value(if block.resource.ty == KUBERNETES_MANIFEST_TYPE { "manifest" } else { YAML_BODY_ARGUMENT })
}

/// Returns the kind of `object` if it is a Karpenter NodePool or Provisioner.
pub(super) fn get_karpenter_kind(object: &BlockReader) -> Option<&'static str> {
    let kind = parse_karpenter_kind(object.get_string("kind").as_known()?.as_ref()?)?;
    // Only the API group must be known, since a template may compute the version that follows it.
    let api_version = object.get_value("apiVersion");
    let is_karpenter_group = api_version
        .collect_branches()
        .iter()
        .all(|branch| PartlyUnknownString::from_value(branch).text.starts_with(API_GROUP_PREFIX));
    is_karpenter_group.then_some(kind)
}

/// Classifies the manifest of `block`, a resource of one of [`RESOURCE_TYPES`].
pub(super) fn classify_manifest<'e, 'w>(block: &BlockReader<'e, 'w>) -> Manifest<'e, 'w> {
    if block.resource.ty == KUBERNETES_MANIFEST_TYPE {
        return classify_object(block.build_object_reader(&get_manifest_argument(block)));
    }
    // Most manifests are unrelated. Scanning their `kind` first avoids rendering templates and parsing YAML.
    if let Some(template) = block.evaluator.read_template_source(&block.resource.block, YAML_BODY_ARGUMENT)
        && has_only_unrelated_kinds(&list_top_level_kinds(&template))
        && find_node_pool_documents(template.as_bytes()).is_empty()
    {
        return Manifest::Unrelated;
    }
    let yaml_body = get_manifest_argument(block);
    let yaml_string = PartlyUnknownString::from_value(&yaml_body);
    let kinds = list_top_level_kinds(&yaml_string.text);
    if yaml_body.is_null() || has_only_unrelated_kinds(&kinds) {
        let is_chart_release = kinds.iter().any(|kind| CHART_RELEASE_KINDS.contains(kind));
        return if is_chart_release { Manifest::ChartRelease } else { Manifest::Unrelated };
    }
    let object = block.evaluator.decode_yaml(&yaml_body, &block.resource.block.scope);
    // An unknown segment can make the YAML structure unknown. If the known text still shows a NodePool, it is modeled
    // as a node pool whose settings are all unknown.
    let is_opaque_node_pool = object.as_unknown().is_some()
        && !yaml_body.is_known()
        && kinds == [NODE_POOL_KIND]
        && !find_node_pool_documents(yaml_string.text.as_bytes()).is_empty();
    let object = block.build_object_reader(&object);
    if is_opaque_node_pool { Manifest::NodePool(object) } else { classify_object(object) }
}

/// Returns the value of each unindented `kind` entry in `yaml_text`.
fn list_top_level_kinds(yaml_text: &str) -> Vec<&str> {
    let values = yaml_text.lines().filter_map(|line| line.strip_prefix("kind:")?.split_whitespace().next());
    values.map(|kind| kind.trim_matches(['"', '\''])).collect()
}

fn has_only_unrelated_kinds(kinds: &[&str]) -> bool {
    !kinds.is_empty() && !kinds.iter().any(|kind| may_be_relevant_kind(kind))
}

/// Returns `true` if an object of `kind` can add or select nodes, or if `kind` is not a literal.
fn may_be_relevant_kind(kind: &str) -> bool {
    kind.contains([UNKNOWN_SEGMENT, '{'])
        || [NODE_POOL_KIND, PROVISIONER_KIND, LIST_KIND].contains(&kind)
        || WorkloadSchema::from_kind(kind).is_some()
}

fn classify_object<'e, 'w>(object: BlockReader<'e, 'w>) -> Manifest<'e, 'w> {
    let [kind, api_version] = ["kind", "apiVersion"].map(|name| object.get_string(name).unwrap_or(Str::new()));
    // The core API group is the empty string, as in `apiVersion: v1`.
    let api_group = api_version.map(|text| text.split_once('/').map_or("", |(group, _)| group).to_owned());
    let is_karpenter_object = get_karpenter_kind(&object).is_some();
    let build_reason = |description: &str| UnknownReason::new(UnknownKind::NotModeled, description);
    match (kind.require_constant().map(Str::as_str), api_group.require_constant().map(String::as_str)) {
        (Ok(NODE_POOL_KIND), _) if is_karpenter_object => Manifest::NodePool(object),
        (Ok(PROVISIONER_KIND), _) if is_karpenter_object => Manifest::Unsupported(
            object,
            build_reason("a Karpenter Provisioner, which poolint does not evaluate, may add nodes"),
        ),
        (Ok(LIST_KIND), _) => {
            Manifest::Unsupported(object, build_reason("poolint does not evaluate the `items` of a `List` manifest"))
        }
        (Ok(kind), Ok("" | "apps" | "batch" | "extensions")) if let Some(schema) = WorkloadSchema::from_kind(kind) => {
            Manifest::Workload(object, schema)
        }
        (Ok(kind), _) if CHART_RELEASE_KINDS.contains(&kind) => Manifest::ChartRelease,
        (Ok(kind), _) if !may_be_relevant_kind(kind) => Manifest::Unrelated,
        (Ok(kind), Err(Undecided::Unknown(reason))) if WorkloadSchema::from_kind(kind).is_some() => {
            Manifest::Unsupported(object, reason)
        }
        (Err(Undecided::Unknown(reason)), _) | (_, Err(Undecided::Unknown(reason))) => Manifest::Unknown(reason),
        _ => Manifest::Unrelated,
    }
}
