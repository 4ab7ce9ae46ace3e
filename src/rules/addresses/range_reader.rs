//! Reads the CIDR block of a range, and skips one that an earlier rule has reported as an error.

use ipnet::IpNet;
use rustc_hash::FxHashSet;

use crate::model::{CidrRange, RangeId};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::value::{Marks, UnknownKind, UnknownReason};

/// Reads CIDR blocks, and skips those that already have an error, to prevent follow-up findings about a block that must
/// change anyway. `ValidCidrReader::default()` skips only malformed blocks.
#[derive(Default)]
pub(in crate::rules) struct ValidCidrReader {
    /// The pairs of a range, identified by its memory address, and a CIDR block of that range that has an error.
    reported_cidrs: FxHashSet<(*const CidrRange, IpNet)>,
}

/// Returns the deduplication key of the value `cidr` of the range at `index` in the model.
pub(super) fn format_dedup_key(index: usize, cidr: &IpNet) -> String {
    format!("range {index} {cidr}")
}

/// Returns `true` if `cx` has a reported error about the value `cidr` of the range `range_id`.
fn has_reported_error(cx: &RuleContext, range_id: RangeId, cidr: &IpNet) -> bool {
    cx.is_superseded(&cx.model[range_id].resource, &format_dedup_key(range_id.0, cidr), Severity::Error)
}

/// Returns `true` if `cx` has a reported error about a parent of `range`.
fn has_reported_parent(cx: &RuleContext, range: &CidrRange) -> bool {
    range.parents.iter().any(|&parent_id| match cx.model[parent_id].cidr.as_known() {
        Some(Ok(parent_cidr)) => has_reported_error(cx, parent_id, parent_cidr),
        _ => false,
    })
}

impl ValidCidrReader {
    /// Returns a reader that skips the CIDR blocks about which `cx` has a reported error.
    pub(crate) fn from_context(cx: &RuleContext) -> Self {
        let mut reader = Self::default();
        // Fast path: no finding with a deduplication key has been reported yet, so there is nothing to skip.
        if !cx.has_superseding_findings() {
            return reader;
        }
        for (index, range) in cx.model.ranges.iter().enumerate() {
            for branch in range.cidr.collect_branches() {
                let Some(Ok(cidr)) = branch.as_known() else { continue };
                // A subnet inside a reserved address space is reported once, at that address space.
                if has_reported_error(cx, RangeId(index), cidr)
                    || (range.find_reserved_conflict(cidr).is_some() && has_reported_parent(cx, range))
                {
                    reader.reported_cidrs.insert((range, *cidr));
                }
            }
        }
        reader
    }

    /// Returns the CIDR block of `range` under `path_condition`, or `NotApplicable` if it is malformed or already
    /// reported.
    pub(crate) fn read_cidr(&self, range: &CidrRange, path_condition: &mut PathCondition) -> DecisionResult<IpNet> {
        match path_condition.require_known(&range.cidr)? {
            Ok(cidr) if !self.reported_cidrs.contains(&(range, *cidr)) => Ok(*cidr),
            _ => Err(Undecided::NotApplicable),
        }
    }

    /// Returns the result of [`Self::read_cidr`], or `None` if `range` is absent under `path_condition`.
    pub(crate) fn read_cidr_if_present(
        &self,
        range: &CidrRange,
        path_condition: &mut PathCondition,
    ) -> DecisionResult<Option<IpNet>> {
        if *path_condition.require_known(&range.is_present)? {
            self.read_cidr(range, path_condition).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Returns the result of [`Self::read_cidr`] for a policy check.
    ///
    /// If `range` is malformed under `path_condition` only because a variable has an empty default, the result is
    /// unknown.
    pub(crate) fn read_cidr_for_policy(
        &self,
        range: &CidrRange,
        path_condition: &mut PathCondition,
    ) -> DecisionResult<IpNet> {
        let cidr_branch = path_condition.select_branch(&range.cidr);
        if cidr_branch.require_known()?.is_err() && cidr_branch.origin.has_any_mark(Marks::EMPTY_DEFAULT) {
            let reason = UnknownReason::new(UnknownKind::EmptyDefault, format!("the {}", range.role.json_kind));
            return Err(Undecided::Unknown(reason));
        }
        self.read_cidr(range, path_condition)
    }
}
