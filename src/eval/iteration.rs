//! Converts the value of `count` or `for_each` to iterations: one for each instance of a block.

use std::sync::Arc;

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::expr::convert_non_null;
use super::limits::MAX_INSTANCES;
use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::Attribute;
use crate::value::{
    Mapping, MappingEntry, Marks, Origin, REDACTED, ReferenceKind, SymbolId, Type, Unknown, UnknownReason, Value,
    ValueKind, convert_value,
};
use crate::workspace::MergedBlock;

/// The construct that repeats a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RepetitionMode {
    /// `count` of a resource or a module call.
    Count,
    /// `for_each` of a resource or a module call.
    ForEach,
    /// `for_each` of a `dynamic` block, which also accepts a list.
    Dynamic,
}

/// One iteration of a repeated block. If `count` or `for_each` is not fully known, a single iteration, called symbolic,
/// is evaluated instead of all those with unknown keys.
#[derive(Clone)]
pub(super) struct Iteration {
    /// The index or key in the instance's address. `None` for a symbolic iteration.
    pub instance_key: Option<Str>,
    /// The value of `each.key` or `count.index`.
    pub key: Value,
    /// The value of `each.value`.
    pub value: Value,
    /// A boolean that tells whether the iteration occurs. It can be unknown.
    pub presence: Value,
    /// For a symbolic iteration, the id of the collection that it iterates over.
    pub unknown_repetition_id: Option<SymbolId>,
}

impl Iteration {
    fn new_known(instance_key: Str, key: Value, value: Value) -> Self {
        let presence = Value::new(true, Origin::from_span(key.origin.span));
        Self { instance_key: Some(instance_key), key, value, presence, unknown_repetition_id: None }
    }

    /// Creates the iteration that represents the elements of `collection` that are unknown for `reason`.
    fn new_symbolic(collection: &Value, reason: &UnknownReason, mode: RepetitionMode) -> Self {
        // The ids derive from `collection`, so that blocks with the same `for_each` get equal keys and values.
        let collection_id = SymbolId::from_operation("each", [collection]);
        let make_unknown = |role: &str, ty: Type, is_never_null: bool| {
            let unknown = Unknown::new(reason.clone(), SymbolId::from_key((collection_id, role)), ty);
            Value::new(Unknown { is_never_null, ..unknown }, Origin::from_inputs(collection.origin.span, [collection]))
        };
        let collection_type = collection.get_type();
        let key_type = match (&collection_type, mode) {
            (Type::Set(element_type), _) => Type::clone(element_type),
            (_, RepetitionMode::Count) => Type::Number,
            (_, RepetitionMode::ForEach) => Type::String,
            (_, RepetitionMode::Dynamic) => Type::Any,
        };
        let key = make_unknown("key", key_type, true);
        // With `for_each = aws_subnet.nodes`, where that block's own `for_each` is unknown, `each.value` is the one
        // instance that represents all of its instances.
        let representative = collection.as_unknown().and_then(|unknown| unknown.representative_instance.clone());
        let value = representative.unwrap_or_else(|| match &collection_type {
            Type::Set(_) => key.clone(),
            Type::List(element_type) | Type::Map(element_type) => {
                make_unknown("value", Type::clone(element_type), false)
            }
            _ => make_unknown("value", Type::Any, false),
        });
        let presence = make_unknown("presence", Type::Bool, true);
        Self { instance_key: None, key, value, presence, unknown_repetition_id: Some(collection_id) }
    }

    /// Returns the object that `each` or the iterator of a `dynamic` block refers to, located at `span`.
    pub(crate) fn to_iterator_object(&self, span: Span) -> Value {
        let entries = vec![MappingEntry::new("key", self.key.clone()), MappingEntry::new("value", self.value.clone())];
        Value::new(Mapping::new_object(entries), Origin::from_span(span))
    }

    /// Returns the object that `count` refers to, located at `span`.
    pub(crate) fn to_count_object(&self, span: Span) -> Value {
        Value::new(Mapping::new_object(vec![MappingEntry::new("index", self.key.clone())]), Origin::from_span(span))
    }

