//! Evaluates `for` expressions, and lists the elements of a collection for every kind of loop.

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::branches::BranchStrategy;
use super::fallibility::Fallibility;
use super::limits::STEPS_PER_RETAINED_VALUE;
use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::{ForExpr, ForHeader};
use crate::value::{
    Mapping, MappingEntry, MappingKind, Origin, Sequence, SequenceKind, Type, Unknown, UnknownReason, Value, ValueKind,
};

/// The elements that a loop iterates over.
pub(super) struct CollectionMembers {
    /// The key and the value of each element that is known to exist.
    pub known: Vec<(Value, Value)>,
    /// Set if the collection may have more elements.
    pub unknown_remainder: Option<UnknownReason>,
}

/// The result of one iteration of a `for` expression.
struct ForElement {
    /// `None` if the expression builds a tuple.
    key: Option<Value>,
    value: Value,
}

impl Evaluator<'_> {
    /// Returns the elements of `collection`, which must not be conditional. Fails at `span` if it is not iterable.
    pub(super) fn collect_members(&self, collection: &Value, span: Span) -> EvalResult<CollectionMembers> {
        let origin = &collection.origin;
        let members = match &collection.kind {
            ValueKind::Sequence(sequence) => {
                let unknown_remainder = sequence.find_unknown_length_or_order_reason();
                let known = sequence.items.iter().enumerate().map(|(index, item)| {
                    let item = item.with_enclosing_value_origin(origin);
                    let key = if sequence.is_set() {
                        item.clone()
                    } else if let Some(reason) = &unknown_remainder {
                        Value::new(Unknown::new_unique(reason.clone()), Origin::from_span(span))
                    } else {
                        Value::new(index, Origin::from_inputs(span, []))
                    };
                    (key, item)
                });
                CollectionMembers { known: known.collect(), unknown_remainder }
            }
            ValueKind::Mapping(mapping) => {
                let known = mapping.entries().iter().map(|entry| {
                    (
                        self.replace_template_placeholders_with_unknowns(entry.to_key_value())
                            .with_enclosing_value_origin(origin),
                        entry.value.with_enclosing_value_origin(origin),
                    )
                });
                CollectionMembers { known: known.collect(), unknown_remainder: mapping.unknown_remainder.clone() }
            }
            ValueKind::Instance(instance_ref) => {
                return self.collect_members(&self.convert_instance_to_object(*instance_ref, span)?, span);
            }
            ValueKind::Unknown(unknown) => {
                CollectionMembers { known: Vec::new(), unknown_remainder: Some(unknown.reason.clone()) }
            }
            _ => {
                let description = collection.format_description();
                let message = eco_format!("iteration over non-iterable value: {description} is not a collection");
                return Err(EvalError::new(span, message, [collection]));
            }
        };
        self.budget.consume_steps(members.known.len(), span)?;
        Ok(members)
    }

    /// Returns the value of `for_expr`, which is at `span`.
    pub(super) fn evaluate_for(&self, for_expr: &ForExpr, span: Span, scope: &EvalScope) -> EvalResult {
        let collection = self.evaluate_expr(&for_expr.header.collection, scope)?;
        self.map_branches(&[collection], span, BranchStrategy::AllCombinations, &|operands| {
            self.evaluate_for_over_collection(for_expr, &operands[0], span, scope)
        })
    }

    /// Evaluates `for_expr` over `collection`, which is one branch of its collection expression.
    fn evaluate_for_over_collection(
        &self,
        for_expr: &ForExpr,
        collection: &Value,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let members = self.collect_members(collection, for_expr.header.collection.span)?;
        let origin = Origin::from_inputs(span, [collection]);
        if let Some(reason) = &members.unknown_remainder {
            self.record_fallibility(Fallibility::MayFail(reason.clone()));
            if members.known.is_empty() {
                return Ok(Value::new(Unknown { is_never_null: true, ..Unknown::new_unique(reason.clone()) }, origin));
            }
        }
        let (elements, conditions) = self.evaluate_for_elements(for_expr, members.known, span, scope)?;
        self.map_branches(&conditions, span, BranchStrategy::AllCombinations, &|conditions| {
            let unknown_remainder =
                members.unknown_remainder.clone().or_else(|| conditions.iter().find_map(Value::find_unknown_reason));
            let included_elements = elements
                .iter()
                .zip(conditions)
                .filter(|(_, condition)| condition.as_bool() == Some(true))
                .map(|(element, _)| element);
            let kind: ValueKind = if for_expr.key.is_some() {
                build_mapping(included_elements, for_expr.is_grouped, unknown_remainder, &origin)?.into()
            } else {
                let items = included_elements.map(|element| element.value.clone()).collect();
                Sequence::new(SequenceKind::Tuple, items, unknown_remainder).into()
            };
            Ok(Value::new(kind, origin.clone()))
        })
    }

    /// Evaluates the body of `for_expr` for each of `members` whose `if` clause is not false. Returns the results, and
    /// in the same order the values of the `if` clause, which are true or conditional.
    fn evaluate_for_elements(
        &self,
        for_expr: &ForExpr,
        members: Vec<(Value, Value)>,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult<(Vec<ForElement>, Vec<Value>)> {
        let origin = Origin::from_span(span);
        let true_value = Value::new(true, origin.clone());
        let false_value = Value::new(false, origin.clone());
        let mut elements = Vec::new();
        let mut conditions = Vec::new();
        for (key, value) in members {
            let scope = bind_loop_variables(&for_expr.header, key, value, scope);
            let condition = match &for_expr.filter {
                // `select_branch` turns an unknown into a conditional value, which `map_branches` can split on.
                Some(filter) => {
                    self.evaluate_as(filter, &Type::Bool, &scope)?.select_branch(&true_value, &false_value, &origin)
                }
                None => true_value.clone(),
            };
            if condition.as_bool() == Some(false) {
                continue;
            }
            let defer_if_conditional = |result| {
                if condition.as_bool().is_some() {
                    result
                } else {
                    self.record_catchable_error_as_possible_failure(result)
                }
            };
            let key = match &for_expr.key {
                Some(key) => {
                    // A key with a placeholder for another tool, such as `{{ name }}`, stays known, so its entry is
                    // kept.
                    Some(
                        defer_if_conditional(self.evaluate_as(key, &Type::String, &scope))?
                            .restore_template_placeholder_text(),
                    )
                }
                None => None,
            };
            let value = defer_if_conditional(self.evaluate_expr(&for_expr.value, &scope))?;
            elements.push(ForElement { key, value });
            conditions.push(condition);
            self.budget.consume_steps(STEPS_PER_RETAINED_VALUE, span)?;
        }
        Ok((elements, conditions))
    }
}

