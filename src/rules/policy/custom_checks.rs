//! Runs the `check` blocks of the policy. Each is a rule under its own name.

use crate::config::{CustomCheck, PolicyEvaluator, PoolContext};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::source::Str;
use crate::value::{Marks, Value};

/// The `pool.*` fields that locate a declaration. They are left out of fingerprints, which must survive moves and new
/// environments.
const LOCATION_FIELDS: [&str; 4] = ["environment", "var_files", "file", "line"];

/// Runs the `check` block on every node pool.
pub(in crate::rules) fn run_custom_check(cx: &mut RuleContext, check: &CustomCheck) {
    let evaluator = cx.policy_evaluator;
    for pool in cx.model.iter_pools_after_apply() {
        let when = check.scope.when.as_ref();
        // A `PoolContext` supplies the `pool.*` fields for one VM size of the pool.
        let contexts = evaluator.build_contexts_per_vm_size(
            pool,
            check.assertion.depends_on_vm_size() || when.is_some_and(|when| when.depends_on_vm_size()),
        );
        let mut conditions = Vec::new();
        for context in &contexts {
            let is_applicable = when.map_or_else(
                || Symbolic::known_without_origin(true),
                |when| evaluator.evaluate_condition(when, context),
            );
            if is_applicable.as_known() != Some(&false) {
                conditions.push((context, is_applicable, evaluator.evaluate_condition(&check.assertion, context)));
            }
        }
        let result = PathCondition::explore_paths(Vec::new(), &|path_condition| {
            path_condition.assume_true(&pool.resource.exists)?;
            for (context, is_applicable, is_satisfied) in &conditions {
                if *path_condition.require_known(is_applicable)? && !*path_condition.require_known(is_satisfied)? {
                    return Ok(Some(build_assertion_finding(evaluator, check, context)));
                }
            }
            Ok(None)
        });
        cx.record_policy_result(&pool.resource, check.scope.header_span, result);
    }
}

fn build_assertion_finding(evaluator: &PolicyEvaluator, check: &CustomCheck, context: &PoolContext) -> FindingBuilder {
    let assertion = &check.assertion;
    let custom_message = check.message.as_ref().and_then(|message| evaluator.render_message(message, context));
    let message = custom_message
        .map_or_else(|| format!("{} fails `{}`", context.pool.resource.display_name, assertion.text), String::from);
    let mut finding = FindingBuilder::new(message).with_severity(check.severity.unwrap_or(Severity::Error));
    let mut offending_values = Vec::new();
    for field in &assertion.fields {
        let (value, label) = (field.get_value(context), Str::from(format!("`pool.{}`", field.name)));
        if !LOCATION_FIELDS.contains(&field.name) {
            offending_values.push(format!("{}={}", field.name, value.to_json().unwrap_or_default()));
            finding.is_sensitive |= value.get_deep_marks().contains(Marks::SENSITIVE);
        }
        // If the assertion reads one `pool.*` field and its value has no elements, the finding points to that value.
        // With several fields or elements, it is not known which to edit, so each is only a related location.
        let elements = collect_elements(&value);
        if elements.is_empty() && assertion.fields.len() == 1 {
            finding = finding.add_primary_label(&value.origin, label);
        } else {
            for element in elements.into_iter().chain([&value]) {
                finding = finding.add_related_location(&element.origin);
            }
        }
    }
    finding
        .add_policy_label(assertion.get_span(), "this assertion is false")
        .with_fingerprint_key(offending_values.join(" "))
        .with_help("change the node pool so that the assertion is true")
}

fn collect_elements(value: &Value) -> Vec<&Value> {
    let items = value.as_sequence().into_iter().flat_map(|list| &list.items);
    items.chain(value.as_mapping().into_iter().flat_map(|map| map.entries()).map(|entry| &entry.value)).collect()
}
