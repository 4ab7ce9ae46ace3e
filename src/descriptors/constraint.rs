//! The descriptor of one requirement of a cloud, a provider or Kubernetes.

use super::{RuleId, Severity};

/// One requirement that a rule checks. Users select, ignore and baseline it by `id`.
#[derive(Debug)]
pub struct Constraint {
    /// Stored in users' configs, ignore comments and baselines, so it never changes.
    pub id: &'static str,
    /// The rule that reports a violation.
    pub rule: RuleId,
    /// `Error` only if `sources` show that the cloud or the provider rejects a violation.
    pub severity: Severity,
    /// The requirement as one Markdown sentence, with arguments in the provider's spelling.
    pub summary: &'static str,
    /// The URLs of the documents or source files that state the requirement.
    pub sources: &'static [&'static str],
    /// The date on which `sources` were last read, as `YYYY-MM-DD`.
    pub verified_on: &'static str,
}

impl PartialEq for Constraint {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// Declares one static [`Constraint`] for each entry, and `DESCRIPTORS`, which lists them.
macro_rules! declare_constraints {
    ($($name:ident {
        id: $id:literal,
        rule: $rule:ident,
        severity: $severity:ident,
        summary: $summary:literal,
        sources: [$($source:expr),+ $(,)?],
        verified_on: $verified_on:literal $(,)?
    })*) => {
        $(
            #[doc = $summary]
            pub(crate) static $name: $crate::descriptors::Constraint = $crate::descriptors::Constraint {
                id: $id,
                rule: $crate::descriptors::RuleId::$rule,
                severity: $crate::descriptors::Severity::$severity,
                summary: $summary,
                sources: &[$($source),+],
                verified_on: $verified_on,
            };
        )*
        pub(super) static DESCRIPTORS: &[&$crate::descriptors::Constraint] = &[$(&$name),*];
    };
}
pub(crate) use declare_constraints;
