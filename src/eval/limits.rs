//! Limits on the time and memory of an evaluation. They are far above real use, and stop any input from hanging a run.

use std::cell::Cell;

use ecow::eco_format;

use super::{EvalError, EvalResult};
use crate::source::Span;
use crate::value::Value;

const MAX_STEPS: u64 = 10_000_000;
/// The maximum depth of nested expressions, including the definitions that references lead to.
const MAX_EXPRESSION_DEPTH: u32 = 2_000;
/// The maximum size of one value, as counted by [`Value::get_node_count`].
pub(super) const MAX_VALUE_NODE_COUNT: u32 = 2_000_000;
/// The maximum nesting depth of collections in one value.
pub(super) const MAX_VALUE_DEPTH: u16 = 256;
/// The maximum number of resource and module instances in one root module.
pub(super) const MAX_INSTANCES: usize = 100_000;
/// The maximum nesting depth of module calls.
pub(super) const MAX_MODULE_DEPTH: usize = 200;

/// The cost of storing a value. Steps bound memory as well as time, so storing costs more than reading.
pub(super) const STEPS_PER_RETAINED_VALUE: usize = 12;
/// The cost of building the model of one resource and running the rules on it.
pub(super) const STEPS_PER_RESOURCE_CHECK: usize = 250;
const STEPS_PER_INSTANCE: usize = 24;
const TRAVERSED_VALUES_PER_STEP: usize = 4;

/// Counts the work of one evaluation. Each method that takes a `span` fails there when a limit is exceeded.
#[derive(Default)]
pub(super) struct Budget {
    step_count: Cell<u64>,
    expression_depth: Cell<u32>,
    instance_count: Cell<usize>,
}

impl Budget {
    /// Charges `step_count` steps.
    pub(crate) fn consume_steps(&self, step_count: usize, span: Span) -> EvalResult<()> {
        self.step_count.set(self.step_count.get().saturating_add(step_count as u64));
        if self.is_exhausted() {
            let message = eco_format!("evaluation of this root module exceeds the limit of {MAX_STEPS} steps");
            return Err(EvalError::new_limit_exceeded(span, message));
        }
        Ok(())
    }

    /// Returns the number of steps charged so far.
    pub(crate) fn step_count(&self) -> u64 {
        self.step_count.get()
    }

    /// Returns `true` if the step limit is exceeded, after which every step fails.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.step_count.get() > MAX_STEPS
    }

    /// Charges for visiting every node of `values`.
    pub(crate) fn consume_traversal_steps<'v>(
        &self,
        values: impl IntoIterator<Item = &'v Value>,
        span: Span,
    ) -> EvalResult<()> {
        let node_count: usize = values.into_iter().map(|value| value.get_node_count() as usize).sum();
        self.consume_steps(node_count / TRAVERSED_VALUES_PER_STEP, span)
    }

    /// Charges for `member_count` labels, taints or nested blocks of one argument. Rules compare them pairwise, so the
    /// cost is quadratic.
    pub(crate) fn consume_pairwise_comparison_steps(&self, member_count: usize, span: Span) -> EvalResult<()> {
        let steps_per_member = STEPS_PER_INSTANCE + member_count / TRAVERSED_VALUES_PER_STEP;
        self.consume_steps(member_count.saturating_mul(steps_per_member), span)
    }

    /// Charges for `instance_count` new resource or module instances.
    pub(crate) fn add_instances(&self, instance_count: usize, span: Span) -> EvalResult<()> {
        let total_count = self.instance_count.get().saturating_add(instance_count);
        if total_count > MAX_INSTANCES {
            // If `instance_count` alone exceeds the limit, only this block is skipped. Otherwise earlier blocks have
            // used up the limit and later blocks would fail too, so the step budget is exhausted to stop the
            // evaluation.
            if instance_count <= MAX_INSTANCES {
                self.step_count.set(u64::MAX);
            }
            let message =
                eco_format!("this root module exceeds the limit of {MAX_INSTANCES} resource and module instances");
            return Err(EvalError::new_limit_exceeded(span, message));
        }
        self.instance_count.set(total_count);
        self.consume_steps(instance_count * STEPS_PER_INSTANCE, span)
    }

    /// Calls `evaluate` for the expression at `span`. Charges one step, and checks the depth and the result's size.
    pub(crate) fn run_with_limits(&self, span: Span, evaluate: impl FnOnce() -> EvalResult) -> EvalResult {
        self.consume_steps(1, span)?;
        if self.expression_depth.get() >= MAX_EXPRESSION_DEPTH {
            let message = eco_format!(
                "this expression exceeds the limit of {MAX_EXPRESSION_DEPTH} nested expressions and references"
            );
            return Err(EvalError::new_limit_exceeded(span, message));
        }
        self.expression_depth.update(|depth| depth + 1);
        let result = evaluate();
        self.expression_depth.update(|depth| depth - 1);
        match result {
            Ok(value) if value.get_node_count() > MAX_VALUE_NODE_COUNT || value.get_depth() > MAX_VALUE_DEPTH => {
                Err(EvalError::new_value_too_large(span))
            }
            result => result,
        }
    }
}
