//! Finds the keys of a node pool's settings that a public module silently ignores.
//!
//! poolint evaluates a built-in stub, a simplified copy under `rules/modules/`, in place of such a module. The stub
//! lists the keys that the module reads in a `poolint_settings` resource. CONTRIBUTING.md documents the arguments of
//! that resource.

use ecow::eco_format;

use super::adapter::Adapter;
use super::builder::ModelBuilder;
use super::dropped_keys::may_other_code_read_key;
use super::node_keys::affects_nodes;
use super::reader::BlockReader;
use super::resource_info;
use crate::model::IgnoredInput;
use crate::source::Str;
use crate::suggest::find_closest_match;
use crate::value::Value;
use crate::workspace::{Version, VersionRange};

const SETTINGS_RESOURCE_TYPE: &str = "poolint_settings";

/// The adapter for `poolint_settings` resources.
pub(super) const ADAPTER: Adapter = Adapter { pool_types: &[], other_types: &[SETTINGS_RESOURCE_TYPE], read_resources };

fn read_resources(builder: &mut ModelBuilder) {
    for block in builder.iter_resources(SETTINGS_RESOURCE_TYPE) {
        let module = builder.evaluator.get_module(block.resource.block.scope.module);
        if !module.is_stub_outdated {
            for settings in block.get_value("settings").collect_branches() {
                record_ignored_keys(builder, &block, settings);
            }
        }
    }
}

/// What a `poolint_settings` resource declares about the keys of one map of settings.
struct SettingsSchema<'v> {
    /// The keys that the module reads.
    read_keys: Vec<&'v str>,
    /// Whether `read_keys` has every key of every module version that the call allows.
    is_complete: bool,
    /// A map from each key that has no effect to the reason.
    ignored_keys: Value,
    /// A map from each obsolete key to its replacement.
    renamed_keys: Value,
}

impl SettingsSchema<'_> {
    /// Returns the reason that the entry `key = value` has no effect, with the key to use instead if there is one.
    fn diagnose_entry(&self, key: &Str, value: &Value) -> Option<(Str, Option<Str>)> {
        let ignore_reason = self.ignored_keys.as_mapping().and_then(|reasons| reasons.get(key));
        let new_key = self.renamed_keys.as_mapping().and_then(|new_keys| new_keys.get(key)?.as_str());
        if (ignore_reason.is_some() || new_key.is_some()) && value.is_empty() {
            return None;
        }
        if let Some(new_key) = new_key {
            return Some((eco_format!("this version of the module names it `{new_key}`"), Some(new_key.clone())));
        }
        if let Some(reason) = ignore_reason {
            return Some((reason.as_str()?.clone(), None));
        }
        if self.read_keys.contains(&key.as_str()) {
            return None;
        }
        let suggestion = find_closest_match(key, self.read_keys.iter().copied()).map(Str::from);
        // An incomplete list proves nothing about an unlisted key, unless that key looks like a typo of a listed one.
        if !self.is_complete && suggestion.is_none() {
            return None;
        }
        Some(("the module does not read this key".into(), suggestion))
    }
}

/// Records the keys of the map `settings` that have no effect according to `block`, a `poolint_settings` resource.
fn record_ignored_keys(builder: &mut ModelBuilder, block: &BlockReader, settings: &Value) {
    let Some(mapping) = settings.as_mapping().filter(|mapping| !mapping.entries().is_empty()) else { return };
    let current_keys = block.get_value("read");
    if current_keys.is_null() || !current_keys.is_known() {
        return;
    }
    // `read_earlier` lists the keys that only older module versions read. A module call with no upper version bound may
    // have been written for such a version, so those keys are not reported for that call.
    let version_upper_bound = get_version_upper_bound(builder, block);
    let is_unpinned = version_upper_bound == Some(VersionRange::ANY.end);
    let earlier_keys = is_unpinned.then(|| block.get_value("read_earlier"));
    let key_lists = std::iter::once(&current_keys).chain(&earlier_keys).filter_map(Value::as_sequence);
    let schema = SettingsSchema {
        read_keys: key_lists.flat_map(|list| &list.items).filter_map(Value::as_str).map(Str::as_str).collect(),
        ignored_keys: block.get_value("ignored"),
        is_complete: is_key_list_complete(block, version_upper_bound),
        renamed_keys: block.get_value("renamed"),
    };
    let always_affects_nodes = block.get_value("affects_nodes").as_bool() == Some(true);

    for entry in mapping.entries().iter().filter(|entry| !entry.value.is_null()) {
        // The finding points to the key if the user wrote it. If the stub builds `settings` from its own variables, the
        // key is in the stub, so the finding points to the value that the user passed.
        let origin = if entry.key_origin.span.is_user_code() {
            &entry.key_origin
        } else if entry.value.is_never_null() && entry.value.origin.span.is_user_code() {
            &entry.value.origin
        } else {
            continue;
        };
        let Some((reason, suggestion)) = schema.diagnose_entry(&entry.key, &entry.value) else { continue };
        let value_origin = entry.value.with_enclosing_value_origin(&settings.origin).origin;
        // The key is not reported if other code may read it from the same local or variable.
        if may_other_code_read_key(builder.module_tree, &entry.key, &value_origin, None) {
            continue;
        }
        builder.model.ignored_inputs.push(IgnoredInput {
            resource: resource_info::from_module(builder.evaluator, block.resource.block.scope.module),
            key: entry.key.clone(),
            origin: origin.clone().with_enclosing_value_origin(&settings.origin),
            affects_nodes: always_affects_nodes || affects_nodes(&entry.key, suggestion.as_deref()),
            reason,
            suggestion,
            type_span: None,
        });
    }
}

/// Returns the exclusive upper bound of the module versions that the user's call to the stub of `block` allows.
///
/// Calls from one stub to another do not count.
fn get_version_upper_bound(builder: &ModelBuilder, block: &BlockReader) -> Option<Version> {
    let ancestors = builder.evaluator.iter_ancestors(block.resource.block.scope.module);
    let outermost_stub = ancestors.take_while(|instance| instance.module.is_stub).last()?;
    Some(outermost_stub.versions?.end)
}

/// Returns `true` if the `read` argument of `block` has every key of every module version below `version_upper_bound`.
///
/// `complete = true` in `block` declares that `read` has every key. If `block` also sets `complete_before`, that
/// declaration covers only the module versions below `complete_before`.
fn is_key_list_complete(block: &BlockReader, version_upper_bound: Option<Version>) -> bool {
    let complete_before = block.get_value("complete_before").as_str().and_then(|version| Version::parse(version));
    let allows_newer_version = match (complete_before, version_upper_bound) {
        (Some(complete_before), Some(upper_bound)) => upper_bound > complete_before,
        _ => false,
    };
    block.get_bool("complete").as_known() == Some(&Some(true)) && !allows_newer_version
}
