//! A policy check that could not be decided, and the reported errors that can explain it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::config::INVALID_VALUE_REASON;
use crate::diagnostics::Finding;
use crate::model::{Model, ResourceInfo, ResourceInfoId};
use crate::rules::prelude::*;
use crate::source::Span;
use crate::value::{UnknownKind, UnknownReason};

/// A check of `resource` against the policy setting at `policy_span` that depends on an unknown or invalid value.
pub(in crate::rules) struct UndecidedPolicyCheck {
    pub resource: Arc<ResourceInfo>,
    pub rule: RuleId,
    pub policy_span: Span,
    pub reason: Undecided,
}

impl UndecidedPolicyCheck {
    /// Returns the unknown value that the check depends on.
    pub(super) fn to_unknown_reason(&self) -> UnknownReason {
        match &self.reason {
            Undecided::Unknown(reason) => reason.clone(),
            Undecided::NotApplicable => UnknownReason::new(UnknownKind::CodeError, INVALID_VALUE_REASON),
        }
    }

    /// Returns `true` if one of `causes`, the findings that fail the run, reports the error that makes this check
    /// undecided.
    pub(super) fn has_reported_cause(&self, causes: &FxHashMap<UndecidedCause, Vec<&Finding>>, model: &Model) -> bool {
        let (reason, resource_id) = (self.to_unknown_reason(), self.resource.id);
        let has_cause = |cause| causes.contains_key(&cause);
        let iter_findings = |cause| causes.get(&cause).into_iter().flatten();
        match reason.kind {
            _ if self.reason == Undecided::NotApplicable => {
                has_cause(UndecidedCause::LabelOrTaint(resource_id))
                    || (has_cause(UndecidedCause::Cidr) && self.rule == RuleId::ClassificationSubnet)
            }
            UnknownKind::CodeError => {
                has_cause(UndecidedCause::Syntax)
                    || has_cause(UndecidedCause::Expression)
                    || has_cause(UndecidedCause::LabelOrTaint(resource_id))
            }
            UnknownKind::VarFile | UnknownKind::Undeclared => has_cause(UndecidedCause::Syntax),
            UnknownKind::File => has_cause(UndecidedCause::Expression) || has_cause(UndecidedCause::CoverageGap),
            UnknownKind::Module => iter_findings(UndecidedCause::Module)
                .any(|finding| finding.resource.address.ends_with(reason.name.as_str())),
            UnknownKind::NotModeled => iter_findings(UndecidedCause::VmSize(resource_id))
                .any(|finding| self.is_caused_by_vm_size(&finding.fingerprint_key, model)),
            _ => false,
        }
    }

    /// Returns `true` if the unknown value is the specification of the VM size `size_name` of the checked pool.
    fn is_caused_by_vm_size(&self, size_name: &str, model: &Model) -> bool {
        let pools = model.pools.iter().filter(|pool| pool.resource.id == self.resource.id);
        pools.flat_map(|pool| &pool.vm_sizes).any(|size| {
            let mut branches = size.name.collect_branches().into_iter().zip(size.spec.collect_branches());
            branches.any(|(name, spec)| {
                name.as_known().is_some_and(|name| name == size_name)
                    && spec.require_known().err().as_ref() == Some(&self.reason)
            })
        })
    }
}

/// A kind of error that can make a policy check undecided.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum UndecidedCause {
    Syntax,
    Expression,
    Module,
    CoverageGap,
    Cidr,
    /// An invalid label or taint of the resource with this id.
    LabelOrTaint(ResourceInfoId),
    VmSize(ResourceInfoId),
}

impl UndecidedCause {
    /// Returns the cause that `finding` reports, if it is one.
    pub(super) fn from_finding(finding: &Finding) -> Option<Self> {
        Some(match finding.rule {
            RuleId::SyntaxError => Self::Syntax,
            RuleId::InvalidExpression | RuleId::LimitExceeded => Self::Expression,
            RuleId::PoolsUnchecked => Self::CoverageGap,
            RuleId::ModuleUnresolved => Self::Module,
            RuleId::CidrInvalid | RuleId::CidrSize | RuleId::CidrReserved => Self::Cidr,
            RuleId::LabelInvalid | RuleId::LabelReserved | RuleId::TaintInvalid => {
                Self::LabelOrTaint(finding.resource.id)
            }
            RuleId::VmSizeUnknown => Self::VmSize(finding.resource.id),
            _ => return None,
        })
    }
}
