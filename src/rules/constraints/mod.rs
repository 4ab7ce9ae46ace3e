//! The constraint pass: checks the model against the requirements of each cloud and provider.
//!
//! The pass runs once, before the rules. Each violation is then reported by the rule in the `rule` field of its
//! [`Constraint`].

mod aks;
mod eks;
mod gke;
mod violation;

use crate::descriptors::Constraint;
use crate::descriptors::constraints::DESCRIPTOR_GROUPS;
use crate::model::Model;

pub(crate) use violation::ConstraintViolation;

/// Declares constraints together with their checks, as the statics `DESCRIPTORS` and `CHECKS`.
///
/// `input` is the type of the value that each `check` receives, together with the `Violations` to add to. The checks
/// run in declaration order. A constraint without a `check` is reported by the check of another constraint.
macro_rules! declare_checked_constraints {
    (input: $input:ty; $($name:ident {
        id: $id:literal,
        rule: $rule:ident,
        severity: $severity:ident,
        summary: $summary:literal,
        sources: [$($source:expr),+ $(,)?],
        verified_on: $verified_on:literal,
        $(check: $check:expr,)?
    })*) => {
        $crate::descriptors::declare_constraints! {
            $($name {
                id: $id,
                rule: $rule,
                severity: $severity,
                summary: $summary,
                sources: [$($source),+],
                verified_on: $verified_on,
            })*
        }
        pub(super) static CHECKS: &[fn(&$input, &mut $crate::rules::constraints::violation::Violations)] = &[$($($check,)?)*];
    };
}
use declare_checked_constraints;

/// Returns the constraints that `model` violates, or may violate depending on unknown values.
pub(crate) fn check_constraints(model: &Model) -> Vec<ConstraintViolation> {
    let mut violations = Vec::new();
    eks::check_model(model, &mut violations);
    aks::check_model(model, &mut violations);
    gke::check_model(model, &mut violations);
    violations
}

/// Returns every constraint.
pub fn iter_constraints() -> impl Iterator<Item = &'static Constraint> {
    let groups = [DESCRIPTOR_GROUPS, aks::DESCRIPTOR_GROUPS, gke::DESCRIPTOR_GROUPS, eks::DESCRIPTOR_GROUPS];
    groups.into_iter().flatten().copied().flatten().copied()
}

/// Returns the constraint whose id is `id`.
pub(crate) fn find_constraint(id: &str) -> Option<&'static Constraint> {
    iter_constraints().find(|constraint| constraint.id == id)
}