/// Returns `scope` with the loop variables of `header` bound to `key` and `value`.
pub(super) fn bind_loop_variables(header: &ForHeader, key: Value, value: Value, scope: &EvalScope) -> EvalScope {
    let scope = scope.with_binding(header.value_variable.clone(), value);
    match &header.key_variable {
        Some(name) => scope.with_binding(name.clone(), key),
        None => scope,
    }
}

/// Builds the object of a `for` expression from `elements`. If `is_grouped`, as with `...`, the values of each key form
/// a tuple; otherwise a duplicate key is an error.
fn build_mapping<'e>(
    elements: impl Iterator<Item = &'e ForElement>,
    is_grouped: bool,
    mut unknown_remainder: Option<UnknownReason>,
    origin: &Origin,
) -> EvalResult<Mapping> {
    let mut groups: FxHashMap<&Str, (&Value, Vec<Value>)> = FxHashMap::default();
    for element in elements {
        let Some(key) = &element.key else { continue };
        let Some(name) = key.as_str() else {
            unknown_remainder = unknown_remainder.or_else(|| key.find_unknown_reason());
            continue;
        };
        let (first_key, values) = groups.entry(name).or_insert((key, Vec::new()));
        if !is_grouped && !values.is_empty() {
            let message =
                eco_format!("duplicate object key: two items of this `for` expression produce the key `{name}`");
            return Err(EvalError::new(origin.span, message, [key, first_key]));
        }
        values.push(element.value.clone());
    }
    let entries = groups.into_iter().map(|(name, (key, mut values))| {
        let value = if is_grouped {
            Value::new(Sequence::new(SequenceKind::Tuple, values, unknown_remainder.clone()), origin.clone())
        } else {
            values.remove(0)
        };
        MappingEntry { key: name.clone(), key_origin: key.origin.clone(), value }
    });
    Ok(Mapping::new(MappingKind::Object, entries.collect(), unknown_remainder))
}
