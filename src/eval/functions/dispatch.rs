//! Evaluates a function call: finds the signature, prepares the arguments, runs the function, and charges its cost to
//! the budget, which limits the number of evaluation steps.

use ecow::eco_format;

use super::call_context::CallContext;
use super::signature::Function;
use super::{find_function, find_terragrunt_function, strip_core_namespace};
use crate::eval::branches::BranchStrategy;
use crate::eval::{EvalError, EvalResult, EvalScope, Evaluator, make_unique_unknown};
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{Origin, Unknown, UnknownKind, Value, ValueKind};

impl Evaluator<'_> {
    /// Returns the value of the call `name(arguments)` at `span`. If `expands_final_argument`, the last argument is
    /// followed by `...`.
    pub(in crate::eval) fn evaluate_call(
        &self,
        name: &str,
        arguments: &[Expr],
        expands_final_argument: bool,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let name = strip_core_namespace(name);
        // These two take unevaluated arguments.
        match name {
            "try" if !expands_final_argument => return self.call_try(arguments, span, scope),
            "can" if !expands_final_argument => return self.call_can(arguments, span, scope),
            _ => {}
        }
        let arguments = self.evaluate_all(arguments, scope)?;
        let terragrunt_function = if self.terragrunt.is_some() { find_terragrunt_function(name) } else { None };
        let Some(function) = terragrunt_function.or_else(|| find_function(name)) else {
            return Ok(self.make_unsupported_call_result(name, &arguments, span, scope));
        };
        if expands_final_argument && let Some((final_argument, leading_arguments)) = arguments.split_last() {
            return self.map_branches(
                std::slice::from_ref(final_argument),
                span,
                BranchStrategy::AllCombinations,
                &|operands| self.apply_with_expanded_argument(function, leading_arguments, &operands[0], span, scope),
            );
        }
        // In `replace(text, "{{ name }}", value)`, the placeholder is the text to search for. So the function receives
        // each placeholder as written, and only those that remain in the result become unknown.
        if function.receives_template_placeholder(&arguments) {
            let arguments: Vec<_> = arguments.into_iter().map(Value::restore_template_placeholder_text).collect();
            return Ok(self
                .replace_template_placeholders_with_unknowns(self.apply_function(function, &arguments, span, scope)?));
        }
        self.apply_function(function, &arguments, span, scope)
    }

    /// Returns the unknown for a call of the function `name`, which poolint does not implement.
    fn make_unsupported_call_result(&self, name: &str, arguments: &[Value], span: Span, scope: &EvalScope) -> Value {
        // In a template or a var file, `name` may be part of a sensitive value, so it is left out of the reason.
        let is_in_data_file = self.is_in_user_file(span)
            && !self.get_module(scope.module).module.files.is_empty()
            && !self.is_in_module_file(scope.module, span);
        let result = if is_in_data_file {
            let description = "a template or var file calls a function that poolint does not evaluate";
            make_unique_unknown(UnknownKind::NotModeled, description, span)
        } else {
            make_unique_unknown(UnknownKind::Function, name, span)
        };
        self.record_possible_failure(&result);
        Value::new(result.kind, Origin::from_inputs(span, arguments))
    }

    /// Calls `function` with `leading_arguments` followed by the elements of `list`.
    fn apply_with_expanded_argument(
        &self,
        function: &Function,
        leading_arguments: &[Value],
        list: &Value,
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let mut arguments = leading_arguments.to_vec();
        if let Some(sequence) = list.as_sequence()
            && sequence.find_unknown_length_or_order_reason().is_none()
        {
            arguments.extend(sequence.items.iter().map(|item| item.with_enclosing_value_origin(&list.origin)));
            return self.apply_function(function, &arguments, span, scope);
        }
        if list.is_known() {
            let message = eco_format!(
                "invalid expanding argument value: `...` requires a tuple, list or set, but the value is {}",
                list.format_description()
            );
            return Err(EvalError::new(span, message, [list]));
        }
        arguments.push(list.clone());
        let unknown = Unknown::from_operation(function.name, &arguments, function.return_type.to_type());
        Ok(self.make_unknown_value_that_may_fail(unknown, Origin::from_inputs(span, &arguments)))
    }

    /// Calls the built-in function `name` with `arguments`, as if the call were at `span`.
    pub(in crate::eval) fn call_by_name(
        &self,
        name: &str,
        arguments: &[Value],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let function = find_function(name).expect("callers pass the name of a built-in function");
        self.apply_function(function, arguments, span, scope)
    }

    /// Calls `function` with the evaluated `arguments`, for the call at `span`.
    pub(super) fn apply_function(
        &self,
        function: &Function,
        arguments: &[Value],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        let strategy = if function.return_type.is_number_or_string() {
            BranchStrategy::SingleConditionOnly
        } else {
            BranchStrategy::AllCombinations
        };
        let apply = || {
            self.map_branches(arguments, span, strategy, &|arguments| {
                self.apply_to_branch(function, arguments, span, scope)
            })
        };
        if function.is_impure { apply() } else { self.apply_cached(function.name, arguments, span, apply) }
    }

    /// Calls `function` with `arguments`, none of which is a conditional value.
    fn apply_to_branch(&self, function: &Function, arguments: &[Value], span: Span, scope: &EvalScope) -> EvalResult {
        let converted_arguments = self.convert_arguments(function, arguments, span)?;
        self.consume_argument_steps(function, &converted_arguments, span)?;
        let call = CallContext {
            function,
            arguments: &converted_arguments,
            origin: Origin::from_inputs(span, &converted_arguments),
            evaluator: self,
            scope,
        };
        let result = if function.can_run_with(&converted_arguments) {
            (function.implementation)(&call).map_err(|error| error.into_eval_error(function, arguments, span))?
        } else {
            call.make_unknown()
        };
        self.budget.consume_steps(count_created_values(&result, span), span)?;
        Ok(result)
    }

    /// Checks the number of `arguments`, and converts each to the type of its parameter in `function`.
    fn convert_arguments(&self, function: &Function, arguments: &[Value], span: Span) -> EvalResult<Vec<Value>> {
        let build_error = |message: &str| function.build_error(message, arguments, span);
        function.check_arity(arguments.len()).map_err(|message| build_error(&message))?;
        let mut converted_arguments = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = function.get_parameter(index);
            let result = match argument.kind {
                ValueKind::Instance(instance_ref) if parameter.expects_mapping() => {
                    parameter.convert_argument(&self.convert_instance_to_object(instance_ref, span)?)
                }
                _ => parameter.convert_argument(argument),
            };
            match result {
                Ok(converted_argument) => converted_arguments.push(converted_argument),
                Err(message) => {
                    return Err(build_error(&eco_format!("invalid value for argument {}: {message}", index + 1)));
                }
            }
        }
        Ok(converted_arguments)
    }

    /// Charges the budget for `function` reading `arguments`. A long string costs extra steps in proportion to its
    /// length, in addition to the traversal cost that applies to all arguments.
    fn consume_argument_steps(&self, function: &Function, arguments: &[Value], span: Span) -> EvalResult<()> {
        let strings = arguments.iter().filter(|argument| argument.as_str().is_some());
        self.budget.consume_steps(strings.map(|string| string.get_node_count() as usize - 1).sum(), span)?;
        let skipped_count = if function.traverses_first_argument { 0 } else { 1 };
        self.budget.consume_traversal_steps(arguments.iter().skip(skipped_count), span)
    }
}

/// Returns the number of values in `result` that the call at `call_span` created. Values that it passes through were
/// charged when they were created.
fn count_created_values(result: &Value, call_span: Span) -> usize {
    if result.origin.span != call_span {
        return 0;
    }
    match &result.kind {
        ValueKind::Sequence(sequence) => sequence.items.len(),
        ValueKind::Mapping(mapping) => mapping.entries().len(),
        _ => result.get_node_count() as usize,
    }
}