    /// Returns the end of the instance's address in `mode`, such as `[0]`, `["gpu"]` or `[*]`.
    pub(crate) fn format_address_suffix(&self, mode: RepetitionMode) -> Str {
        match &self.instance_key {
            None => "[*]".into(),
            Some(_) if self.key.origin.has_any_mark(Marks::SENSITIVE) => eco_format!("[{REDACTED}]"),
            Some(index) if mode == RepetitionMode::Count => eco_format!("[{index}]"),
            Some(key) => eco_format!("[{key:?}]"),
        }
    }

    /// Returns the span of the key, if the user wrote it as a literal in a map of objects.
    pub(crate) fn find_literal_key_span(&self) -> Option<Span> {
        let origin = &self.key.origin;
        let is_literal_key = !origin.has_any_mark(Marks::COMPUTED) && origin.span.is_user_code();
        (is_literal_key && self.value.as_mapping().is_some()).then_some(origin.span)
    }
}

impl Evaluator<'_> {
    /// Returns the iterations for `argument`, which is the value of the `count` or `for_each` at `span`.
    ///
    /// An error is reported and gives one symbolic iteration, so that the block is still checked.
    pub(super) fn compute_iterations(
        &self,
        argument: &Value,
        mode: RepetitionMode,
        span: Span,
        scope: &EvalScope,
    ) -> Vec<Iteration> {
        let result = self.try_compute_iterations(argument, mode, span).and_then(|iterations| {
            if mode == RepetitionMode::Dynamic {
                // Rules compare nested blocks, such as taints, pairwise, so the cost is quadratic in their number.
                self.budget.consume_pairwise_comparison_steps(iterations.len(), span)?;
            } else {
                self.budget.add_instances(iterations.len(), span)?;
            }
            Ok(iterations)
        });
        result.unwrap_or_else(|error| {
            // An uncatchable error, such as an exceeded limit, gives a resource or a module call no instances. A
            // `dynamic` block still gets one symbolic iteration, so that its blocks count as unknown and not as absent.
            let needs_iteration = error.is_catchable() || mode == RepetitionMode::Dynamic;
            let unknown = self.report_error_as_unknown(error, scope);
            match unknown.find_unknown_reason() {
                Some(reason) if needs_iteration => vec![Iteration::new_symbolic(&unknown, &reason, mode)],
                _ => Vec::new(),
            }
        })
    }

    /// Like [`Self::compute_iterations`], but returns errors, and does not charge the budget for instances.
    pub(super) fn try_compute_iterations(
        &self,
        argument: &Value,
        mode: RepetitionMode,
        span: Span,
    ) -> EvalResult<Vec<Iteration>> {
        self.budget.consume_steps(1, span)?;
        if let ValueKind::Conditional(conditional) = &argument.kind {
            let if_true = self.try_compute_iterations(&conditional.if_true, mode, span);
            let if_false = self.try_compute_iterations(&conditional.if_false, mode, span);
            return match (if_true, if_false) {
                (Err(error), Err(_)) => Err(error),
                (if_true, if_false) => Ok(merge_iterations(
                    &conditional.condition,
                    &if_true.unwrap_or_default(),
                    if_false.unwrap_or_default(),
                    span,
                )),
            };
        }
        let (mut iterations, unknown_remainder) = if mode == RepetitionMode::Count {
            let iterations = compute_count_iterations(argument, span)?;
            self.budget.consume_steps(iterations.len(), span)?;
            (iterations, argument.find_unknown_reason())
        } else {
            self.compute_for_each_iterations(argument, mode, span)?
        };
        if let Some(reason) = unknown_remainder {
            iterations.push(Iteration::new_symbolic(argument, &reason, mode));
        }
        Ok(iterations)
    }

    /// Returns the iterations for the known elements of `collection`, and the reason if it may have more.
    fn compute_for_each_iterations(
        &self,
        collection: &Value,
        mode: RepetitionMode,
        span: Span,
    ) -> EvalResult<(Vec<Iteration>, Option<UnknownReason>)> {
        let members = self.collect_members(collection, span)?;
        // In a `for_each` over a set, each element is its own key. Terraform rejects a list, but poolint cannot always
        // tell a list from a set, so it accepts both.
        let is_value_key = mode == RepetitionMode::ForEach && collection.as_sequence().is_some();
        let has_string_keys = mode == RepetitionMode::ForEach || collection.as_mapping().is_some();
        let mut unknown_remainder = members.unknown_remainder;
        let mut iterations = Vec::new();
        for (index, (key, value)) in members.known.into_iter().enumerate() {
            let key = if is_value_key { value.clone() } else { key };
            if has_string_keys && let Some(instance_key) = convert_to_instance_key(&key) {
                iterations.push(Iteration::new_known(instance_key, key, value));
            } else if mode == RepetitionMode::Dynamic {
                iterations.push(Iteration::new_known(eco_format!("{index}"), key, value));
            } else if key.is_known() {
                let message = "invalid `for_each` argument: it must be a map, or a set of strings";
                return Err(EvalError::new(span, message, [&key]));
            } else if unknown_remainder.is_none() {
                unknown_remainder = key.find_unknown_reason();
            }
        }
        Ok((iterations, unknown_remainder))
    }
}

