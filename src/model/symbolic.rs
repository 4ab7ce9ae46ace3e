//! A typed value that is known, unknown, or conditional on an unknown, together with its origin in the source.

use std::fmt::Display;
use std::sync::Arc;

use ecow::eco_format;

use crate::source::Str;
use crate::value::{
    MAX_BRANCHES, Marks, Origin, REDACTED, SymbolId, Unknown, UnknownKind, UnknownReason, Value, ValueKind,
};

/// A setting of the model. An optional setting is a `Symbolic<Option<T>>`, in which unset is a known value.
#[derive(Clone, Debug)]
pub struct Symbolic<T> {
    pub state: SymbolicState<T>,
    pub origin: Origin,
}

/// What is known about a [`Symbolic`] value.
#[derive(Clone, Debug)]
pub enum SymbolicState<T> {
    Known(T),
    Unknown(Arc<Unknown>),
    /// The first branch if the unknown condition is true, and otherwise the second.
    Conditional(Arc<Unknown>, Box<[Symbolic<T>; 2]>),
}

/// The reason why a check neither passes nor fails.
#[derive(Clone, Debug, PartialEq)]
pub enum Undecided {
    /// The check depends on an unknown value.
    Unknown(UnknownReason),
    /// There is nothing to check: the resource does not exist, or another rule reports a value as invalid.
    NotApplicable,
}

/// The result of a check that may be undecided.
pub(crate) type DecisionResult<T> = Result<T, Undecided>;

impl<T> Symbolic<T> {
    /// Returns the known `value`, defined at `origin`.
    pub fn new(value: T, origin: Origin) -> Self {
        Self { state: SymbolicState::Known(value), origin }
    }

    /// Returns a known `value` that has no source location, such as a cloud's default.
    pub fn known_without_origin(value: T) -> Self {
        Self::new(value, Origin::new_implicit_default())
    }

    /// Returns a value that is unknown for `reason`, and is not provably equal to any other.
    pub fn new_unknown(reason: UnknownReason, origin: Origin) -> Self {
        Self { state: SymbolicState::Unknown(Arc::new(Unknown::new_unique(reason))), origin }
    }

    /// Returns a value that is unknown because poolint's model or catalog lacks it, as `reason` explains.
    pub fn new_unmodeled(reason: impl Into<Str>, origin: Origin) -> Self {
        Self::new_unknown(UnknownReason::new(UnknownKind::NotModeled, reason), origin)
    }

    /// Returns the value in `result`, or an unknown if `result` is undecided.
    pub fn from_result(result: DecisionResult<T>, origin: Origin) -> Self {
        match result {
            Ok(value) => Self::new(value, origin),
            Err(Undecided::Unknown(reason)) => Self::new_unknown(reason, origin),
            Err(Undecided::NotApplicable) => Self::new_unmodeled("a value is invalid", origin),
        }
    }

    /// Converts `value` by applying `read_branch` to each of its branches.
    pub fn from_value(value: &Value, read_branch: &impl Fn(&Value) -> Self) -> Self {
        let ValueKind::Conditional(conditional) = &value.kind else { return read_branch(value) };
        let branches =
            [&conditional.if_true, &conditional.if_false].map(|branch| Self::from_value(branch, read_branch));
        Self {
            state: SymbolicState::Conditional(Arc::clone(&conditional.condition), Box::new(branches)),
            origin: value.origin.clone(),
        }
    }

    /// Returns the value if it is known and unconditional.
    pub fn as_known(&self) -> Option<&T> {
        if let SymbolicState::Known(value) = &self.state { Some(value) } else { None }
    }

    /// Returns the value if it is known and unconditional. A rule uses a `PathCondition` to check each branch instead.
    pub fn require_known(&self) -> DecisionResult<&T> {
        match &self.state {
            SymbolicState::Known(value) => Ok(value),
            SymbolicState::Unknown(unknown) | SymbolicState::Conditional(unknown, _) => {
                Err(Undecided::Unknown(unknown.reason.clone()))
            }
        }
    }

