//! Reads node selector requirements, which have the same format in workloads and in NodePools.

use crate::model::{LabelRequirement, SelectorOperator, Symbolic};
use crate::providers::reader::{BlockReader, to_optional_string, to_string_or_empty};

/// Returns a requirement for each nested block or object `name` in `parent`, from its `key`, `operator` and `values`.
pub(super) fn read_match_expressions(parent: &BlockReader, name: &str) -> Vec<LabelRequirement> {
    parent.get_blocks(name).iter().map(read_match_expression).collect()
}

fn read_match_expression(expression: &BlockReader) -> LabelRequirement {
    let operator_text = to_string_or_empty(&expression.get_value("operator"));
    let operator = operator_text.and_then(|text, origin| match SelectorOperator::parse(text) {
        Some(operator) => Symbolic::new(operator, origin.clone()),
        None => Symbolic::new_unmodeled("the `operator` of a requirement is missing or invalid", origin.clone()),
    });
    let values = expression
        .get_list_items("values")
        .iter()
        .map(|item| item.is_present.if_else(&to_optional_string(&item.value), &Symbolic::new_unset()))
        .collect();
    LabelRequirement {
        is_present: expression.is_present(),
        key: to_string_or_empty(&expression.get_value("key")),
        operator,
        values,
        collection_origin: expression.get_value("values").origin,
    }
}

/// Returns an equality requirement for each entry of the map argument `name` of `parent`, unless it is null.
pub(super) fn read_selector_map(parent: &BlockReader, name: &str) -> Vec<LabelRequirement> {
    let mut requirements = Vec::new();
    for (key, item) in parent.get_entries(name) {
        if item.value.is_null() {
            continue;
        }
        let is_set =
            Symbolic::from_value(&item.value, &|branch| Symbolic::new(!branch.is_null(), branch.origin.clone()));
        requirements.push(LabelRequirement {
            is_present: item.is_present.logical_and(&is_set),
            key: to_string_or_empty(&key),
            operator: Symbolic::known_without_origin(SelectorOperator::In),
            values: vec![to_optional_string(&item.value)],
            collection_origin: parent.get_value(name).origin,
        });
    }
    requirements
}
