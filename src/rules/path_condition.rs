//! Checks conditional values by running a check once for each assignment of their unknown conditions.
//!
//! Such an assignment is a path. For `var.spot ? "a" : "b"` with an unknown `var.spot`, there are two paths.

use crate::diagnostics::FindingBuilder;
use crate::model::{DecisionResult, Label, Pool, Symbolic, SymbolicState, Taint, Undecided, find_definite_match};
use crate::value::{Marks, SymbolId, UnknownReason};

/// A check that needs more paths than this is undecided.
const MAX_PATH_COUNT: usize = 64;

/// One assignment of true or false to the unknown conditions that a check has read so far.
pub(crate) struct PathCondition {
    assumptions: Vec<(SymbolId, bool)>,
    /// The assignments that remain to be checked.
    pending_paths: Vec<Vec<(SymbolId, bool)>>,
    /// Why the most recently read condition is unknown. It is the reason for an undecided result if the check passes on
    /// some paths and fails on others.
    last_condition_reason: Option<UnknownReason>,
    has_read_sensitive: bool,
    /// Whether `assume_true` has excluded the current path.
    is_infeasible: bool,
}

impl PathCondition {
    /// Returns the branch of `symbolic` on this path. A new condition is assumed true, and its false path is queued.
    pub(crate) fn select_branch<'f, T>(&mut self, symbolic: &'f Symbolic<T>) -> &'f Symbolic<T> {
        self.has_read_sensitive |= symbolic.origin.has_any_mark(Marks::SENSITIVE);
        let SymbolicState::Conditional(condition, branches) = &symbolic.state else { return symbolic };
        self.last_condition_reason = Some(condition.reason.clone());
        let assumed_value = self
            .assumptions
            .iter()
            .find(|(symbol_id, _)| *symbol_id == condition.symbol_id)
            .map(|(_, is_true)| *is_true);
        let is_true = assumed_value.unwrap_or_else(|| {
            self.pending_paths.push([self.assumptions.as_slice(), &[(condition.symbol_id, false)]].concat());
            self.assumptions.push((condition.symbol_id, true));
            true
        });
        // `branches` is `[if_true, if_false]`.
        self.select_branch(&branches[usize::from(!is_true)])
    }

    /// Returns the value of `symbolic` on this path, or an error if it is unknown.
    pub(crate) fn require_known<'f, T>(&mut self, symbolic: &'f Symbolic<T>) -> DecisionResult<&'f T> {
        self.select_branch(symbolic).require_known()
    }

    /// Returns the label of `pool` with `key` on this path. The result is `Ok(None)` only if there definitely is none.
    pub(crate) fn find_label<'m>(&mut self, pool: &'m Pool, key: &str) -> DecisionResult<Option<&'m Label>> {
        find_definite_match(&pool.labels, |label| Ok(label.has_key(key)? && *self.require_known(&label.is_present)?))
    }

    /// Returns a taint of `pool` that passes `predicate` on this path. The result is `Ok(None)` only if there
    /// definitely is none.
    pub(crate) fn find_taint<'m>(
        &mut self,
        pool: &'m Pool,
        predicate: impl Fn(&Taint) -> DecisionResult<bool>,
    ) -> DecisionResult<Option<&'m Taint>> {
        find_definite_match(&pool.taints, |taint| Ok(predicate(taint)? && *self.require_known(&taint.is_present)?))
    }

    /// Excludes this path if `symbolic` is false on it, so that the path neither passes nor fails.
    pub(crate) fn assume_true(&mut self, symbolic: &Symbolic<bool>) -> DecisionResult<()> {
        self.is_infeasible |= self.select_branch(symbolic).as_known() == Some(&false);
        if self.is_infeasible { Err(Undecided::NotApplicable) } else { Ok(()) }
    }

    /// Runs `check` on every path that is consistent with `assumptions`.
    ///
    /// The result is a finding if the check fails on every path, and undecided if it fails on only some.
    pub(super) fn explore_paths(
        assumptions: Vec<(SymbolId, bool)>,
        check: &dyn Fn(&mut Self) -> DecisionResult<Option<FindingBuilder>>,
    ) -> DecisionResult<Option<FindingBuilder>> {
        let mut path_condition = Self {
            assumptions,
            pending_paths: Vec::new(),
            last_condition_reason: None,
            has_read_sensitive: false,
            is_infeasible: false,
        };
        let (mut first_finding, mut has_passed) = (None, false);
        for _ in 0..MAX_PATH_COUNT {
            match check(&mut path_condition) {
                Err(_) if path_condition.is_infeasible => path_condition.is_infeasible = false,
                Err(reason) => return Err(reason),
                Ok(None) => has_passed = true,
                Ok(Some(finding)) => first_finding = first_finding.or(Some(finding)),
            }
            if has_passed && first_finding.is_some() {
                break;
            }
            let Some(next_assumptions) = path_condition.pending_paths.pop() else {
                if let Some(finding) = &mut first_finding {
                    finding.is_sensitive |= path_condition.has_read_sensitive;
                }
                return Ok(first_finding);
            };
            path_condition.assumptions = next_assumptions;
        }
        Err(path_condition.last_condition_reason.map_or(Undecided::NotApplicable, Undecided::Unknown))
    }
}
