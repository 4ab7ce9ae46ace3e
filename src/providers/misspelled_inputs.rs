//! Finds the inputs of a Terragrunt unit that are probably typos of variables. Terraform ignores them without an error.

use super::builder::ModelBuilder;
use super::node_keys::affects_nodes;
use super::resource_info;
use crate::eval::Evaluator;
use crate::model::{IgnoredInput, Model};
use crate::suggest::find_closest_match;
use crate::value::{Origin, ReferenceKind, Value, ValueKind};
use crate::workspace::TerragruntUnit;

/// The maximum number of origins that are searched for a reference to one variable.
const MAX_VISITED_ORIGIN_COUNT: usize = 100_000;

/// Records each undeclared input of `unit` whose name is close to that of an unset variable which feeds a node pool.
pub(super) fn record_misspelled_inputs(builder: &mut ModelBuilder, unit: &TerragruntUnit) {
    let evaluator = builder.evaluator;
    let module = evaluator.get_module(Evaluator::ROOT).module;
    // A stub declares only some variables of the real module.
    if module.is_stub || builder.model.pools.is_empty() || !module.are_all_declarations_parsed() {
        return;
    }
    for entry in unit.iter_module_specific_inputs() {
        let Some(variable_name) = find_closest_match(&entry.key, module.iter_variable_names()) else { continue };
        if entry.value.is_null()
            || module.may_use_variable(&entry.key)
            || evaluator.may_assign_root_variable(variable_name)
            || !feeds_pool(&builder.model, variable_name)
        {
            continue;
        }
        builder.model.ignored_inputs.push(IgnoredInput {
            resource: resource_info::from_module(evaluator, Evaluator::ROOT),
            key: entry.key.clone(),
            origin: entry.key_origin.clone(),
            reason: "the unit's module declares no such variable".into(),
            suggestion: Some(variable_name.into()),
            type_span: None,
            affects_nodes: affects_nodes(&entry.key, Some(variable_name)),
        });
    }
}

/// Returns `true` if an argument of a node pool in `model` is computed from `var.<variable_name>`, or if the name
/// denotes a collection of node pools, whose empty default leaves no pool to refer to it.
fn feeds_pool(model: &Model, variable_name: &str) -> bool {
    if ["pools", "node_groups"].iter().any(|suffix| variable_name.ends_with(suffix)) {
        return true;
    }
    let mut pending_values: Vec<&Value> =
        model.pools.iter().flat_map(|pool| &pool.arguments).map(|argument| &argument.value).collect();
    let mut pending_origins: Vec<&Origin> = Vec::new();
    while let Some(value) = pending_values.pop() {
        pending_origins.push(&value.origin);
        match &value.kind {
            ValueKind::Conditional(conditional) => pending_values.extend([&conditional.if_true, &conditional.if_false]),
            ValueKind::Sequence(sequence) => pending_values.extend(&sequence.items),
            ValueKind::Mapping(mapping) => pending_values.extend(mapping.entries().iter().map(|entry| &entry.value)),
            _ => {}
        }
    }
    for _ in 0..MAX_VISITED_ORIGIN_COUNT {
        let Some(origin) = pending_origins.pop() else { break };
        let mut references = origin.collect_dataflow_path().into_iter();
        if references.any(|reference| matches!(&reference.kind, ReferenceKind::Variable(name) if name == variable_name))
        {
            return true;
        }
        pending_origins.extend(origin.iter_inputs());
    }
    false
}