    /// Returns the reason if the value is unknown because of a syntax or evaluation error.
    pub fn get_error_reason(&self) -> Option<&UnknownReason> {
        let (SymbolicState::Unknown(unknown) | SymbolicState::Conditional(unknown, _)) = &self.state else {
            return None;
        };
        Some(&unknown.reason).filter(|reason| reason.kind == UnknownKind::CodeError)
    }

    /// Returns the unknown if the value is unknown and unconditional.
    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let SymbolicState::Unknown(unknown) = &self.state { Some(unknown) } else { None }
    }

    /// Returns the leaves of a conditional value, or else the value itself.
    pub fn collect_branches(&self) -> Vec<&Self> {
        match &self.state {
            SymbolicState::Conditional(_, branches) => branches.iter().flat_map(Self::collect_branches).collect(),
            _ => vec![self],
        }
    }

    /// Applies `transform` to each known branch, and keeps its origin.
    pub fn map<U>(&self, transform: impl Fn(&T) -> U) -> Symbolic<U> {
        self.and_then(|value, origin| Symbolic::new(transform(value), origin.clone()))
    }

    /// Replaces each known branch with the result of `transform` on its value and origin.
    pub fn and_then<U>(&self, transform: impl Fn(&T, &Origin) -> Symbolic<U>) -> Symbolic<U> {
        self.and_then_by_ref(&transform)
    }

    /// The recursive part of `and_then`. A result with too many branches becomes unknown.
    fn and_then_by_ref<U>(&self, transform: &impl Fn(&T, &Origin) -> Symbolic<U>) -> Symbolic<U> {
        let state = match &self.state {
            SymbolicState::Known(value) => return transform(value, &self.origin),
            SymbolicState::Unknown(unknown) => SymbolicState::Unknown(Arc::clone(unknown)),
            SymbolicState::Conditional(condition, branches) => {
                let branches = branches.each_ref().map(|branch| branch.and_then_by_ref(transform));
                if branches.iter().map(|branch| branch.collect_branches().len()).sum::<usize>()
                    > MAX_BRANCHES * MAX_BRANCHES
                {
                    return Symbolic::new_unknown(condition.reason.clone(), self.origin.clone());
                }
                SymbolicState::Conditional(Arc::clone(condition), Box::new(branches))
            }
        };
        Symbolic { state, origin: self.origin.clone() }
    }

    /// Applies `combine` to each pair of known branches. The origin is that of `self`, unless only `other` is explicit.
    pub fn zip_with<U, V>(&self, other: &Symbolic<U>, combine: impl Fn(&T, &U) -> V) -> Symbolic<V> {
        self.and_then(|left, first| {
            other.and_then(|right, second| Symbolic::new(combine(left, right), merge_origins(first, second)))
        })
    }

    /// Returns the same value with `origin`.
    pub fn with_origin(mut self, origin: &Origin) -> Self {
        self.origin = origin.clone();
        self
    }

    /// Returns a known `true` with this value's origin.
    ///
    /// A finding points to the source location of each condition of its violation. Adding the result to those
    /// conditions adds this value's location to the finding, and does not change whether the finding is reported.
    pub fn to_true_with_origin(&self) -> Symbolic<bool> {
        Symbolic::new(true, self.origin.clone())
    }

    /// Returns `true` if any branch comes from a sensitive value.
    pub fn is_sensitive(&self) -> bool {
        self.collect_branches().iter().any(|branch| branch.origin.has_any_mark(Marks::SENSITIVE))
    }
}

/// Returns the origin of a value that is computed from two others, preferring one that the user set explicitly.
fn merge_origins(first: &Origin, second: &Origin) -> Origin {
    let is_explicit = |origin: &Origin| origin.span.is_user_code() && !origin.has_any_mark(Marks::DEFAULT);
    let (chosen, other) = if !is_explicit(first) && is_explicit(second) { (second, first) } else { (first, second) };
    let merged = chosen.clone().with_marks_added(other.marks & Marks::PROPAGATING);
    if other.span.is_user_code() && other.span != chosen.span { merged.with_related_origin(other) } else { merged }
}

