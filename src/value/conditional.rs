//! Conditional values: values with several possible results, because a condition is unknown.
//!
//! Each keeps the [`SymbolId`] that identifies its unknown condition, so two values that depend on the same condition
//! always select the same branch.

use std::sync::Arc;

use super::{Origin, SymbolId, Type, Unknown, Value, ValueKind};

/// The maximum number of branches of a conditional value. A value with more is widened to an unknown.
pub(crate) const MAX_BRANCHES: usize = 16;

/// The result of `condition ? if_true : if_false` for an unknown condition. Either branch may be conditional too.
#[derive(Debug)]
pub struct ConditionalValue {
    pub condition: Arc<Unknown>,
    pub if_true: Value,
    pub if_false: Value,
}

impl ConditionalValue {
    /// Returns a conditional value with the same condition, and `transform` applied to both branches.
    pub(super) fn map_branches(&self, transform: impl Fn(&Value) -> Value) -> ValueKind {
        ValueKind::Conditional(Arc::new(Self {
            condition: Arc::clone(&self.condition),
            if_true: transform(&self.if_true),
            if_false: transform(&self.if_false),
        }))
    }
}

impl Value {
    /// Returns `condition ? if_true : if_false` with `origin`. If both branches are the same short scalar or empty
    /// collection, the result is that value. With more than [`MAX_BRANCHES`] branches, it is a plain unknown.
    pub fn new_conditional(condition: &Arc<Unknown>, if_true: &Self, if_false: &Self, origin: Origin) -> Self {
        let if_true = if_true.assume_condition(condition.symbol_id, true);
        let if_false = if_false.assume_condition(condition.symbol_id, false);
        if if_true.evaluate_equality(&if_false) == Some(true)
            && if_true.get_node_count() == 1
            && if_true.origin.marks == if_false.origin.marks
        {
            return if_true;
        }
        let conditional = ConditionalValue { condition: Arc::clone(condition), if_true, if_false };
        let value = Self::new(ValueKind::Conditional(Arc::new(conditional)), origin);
        if value.collect_branches().len() > MAX_BRANCHES { value.widen_to_unknown() } else { value }
    }

    /// Returns the value simplified under the assumption that the unknown `condition` equals `is_true`.
    pub fn assume_condition(&self, condition: SymbolId, is_true: bool) -> Self {
        match &self.kind {
            ValueKind::Conditional(conditional) if conditional.condition.symbol_id == condition => {
                let branch = if is_true { &conditional.if_true } else { &conditional.if_false };
                branch.clone()
            }
            ValueKind::Conditional(conditional) => {
                let kind = conditional.map_branches(|branch| branch.assume_condition(condition, is_true));
                Self::new(kind, self.origin.clone())
            }
            ValueKind::Unknown(unknown) if unknown.symbol_id == condition && unknown.ty == Type::Bool => {
                Self::new(is_true, self.origin.clone())
            }
            _ => self.clone(),
        }
    }

    /// Returns every possible result of a conditional value, or only `self` for any other value.
    pub fn collect_branches(&self) -> Vec<&Self> {
        match &self.kind {
            ValueKind::Conditional(conditional) => {
                [conditional.if_true.collect_branches(), conditional.if_false.collect_branches()].concat()
            }
            _ => vec![self],
        }
    }

    /// Returns an unknown that covers every branch of a conditional value. Any other value is returned unchanged.
    pub fn widen_to_unknown(&self) -> Self {
        let ValueKind::Conditional(_) = self.kind else { return self.clone() };
        let branches = self.collect_branches();
        let first_type = branches[0].get_type();
        let has_one_primitive_type =
            first_type.is_primitive() && branches.iter().all(|branch| branch.get_type() == first_type);
        let ty = if has_one_primitive_type { first_type } else { Type::Any };
        let unknown = Unknown {
            is_never_null: branches.iter().all(|branch| branch.is_never_null()),
            // "either" is not a Terraform function. It is the operation name from which the `SymbolId` is derived.
            ..Unknown::from_operation("either", std::slice::from_ref(self), ty)
        };
        Self::new(unknown, Origin::from_inputs(self.origin.span, [self]))
    }

    /// Returns `true` if the value cannot be null, whatever the unknowns in it are.
    pub fn is_never_null(&self) -> bool {
        match &self.kind {
            ValueKind::Null(_) => false,
            ValueKind::Unknown(unknown) => unknown.is_never_null,
            ValueKind::Conditional(conditional) => {
                conditional.if_true.is_never_null() && conditional.if_false.is_never_null()
            }
            _ => true,
        }
    }

    /// Returns `self ? if_true : if_false`. If `self` is not known, the result is a conditional value with `origin`.
    pub fn select_branch(&self, if_true: &Self, if_false: &Self, origin: &Origin) -> Self {
        match &self.kind {
            ValueKind::Bool(true) => if_true.clone(),
            ValueKind::Unknown(condition) => Self::new_conditional(condition, if_true, if_false, origin.clone()),
            ValueKind::Conditional(conditional) => Self::new_conditional(
                &conditional.condition,
                &conditional.if_true.select_branch(if_true, if_false, origin),
                &conditional.if_false.select_branch(if_true, if_false, origin),
                origin.clone(),
            ),
            _ => if_false.clone(),
        }
    }

    /// Returns `self && other`, for bools that may be unknown or conditional.
    pub fn logical_and(&self, other: &Self) -> Self {
        self.select_branch(other, &Self::new(false, self.origin.clone()), &self.origin)
    }
}