/// Returns the `count` argument of `block`, or else its `for_each` argument.
pub(super) fn find_repetition_argument<'m>(block: &MergedBlock<'m>) -> Option<(RepetitionMode, &'m Attribute)> {
    match block.get_attribute("count") {
        Some(count) => Some((RepetitionMode::Count, count)),
        None => Some((RepetitionMode::ForEach, block.get_attribute("for_each")?)),
    }
}

/// Returns `key` as a string, in which a placeholder of another tool, such as `{{ name }}`, keeps its text. Returns
/// `None` if `key` is unknown or not a primitive.
fn convert_to_instance_key(key: &Value) -> Option<Str> {
    convert_value(key, &Type::String).ok()?.restore_template_placeholder_text().as_str().cloned()
}

/// Returns the iterations for `count`, which are none if it is unknown.
fn compute_count_iterations(count: &Value, span: Span) -> EvalResult<Vec<Iteration>> {
    let count = convert_non_null(count, &Type::Number, span)?;
    let Some(number) = count.as_number() else { return Ok(Vec::new()) };
    let Some(instance_count) = number.to_i64().and_then(|integer| usize::try_from(integer).ok()) else {
        let message = eco_format!("invalid `count` argument: it must be a non-negative whole number, not {number}");
        return Err(EvalError::new(span, message, [&count]));
    };
    // One iteration over the limit is enough for the caller to report it.
    let iterations = (0..instance_count.min(MAX_INSTANCES + 1)).map(|index| {
        let key = Value::new(index, Origin::from_inputs(span, []).with_reference(span, ReferenceKind::Repetition));
        Iteration::new_known(eco_format!("{index}"), key.clone(), key)
    });
    Ok(iterations.collect())
}

/// Merges the iterations of the two branches of `condition`. Iterations with equal instance keys become one.
fn merge_iterations(
    condition: &Arc<Unknown>,
    if_true: &[Iteration],
    if_false: Vec<Iteration>,
    span: Span,
) -> Vec<Iteration> {
    let make_conditional = |true_value: &Value, false_value: &Value| {
        Value::new_conditional(condition, true_value, false_value, Origin::from_span(span))
    };
    let absent = Value::new(false, Origin::from_span(span));
    let mut index_by_key = FxHashMap::default();
    let mut merged = Vec::with_capacity(if_true.len());
    for (index, iteration) in if_true.iter().enumerate() {
        index_by_key.insert(&iteration.instance_key, index);
        merged.push(Iteration { presence: make_conditional(&iteration.presence, &absent), ..iteration.clone() });
    }
    for iteration in if_false {
        if let Some(&index) = index_by_key.get(&iteration.instance_key) {
            let true_iteration = &if_true[index];
            merged[index] = Iteration {
                key: make_conditional(&true_iteration.key, &iteration.key),
                value: make_conditional(&true_iteration.value, &iteration.value),
                presence: make_conditional(&true_iteration.presence, &iteration.presence),
                ..iteration
            };
        } else {
            merged.push(Iteration { presence: make_conditional(&absent, &iteration.presence), ..iteration });
        }
    }
    merged
}