impl<T: PartialEq> Symbolic<T> {
    /// Returns `true` if `self` and `other` are equal for every value of their unknowns.
    pub fn is_provably_equal(&self, other: &Self) -> bool {
        match (&self.state, &other.state) {
            (SymbolicState::Known(left), SymbolicState::Known(right)) => left == right,
            (SymbolicState::Unknown(left), SymbolicState::Unknown(right)) => left.symbol_id == right.symbol_id,
            (SymbolicState::Conditional(left, left_branches), SymbolicState::Conditional(right, right_branches)) => {
                left.symbol_id == right.symbol_id
                    && left_branches
                        .iter()
                        .zip(right_branches.iter())
                        .all(|(left, right)| left.is_provably_equal(right))
            }
            _ => false,
        }
    }

    /// Returns the value if every branch is known and has the same value.
    pub fn require_constant(&self) -> DecisionResult<&T> {
        match &self.state {
            SymbolicState::Conditional(_, branches) => {
                match (branches[0].require_constant()?, branches[1].require_constant()?) {
                    (left, right) if left == right => Ok(left),
                    _ => self.require_known(),
                }
            }
            _ => self.require_known(),
        }
    }
}

impl<T: Clone> Symbolic<Option<T>> {
    /// Returns the value of an optional setting that is not set.
    pub fn new_unset() -> Self {
        Self::known_without_origin(None)
    }

    /// Replaces each unset branch with `default`, the cloud's default.
    pub fn unwrap_or(&self, default: T) -> Symbolic<T> {
        self.unwrap_or_symbolic(&Symbolic::known_without_origin(default))
    }

    /// Replaces each unset branch with `fallback`.
    pub fn unwrap_or_symbolic(&self, fallback: &Symbolic<T>) -> Symbolic<T> {
        self.and_then(|value, origin| {
            value.clone().map_or_else(|| fallback.clone(), |value| Symbolic::new(value, origin.clone()))
        })
    }

    /// Replaces each unset branch with `other`, such as the same argument under an older name.
    pub fn or_if_unset(&self, other: &Self) -> Self {
        self.and_then(|value, origin| {
            if value.is_some() || other.as_known().is_some_and(Option::is_none) {
                Self::new(value.clone(), origin.clone())
            } else {
                other.clone()
            }
        })
    }

    /// Returns whether the setting is set. An unknown string that cannot be null or empty counts as set.
    pub fn is_set(&self) -> Symbolic<bool> {
        match &self.state {
            SymbolicState::Unknown(unknown) if unknown.is_never_null && unknown.min_length > 0 => {
                Symbolic::new(true, self.origin.clone())
            }
            SymbolicState::Conditional(condition, branches) => {
                let branches = Box::new(branches.each_ref().map(Self::is_set));
                Symbolic {
                    state: SymbolicState::Conditional(Arc::clone(condition), branches),
                    origin: self.origin.clone(),
                }
            }
            _ => self.map(Option::is_some),
        }
    }

    /// Returns whether the setting is set and passes `predicate`.
    pub fn is_some_and(&self, predicate: impl Fn(&T) -> bool) -> Symbolic<bool> {
        self.map(|value| value.as_ref().is_some_and(&predicate))
    }
}

impl Symbolic<Option<Str>> {
    /// Returns whether the setting equals `expected`, ignoring ASCII case.
    pub fn eq_ignore_case(&self, expected: &str) -> Symbolic<bool> {
        self.is_some_and(|text| text.eq_ignore_ascii_case(expected))
    }
}

impl Symbolic<bool> {
    /// Converts the boolean `value`. Null is false, and an unknown becomes a conditional with a true and a false
    /// branch.
    pub fn from_condition(value: &Value) -> Self {
        let [true_value, false_value] = [true, false].map(|is_true| Value::new(is_true, value.origin.clone()));
        let conditional = if value.as_bool().is_some() {
            value.clone()
        } else {
            value.select_branch(&true_value, &false_value, &value.origin)
        };
        Self::from_value(&conditional, &|branch| match &branch.kind {
            ValueKind::Unknown(unknown) => {
                Self { state: SymbolicState::Unknown(Arc::clone(unknown)), origin: branch.origin.clone() }
            }
            _ => Self::new(branch.as_bool() == Some(true), branch.origin.clone()),
        })
    }

