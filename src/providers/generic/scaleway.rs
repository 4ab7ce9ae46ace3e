//! Reads the node pools of Scaleway Kapsule, which also converts a node pool's `tags` to labels and taints.

use ecow::eco_format;

use super::service::{ServiceSchema, build_cloud, build_scaling_config};
use crate::model::{Cloud, EffectFormat, Label, Pool, Symbolic, Taint};
use crate::providers::node_settings;
use crate::providers::partly_unknown_string::{PartlyUnknownString, UNKNOWN_SEGMENT};
use crate::providers::reader::{BlockReader, CollectionItem, to_string_or_empty};
use crate::source::Str;

/// Scaleway prefixes the key in a tag with `k8s.scaleway.com/`, unless this marker precedes the key.
const NO_PREFIX_MARKER: &str = "noprefix=";
/// The instance series that have no GPU. The GPU series are named after their GPU models, so no pattern matches every
/// GPU series.
const NON_GPU_SERIES: [&str; 7] = ["dev1", "gp1", "play2", "pro2", "pop2", "ent1", "coparm1"];

/// The schema of the `scaleway` provider.
pub(super) static SERVICE: ServiceSchema = ServiceSchema {
    cloud: build_cloud("scaleway", "Kapsule"),
    cluster_type: "scaleway_k8s_cluster",
    cluster_name_argument: "name",
    inline_pool_block_type: None,
    pool_type: "scaleway_k8s_pool",
    pool_name_argument: "name",
    vm_size_argument: "node_type",
    is_non_gpu_vm_size: |size_name| NON_GPU_SERIES.iter().any(|series| size_name.starts_with(series)),
    apply_settings,
    has_unmodeled_pools: |_, _| false,
};

fn apply_settings(block: &BlockReader, mut pool: Pool) -> Pool {
    let node_count = block.get_integer("size");
    let default_min_count = node_count.map(|count| count.map(|count| count.min(1)));
    let min_count = block.get_integer("min_size").or_if_unset(&default_min_count);
    // The provider treats `max_size = 0` as unset.
    let max_count = block.get_integer("max_size").map(|size| size.filter(|size| *size != 0)).or_if_unset(&node_count);
    let is_autoscaling = block.get_bool("autoscaling").unwrap_or(false);
    pool.scaling = build_scaling_config(node_count, is_autoscaling, min_count, max_count);

    pool.taints = node_settings::read_taint_set(block, "taints", EffectFormat::Kubernetes);
    // A startup taint is removed once the node is ready, so it does not affect scheduling. Only the invalid ones are
    // added to `pool.taints`, so that they are reported.
    let startup_taints = node_settings::read_taint_blocks(block, "startup_taints", EffectFormat::Kubernetes);
    pool.taints.extend(startup_taints.into_iter().filter(|taint| taint.require_valid().is_err()));
    for tag in block.get_list_items("tags") {
        apply_tag(&mut pool, &tag);
    }
    pool
}

/// Adds the label or the taint that `tag` defines to `pool`.
fn apply_tag(pool: &mut Pool, tag: &CollectionItem) {
    let tag_string = PartlyUnknownString::from_value(&tag.value);
    let parse_taint = |value| node_settings::parse_taint(&CollectionItem { is_present: tag.is_present.clone(), value });
    if tag_string.text.chars().eq([UNKNOWN_SEGMENT]) {
        // A wholly unknown tag may be a label or a taint.
        let [key, value] =
            ["label key", "label value"].map(|name| to_string_or_empty(&tag_string.build_unknown_substring(name)));
        pool.labels.push(Label::new(tag.is_present.clone(), key, value, pool.cloud));
        pool.taints.push(parse_taint(tag_string.build_unknown_substring("taint")));
    } else if let Some(taint_text) = tag_string.text.strip_prefix("taint=") {
        let text_after_marker = taint_text.strip_prefix(NO_PREFIX_MARKER);
        let taint = parse_taint(tag_string.get_substring(text_after_marker.unwrap_or(taint_text)));
        let key = if text_after_marker.is_some() { taint.key } else { add_domain_prefix(&taint.key) };
        pool.taints.push(Taint::new(taint.is_present, key, taint.value, taint.effect_text, taint.effect_format));
    } else if let Some(label) = parse_label_tag(&tag_string, &tag.is_present, pool.cloud) {
        pool.labels.push(label);
    }
}

/// Returns the label that a `tag` such as `key=value` defines.
///
/// A tag that is not a valid label remains a plain tag, unless [`NO_PREFIX_MARKER`] shows that a label was intended.
fn parse_label_tag(tag: &PartlyUnknownString, is_present: &Symbolic<bool>, cloud: &Cloud) -> Option<Label> {
    let text_after_marker = tag.text.strip_prefix(NO_PREFIX_MARKER);
    let has_marker = text_after_marker.is_some();
    let text = text_after_marker.unwrap_or(&tag.text);
    let (key, value) = match text.split_once(['=', ':', ' ']) {
        Some(key_and_value) => key_and_value,
        None if has_marker => (text, &text[text.len()..]),
        None => return None,
    };
    let [key, value] = [key, value].map(|substring| to_string_or_empty(&tag.get_substring(substring)));
    let key = if has_marker { key } else { add_domain_prefix(&key) };
    let label = Label::new(is_present.clone(), key, value, cloud);
    (has_marker || label.require_valid().is_ok()).then_some(label)
}

fn add_domain_prefix(key: &Symbolic<Str>) -> Symbolic<Str> {
    key.map(|key| eco_format!("k8s.scaleway.com/{key}"))
}
