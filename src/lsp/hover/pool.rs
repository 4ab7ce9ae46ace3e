//! The hover text for a node pool: the values of its `pool.*` fields.

use super::markdown::{format_code_span, format_section};
use crate::analysis::{AnalysisSession, EvaluatedModel};
use crate::config::{PoolContext, PoolField};
use crate::source::Span;
use crate::value::{Marks, REDACTED};

const HOVER_FIELDS: [&str; 12] = [
    "name",
    "vm_sizes",
    "min_nodes",
    "max_nodes",
    "max_pods",
    "zones",
    "system",
    "spot",
    "labels",
    "taints",
    "subnets",
    "kubernetes_version",
];

/// The JSON values that mean that a field is unset. Such a field is omitted.
const UNSET_JSON_VALUES: [&str; 4] = ["null", "false", "[]", "{}"];

/// Returns the span and the Markdown text of each node pool in `evaluated_model` that is declared at `cursor`.
pub(super) fn build_sections(
    session: &AnalysisSession,
    evaluated_model: &EvaluatedModel,
    cursor: Span,
) -> Vec<(Span, String)> {
    let Some((policy_evaluator, _)) = session.build_policy_evaluator(evaluated_model) else { return Vec::new() };
    let mut sections = Vec::new();
    for pool in evaluated_model.model.iter_pools_after_apply() {
        let resource = &pool.resource;
        let mut spans = resource.declaration_spans.iter().chain([&resource.span]);
        let Some(&span) = spans.find(|span| span.contains(cursor)) else { continue };
        let mut items = Vec::new();
        if resource.exists.require_constant().is_err() {
            items.push("may not exist".into());
        }
        let context = policy_evaluator.build_pool_context(pool);
        items.extend(HOVER_FIELDS.iter().filter_map(|name| format_field(name, &context)));
        sections.push((span, format_section(&format_code_span(&resource.address), items)));
    }
    sections
}

/// Returns the list item for the field `name` of the node pool in `context`, or `None` if the field is unset.
fn format_field(name: &str, context: &PoolContext) -> Option<String> {
    let value = PoolField::from_name(name)?.get_value(context);
    let display_text = match value.find_unknown_reason() {
        _ if value.get_deep_marks().contains(Marks::SENSITIVE) => REDACTED.into(),
        Some(reason) => format!("unknown ({})", format_code_span(&reason.name)),
        None => format_code_span(&value.to_json().filter(|json| !UNSET_JSON_VALUES.contains(&json.as_str()))?),
    };
    Some(format!("{}: {display_text}", name.replace('_', " ")))
}