    /// Returns the negation.
    pub fn logical_not(&self) -> Self {
        self.map(|is_true| !is_true)
    }

    /// Returns the conjunction. It is false if either operand is false, even if the other is unknown.
    pub fn logical_and(&self, other: &Self) -> Self {
        match (self.as_known(), other.as_known()) {
            (Some(false), _) => self.clone(),
            (_, Some(false)) => other.clone(),
            _ => self.and_then(|is_true, origin| {
                let first = Self::new(*is_true, origin.clone());
                if *is_true { first.zip_with(other, |_, second| *second) } else { first }
            }),
        }
    }

    /// Returns the disjunction. It is true if either operand is true, even if the other is unknown.
    pub fn logical_or(&self, other: &Self) -> Self {
        self.logical_not().logical_and(&other.logical_not()).logical_not()
    }

    /// Returns the disjunction of `operands`, with the origin of an operand that is true.
    pub fn logical_any(operands: impl IntoIterator<Item = Self>) -> Self {
        operands.into_iter().fold(Self::known_without_origin(false), |result, operand| {
            match (result.as_known(), operand.as_known()) {
                (None | Some(false), Some(true)) => operand,
                _ => result.and_then(
                    |is_true, origin| if *is_true { Self::new(true, origin.clone()) } else { operand.clone() },
                ),
            }
        })
    }

    /// Returns `then` in each true branch, and `otherwise` in each false branch.
    pub fn if_else<T: Clone>(&self, then: &Symbolic<T>, otherwise: &Symbolic<T>) -> Symbolic<T> {
        self.and_then(|is_true, _| if *is_true { then } else { otherwise }.clone())
    }
}

impl Symbolic<i64> {
    /// Returns the minimum and the maximum over all branches. An unknown branch counts as zero for the minimum, and
    /// makes the maximum an `Err`.
    pub fn compute_bounds(&self) -> (i64, DecisionResult<i64>) {
        let branches = self.collect_branches();
        let min = branches.iter().map(|branch| branch.as_known().copied().unwrap_or(0)).min();
        let max =
            branches.iter().try_fold(0, |max, branch| Ok(*branch.require_known()?).map(|value: i64| value.max(max)));
        (min.unwrap_or(0), max)
    }
}

impl<T: Display> Symbolic<T> {
    /// Formats the value for a message, with `…` for unknown parts. A sensitive value is redacted.
    pub fn to_display_text(&self) -> Str {
        let mut texts = Vec::new();
        self.collect_display_texts(&mut texts);
        texts.into_iter().reduce(|joined, text| eco_format!("{joined} or {text}")).unwrap_or_default()
    }

    /// Appends the text of each branch to `texts`, without duplicates.
    fn collect_display_texts(&self, texts: &mut Vec<Str>) {
        let text = match &self.state {
            _ if self.is_sensitive() => REDACTED.into(),
            SymbolicState::Known(value) => eco_format!("{value}"),
            SymbolicState::Unknown(unknown) => {
                unknown.format_partially_known_string().map_or_else(|| "…".into(), Str::from)
            }
            SymbolicState::Conditional(_, branches) => {
                return branches.iter().for_each(|branch| branch.collect_display_texts(texts));
            }
        };
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
}

impl<T> Symbolic<T> {
    /// Returns each feasible branch with its path: the `(condition, is_true)` pairs of the unknown conditions that
    /// select it. A branch is infeasible if it needs one condition to be both true and false.
    pub fn collect_branches_with_conditions(&self) -> Vec<(Vec<(SymbolId, bool)>, &Self)> {
        let SymbolicState::Conditional(condition, branches) = &self.state else { return vec![(Vec::new(), self)] };
        let sides = branches.iter().zip([true, false]);
        let paths = sides.flat_map(|(branch, is_true)| {
            branch.collect_branches_with_conditions().into_iter().map(move |path| (is_true, path))
        });
        let feasible = paths.filter(|(is_true, (path, _))| !path.contains(&(condition.symbol_id, !is_true)));
        feasible.map(|(is_true, (path, leaf))| ([vec![(condition.symbol_id, is_true)], path].concat(), leaf)).collect()
    }
}
