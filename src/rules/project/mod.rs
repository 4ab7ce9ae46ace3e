//! Project-scoped rules, which compare root instances with each other. A root instance is a root module in one
//! environment.

mod disjoint;

use crate::config::Policy;
use crate::diagnostics::Finding;
use crate::link::{ProjectModel, RootInstanceId};

pub(crate) use disjoint::find_overlapping_networks;
pub(super) use disjoint::record_unknown_ranges;

/// A finding of a project-scoped rule, and the root instance in which it is reported.
pub(crate) type ProjectFinding = (RootInstanceId, Finding);

/// A rule that runs once on the linked models of a project.
struct ProjectRule {
    is_enabled: fn(&Policy) -> bool,
    check: fn(&ProjectModel, &Policy) -> Vec<ProjectFinding>,
}

const PROJECT_RULES: &[ProjectRule] = &[disjoint::RULE];

/// Returns `true` if `policy` enables a project-scoped rule, so that the project's models must be linked.
pub(crate) fn has_project_rules(policy: &Policy) -> bool {
    PROJECT_RULES.iter().any(|rule| (rule.is_enabled)(policy))
}

/// Runs the project-scoped rules that `policy` enables on `project`.
pub(crate) fn run_project_rules(project: &ProjectModel, policy: &Policy) -> Vec<ProjectFinding> {
    let enabled_rules = PROJECT_RULES.iter().filter(|rule| (rule.is_enabled)(policy));
    enabled_rules.flat_map(|rule| (rule.check)(project, policy)).collect()
}
