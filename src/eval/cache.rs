//! Caches expensive results that are the same in each instance of a block or iteration of a loop.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fallibility::Fallibility;
use super::functions::is_impure_function;
use super::{EvalResult, EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::{Expr, ExprKind, TraversalStep};
use crate::value::{ModuleId, Value};

/// A result is cached only if computing it takes at least this many steps.
const MIN_CACHED_STEPS: u64 = 128;
/// A longer string is identified by the address of its buffer, so that a lookup does not hash a whole file.
const MAX_HASHED_BYTES: usize = 1024;

/// The cached results of expressions and function calls in one evaluation.
#[derive(Default)]
pub(super) struct ResultCache {
    /// `None` marks an expression that varies between instances.
    expressions: RefCell<FxHashMap<ExpressionKey, Option<(Value, Fallibility)>>>,
    calls: RefCell<FxHashMap<CallKey, CachedCall>>,
    /// The spans of the keys in `calls`. A call at any other span skips building a key.
    call_spans: RefCell<FxHashSet<Span>>,
}

/// The expressions in an escaped JSON string share one span, so the key includes the address of the expression.
type ExpressionKey = (ModuleId, Span, *const Expr);

#[derive(PartialEq, Eq, Hash)]
struct CallKey {
    function_name: &'static str,
    span: Span,
    /// The text, the origin span and the mark bits of each argument.
    arguments: Vec<(TextKey, Span, u16)>,
}

/// Identifies a string argument.
#[derive(PartialEq, Eq, Hash)]
enum TextKey {
    Content(Str),
    /// The address and the length of a string longer than [`MAX_HASHED_BYTES`].
    Buffer(*const u8, usize),
}

struct CachedCall {
    /// Keeps each [`TextKey::Buffer`] allocated, so that no other string reuses its address.
    _arguments: Vec<Value>,
    result: Value,
}

impl CallKey {
    /// Returns `None` unless every argument is a known string.
    fn new(function_name: &'static str, span: Span, arguments: &[Value]) -> Option<Self> {
        let arguments = arguments.iter().map(|argument| {
            let text = argument.as_str()?;
            let text_key = if text.len() > MAX_HASHED_BYTES {
                TextKey::Buffer(text.as_ptr(), text.len())
            } else {
                TextKey::Content(text.clone())
            };
            Some((text_key, argument.origin.span, u16::from(argument.origin.marks.bits())))
        });
        Some(Self { function_name, span, arguments: arguments.collect::<Option<_>>()? })
    }
}

/// Returns `true` if the cost of `expr` can grow with the size of a value.
pub(super) fn may_be_expensive(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call { .. } | ExprKind::For(_) | ExprKind::Conditional(_) | ExprKind::Template(_) => true,
        ExprKind::Reference(_, steps) | ExprKind::Traversal(_, steps) => {
            steps.iter().any(|step| matches!(step, TraversalStep::FullSplat | TraversalStep::AttributeSplat))
        }
        _ => false,
    }
}

/// Returns `true` if `expr` is pure and reads no name that `scope` binds, such as `count`, `each` or a loop variable.
fn is_invariant(expr: &Expr, scope: &EvalScope) -> bool {
    let mut is_invariant = true;
    expr.visit_expressions(&mut |subexpression| match &subexpression.kind {
        ExprKind::Reference(name, _) => is_invariant &= scope.find_binding(name).is_none(),
        ExprKind::Call { name, .. } => is_invariant &= !is_impure_function(name),
        _ => {}
    });
    is_invariant
}

impl Evaluator<'_> {
    /// Returns the result of `evaluate`, which computes `expr`. If `expr` is expensive and invariant in `scope`, the
    /// result is reused within the module instance.
    pub(super) fn evaluate_cached(
        &self,
        expr: &Expr,
        scope: &EvalScope,
        evaluate: impl FnOnce() -> EvalResult,
    ) -> EvalResult {
        let key = (scope.module, expr.span, std::ptr::from_ref(expr));
        let cached = self.cache.expressions.borrow().get(&key).cloned();
        match cached {
            Some(Some((value, fallibility))) => {
                self.record_fallibility(fallibility);
                Ok(value)
            }
            Some(None) => evaluate(),
            None => self.compute_and_store_if_expensive(evaluate, |value, fallibility| {
                let entry = is_invariant(expr, scope).then(|| (value.clone(), fallibility.clone()));
                self.cache.expressions.borrow_mut().insert(key, entry);
            }),
        }
    }

    /// Returns the result of `apply`, which calls the pure function `function_name` at `span`. An expensive result is
    /// reused for equal string `arguments`, so that the instances of a module share a file and its decoded value.
    pub(super) fn apply_cached(
        &self,
        function_name: &'static str,
        arguments: &[Value],
        span: Span,
        apply: impl FnOnce() -> EvalResult,
    ) -> EvalResult {
        if self.cache.call_spans.borrow().contains(&span)
            && let Some(key) = CallKey::new(function_name, span, arguments)
            && let Some(cached) = self.cache.calls.borrow().get(&key)
        {
            return Ok(cached.result.clone());
        }
        self.compute_and_store_if_expensive(apply, |value, fallibility| {
            if matches!(fallibility, Fallibility::Infallible)
                && let Some(key) = CallKey::new(function_name, span, arguments)
            {
                let cached = CachedCall { _arguments: arguments.to_vec(), result: value.clone() };
                self.cache.calls.borrow_mut().insert(key, cached);
                self.cache.call_spans.borrow_mut().insert(span);
            }
        })
    }

    /// Returns the result of `compute`, and passes it to `store` if it succeeds after [`MIN_CACHED_STEPS`] or more.
    fn compute_and_store_if_expensive(
        &self,
        compute: impl FnOnce() -> EvalResult,
        store: impl FnOnce(&Value, &Fallibility),
    ) -> EvalResult {
        let initial_step_count = self.budget.step_count();
        let (result, fallibility) = self.capture_fallibility(compute);
        if let Ok(value) = &result
            && self.budget.step_count() - initial_step_count >= MIN_CACHED_STEPS
        {
            store(value, &fallibility);
        }
        self.record_fallibility(fallibility);
        result
    }
}
