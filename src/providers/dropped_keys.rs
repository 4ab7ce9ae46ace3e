//! Finds the keys of node pool settings that Terraform silently drops because a variable's `object` type lacks them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::node_keys::affects_nodes;
use crate::discovery::ModuleTree;
use crate::model::{IgnoredInput, ResourceInfo};
use crate::source::{SourceKind, Span, Str};
use crate::suggest::find_closest_match;
use crate::value::{Origin, ReferenceKind, Value};

/// Records each dropped key once, although several arguments may come from the object that had it.
pub(super) struct DroppedKeyRecorder<'e, 'w> {
    module_tree: &'e ModuleTree<'w>,
    visited_key_spans: FxHashSet<Span>,
}

impl<'e, 'w> DroppedKeyRecorder<'e, 'w> {
    /// Returns a recorder for the root module of `module_tree`.
    pub(crate) fn new(module_tree: &'e ModuleTree<'w>) -> Self {
        Self { module_tree, visited_key_spans: FxHashSet::default() }
    }

    /// Appends to `ignored_inputs` the keys that type conversions dropped from the objects that `argument` was read
    /// from. `argument` is the value of an argument of the node pool `resource`.
    pub(crate) fn record_dropped_keys(
        &mut self,
        argument: &Value,
        resource: &Arc<ResourceInfo>,
        ignored_inputs: &mut Vec<IgnoredInput>,
    ) {
        for dropped in argument.collect_branches().iter().flat_map(|branch| branch.origin.collect_dropped_keys()) {
            for (key, key_origin) in &dropped.keys {
                if !key_origin.span.is_user_code() || !self.visited_key_spans.insert(key_origin.span) {
                    continue;
                }
                let suggestion = find_closest_match(key, dropped.declared_keys.iter().map(Str::as_str)).map(Str::from);
                // Several modules may receive the same module output, each with an `object` type that declares only the
                // keys that it needs. So a key of an output is reported only if it looks like a typo of a declared key.
                if suggestion.is_none()
                    && (is_from_output(&dropped.object_origin) || is_from_output(&dropped.outermost_value_origin))
                {
                    continue;
                }
                if may_other_code_read_key(self.module_tree, key, &dropped.object_origin, Some(dropped.type_span)) {
                    continue;
                }
                ignored_inputs.push(IgnoredInput {
                    resource: Arc::clone(resource),
                    key: key.clone(),
                    origin: key_origin.clone().with_enclosing_value_origin(&dropped.object_origin),
                    reason: "the variable's `object` type has no such attribute".into(),
                    affects_nodes: affects_nodes(key, suggestion.as_deref()),
                    suggestion,
                    type_span: Some(dropped.type_span),
                });
            }
        }
    }
}

fn is_from_output(origin: &Origin) -> bool {
    origin.collect_dataflow_path().iter().any(|reference| matches!(reference.kind, ReferenceKind::Output(_)))
}

/// Returns `true` if other code in `module_tree` may read `key` from the object at `object_origin`.
///
/// Other code can read the object if it is passed by reference, such as `local.pools`, but not if it is written inline.
/// `type_span` is the type constraint that drops `key`. The module that contains that constraint never receives `key`,
/// so it is not searched.
pub(super) fn may_other_code_read_key(
    module_tree: &ModuleTree,
    key: &str,
    object_origin: &Origin,
    type_span: Option<Span>,
) -> bool {
    // `modules[0]` is the root module. The files that a Terragrunt unit adds to a remote module read its variables.
    let root_module = module_tree.modules[0];
    let unit = root_module.terragrunt_unit.as_deref();
    if let Some(unit) = unit
        && root_module.source_kind == SourceKind::External
    {
        let user_files = root_module.files.iter().filter(|file| file.source.make_span(0..0).is_user_code());
        if user_files.chain(&unit.omitted_files).any(|file| file.may_read_key(key)) {
            return true;
        }
    }
    let is_passed_by_reference = object_origin
        .collect_dataflow_path()
        .into_iter()
        .chain(object_origin.iter_inputs().flat_map(Origin::collect_dataflow_path))
        .any(|reference| reference.span.is_user_code() && reference.kind != ReferenceKind::Argument);
    if !is_passed_by_reference {
        return false;
    }
    if unit.is_some_and(|unit| unit.config.parsed_files.iter().any(|file| file.may_read_key(key))) {
        return true;
    }
    module_tree.modules.iter().filter(|module| module.source_kind == SourceKind::User).any(|module| {
        let drops_key = type_span.is_some_and(|span| module.files.iter().any(|file| file.source.id == span.file));
        !drops_key && module.files.iter().any(|file| file.may_read_key(key))
    })
}
