//! The state of one call of a built-in function: its arguments, constructors for its result, and access to the budget,
//! which limits the number of evaluation steps.

use ecow::eco_format;

use super::signature::{CallError, CallResult, Function, SignatureType};
use crate::eval::branches::BranchStrategy;
use crate::eval::limits::MAX_VALUE_NODE_COUNT;
use crate::eval::{EvalError, EvalScope, Evaluator};
use crate::value::{Number, Origin, Sequence, Type, Unknown, Value, ValueKind};

/// One call of a built-in function.
pub(super) struct CallContext<'c, 'w> {
    pub function: &'c Function,
    /// The arguments, converted to the parameter types. No argument is a `ConditionalValue` (two branches on an unknown
    /// condition), but an element of one can be.
    pub arguments: &'c [Value],
    /// The origin of each value that the call creates. A value that it passes through keeps its origin.
    pub origin: Origin,
    pub evaluator: &'c Evaluator<'w>,
    pub scope: &'c EvalScope,
}

impl CallContext<'_, '_> {
    /// Returns a value of `kind` with the origin of this call.
    pub(crate) fn make_value(&self, kind: impl Into<ValueKind>) -> Value {
        Value::new(kind, self.origin.clone())
    }

    /// Returns a `list(string)` of `items` with the origin of this call.
    pub(crate) fn make_string_list(&self, items: Vec<Value>) -> Value {
        self.make_value(Sequence::new_list(Type::String, items))
    }

    /// Returns an unknown of the function's return type, without recording that the call can fail.
    pub(crate) fn build_unknown_result(&self) -> Unknown {
        let unknown = Unknown::from_operation(self.function.name, self.arguments, self.function.return_type.to_type());
        Unknown { is_never_null: self.function.return_type != SignatureType::Any, ..unknown }
    }

    /// Returns an unknown of the function's return type, and records that the call can fail.
    pub(crate) fn make_unknown(&self) -> Value {
        self.make_unknown_value_that_may_fail(self.build_unknown_result())
    }

    /// Like [`Self::make_unknown`], but the result keeps the [`find_representative_instance`] of `collection`.
    pub(crate) fn make_unknown_collection(&self, collection: &Value) -> Value {
        let representative_instance = find_representative_instance(collection).cloned();
        self.make_unknown_value_that_may_fail(Unknown { representative_instance, ..self.build_unknown_result() })
    }

    /// Returns `unknown` with the origin of this call, and records that the call can fail.
    pub(crate) fn make_unknown_value_that_may_fail(&self, unknown: Unknown) -> Value {
        self.evaluator.make_unknown_value_that_may_fail(unknown, self.origin.clone())
    }

    /// Records that the call can fail depending on `operand`, unless `operand` is fully known.
    pub(crate) fn record_possible_failure(&self, operand: &Value) {
        self.evaluator.record_possible_failure(operand);
    }

    /// Records that the call can fail if the unknown `operand` may be null.
    pub(crate) fn record_possible_failure_if_nullable(&self, operand: &Value) {
        if !operand.is_never_null() {
            self.record_possible_failure(operand);
        }
    }

    /// Returns the argument at `index`, or an error if it is not a known string.
    pub(crate) fn get_string(&self, index: usize) -> CallResult<&str> {
        Ok(self.arguments[index].as_str().ok_or("a string is required")?)
    }

    /// Returns the argument at `index`, or an error if it is not a known number.
    pub(crate) fn get_number(&self, index: usize) -> CallResult<&Number> {
        Ok(self.arguments[index].as_number().ok_or("a number is required")?)
    }

    /// Returns the argument at `index`, or an error if it is not a known 64-bit integer.
    pub(crate) fn get_integer(&self, index: usize) -> CallResult<i64> {
        let number = self.get_number(index)?;
        Ok(number.to_i64().ok_or_else(|| eco_format!("a whole number is required, but the value is {number}"))?)
    }

    /// Applies [`list_known_items`] to the argument at `index`.
    pub(crate) fn get_known_items(&self, index: usize) -> Vec<Value> {
        list_known_items(&self.arguments[index])
    }

    /// Returns `list[index]`, which is unknown if the length of `list` is.
    pub(crate) fn get_item(&self, list: &Value, index: usize) -> CallResult {
        self.get_index(list, &Value::new(index, Origin::from_span(self.origin.span)))
    }

    /// Returns `collection[key]`.
    pub(crate) fn get_index(&self, collection: &Value, key: &Value) -> CallResult {
        Ok(self.evaluator.get_index(collection, key, self.origin.span)?)
    }

    /// Calls the built-in function `name` with `arguments`, at the span of this call.
    pub(crate) fn call_function(&self, name: &str, arguments: &[Value]) -> CallResult {
        Ok(self.evaluator.call_by_name(name, arguments, self.origin.span, self.scope)?)
    }

    /// Calls `operation` for each combination of the branches of `operands`, and joins the results.
    pub(crate) fn map_branches(&self, operands: &[Value], operation: &dyn Fn(&[Value]) -> CallResult) -> CallResult {
        let span = self.origin.span;
        Ok(self.evaluator.map_branches(operands, span, BranchStrategy::AllCombinations, &|operands| {
            operation(operands).map_err(|error| error.into_eval_error(self.function, self.arguments, span))
        })?)
    }

    /// Concatenates the strings `segments`, which can be unknown. The result has the marks of every argument.
    pub(crate) fn concatenate_strings(&self, segments: &[Value]) -> CallResult {
        let text = self.evaluator.concatenate_strings(segments, self.origin.span)?;
        Ok(text.with_marks_added(self.origin.marks))
    }

    /// Returns the error for a result that exceeds the size or depth limit.
    pub(crate) fn build_value_too_large_error(&self) -> CallError {
        EvalError::new_value_too_large(self.origin.span).into()
    }

    /// Fails if a result with `node_count` nodes exceeds the size limit.
    pub(crate) fn check_result_size_limit(&self, node_count: usize) -> CallResult<()> {
        if node_count > MAX_VALUE_NODE_COUNT as usize { Err(self.build_value_too_large_error()) } else { Ok(()) }
    }

    /// Charges the budget `step_count` steps.
    pub(crate) fn consume_steps(&self, step_count: usize) -> CallResult<()> {
        Ok(self.evaluator.budget.consume_steps(step_count, self.origin.span)?)
    }

    /// Fails if `value_count` exceeds the size limit, and otherwise charges the budget one step for each value. Call it
    /// before allocating the values.
    pub(crate) fn check_size_and_consume_steps(&self, value_count: usize) -> CallResult<()> {
        self.check_result_size_limit(value_count)?;
        self.consume_steps(value_count)
    }

    /// Like [`Self::check_size_and_consume_steps`], for a string of `byte_count` bytes.
    pub(crate) fn check_byte_size_and_consume_steps(&self, byte_count: usize) -> CallResult<()> {
        self.check_size_and_consume_steps(byte_count / Value::BYTES_PER_NODE)
    }
}

/// Returns the elements that `list` is known to have, which are none unless it is a sequence.
pub(super) fn list_known_items(list: &Value) -> Vec<Value> {
    let Some(sequence) = list.as_sequence() else { return Vec::new() };
    sequence.items.iter().map(|item| item.with_enclosing_value_origin(&list.origin)).collect()
}

/// If `collection` holds the instances of a block with an unknown `count` or `for_each`, returns the single instance
/// that poolint evaluates instead of all of them, such as `aws_subnet.nodes[*]`.
pub(super) fn find_representative_instance(collection: &Value) -> Option<&Value> {
    collection.as_unknown()?.representative_instance.as_ref()
}
