//! The rules. Each is one file, one entry in its group's list, one `RuleId` and one page under `rules/`.
//!
//! A rule reads only the model and the policy. A check passes, fails or is undecided, and only a failure is a finding.

mod addresses;
mod classification;
mod code;
mod constraints;
mod context;
mod labels;
mod name_variants;
mod path_condition;
mod policy;
mod pools;
mod project;
mod sizes;
mod violations;
mod workloads;

use crate::descriptors::RuleId;

pub(crate) use addresses::find_overlapping_ranges;
pub(crate) use code::{build_invalid_suppression_finding, build_pools_unchecked_finding};
pub use constraints::iter_constraints;
pub(crate) use constraints::{check_constraints, find_constraint};
pub(crate) use context::{FindingFilter, RuleContext, RuleInputs, RuleResults};
pub(crate) use labels::treat_suppressed_labels_and_taints_as_valid;
pub(crate) use policy::{
    build_bypassed_policy_finding, build_empty_default_undecided_check, build_empty_root_finding,
    build_misnamed_config_finding, build_path_prefixed_environment_finding, build_unknown_environment_finding,
    build_unmatched_block_finding, build_unreadable_directory_finding, build_unused_policy_finding,
};
pub(crate) use project::{find_overlapping_networks, has_project_rules, run_project_rules};

/// The number of node pools that must follow a pattern before it counts as the cluster's convention.
pub(crate) const MIN_CONVENTION_POOL_COUNT: usize = 2;

/// The imports that most rule files need.
mod prelude {
    pub(super) use super::{Rule, RuleContext};
    pub(super) use crate::descriptors::{RuleId, Severity};
    pub(super) use crate::diagnostics::{FindingBuilder, FixAction, FixSafety, FixSuggestion, LiteralPart};
    pub(super) use crate::model::{DecisionResult, Pool, Symbolic, Undecided};
}

/// A rule that runs on the model of one root instance, which is a root module in one environment.
struct Rule {
    id: RuleId,
    check: fn(&mut RuleContext),
}

impl Rule {
    const fn new(id: RuleId, check: fn(&mut RuleContext)) -> Self {
        Self { id, check }
    }
}

/// The rules that run on each root instance, in execution order. If several findings about one resource have the same
/// `dedup_key`, this order determines which is kept.
const ROOT_RULES: &[&[Rule]] = &[
    code::RULES,
    labels::VALIDITY_RULES,
    classification::RULES,
    labels::CONSISTENCY_RULES,
    workloads::RULES,
    pools::RULES,
    sizes::RULES,
    addresses::RULES,
];

/// Returns the built-in rule names and constraint ids, which options, configs and ignore comments may name.
pub(crate) fn iter_rule_and_constraint_names<'name>() -> impl Iterator<Item = &'name str> {
    let constraint_ids = iter_constraints().map(|constraint| -> &str { constraint.id });
    RuleId::BUILT_IN.iter().map(RuleId::as_str).chain(constraint_ids)
}

/// Runs every root-scoped rule, even a disabled one, so that an ignore comment for it still counts as used.
pub(crate) fn run_root_rules(inputs: &RuleInputs) -> RuleResults {
    let pools_grouped_by_cluster = inputs.policy_evaluator.model.group_pools_by_cluster();
    let mut cx = RuleContext::new(inputs, &pools_grouped_by_cluster);
    for rule in ROOT_RULES.iter().copied().flatten() {
        cx.run_rule(rule.id.clone(), rule.check);
    }
    for check in &cx.policy.checks {
        cx.run_rule(RuleId::from_name(&check.name), |cx| policy::run_custom_check(cx, check));
    }
    // This rule reports what all the others could not decide, so it runs last.
    cx.run_rule(policy::UNDECIDED_RULE.id, policy::UNDECIDED_RULE.check);
    cx.results
}

/// Runs only the rules about the Terraform code, for a child module whose inputs are all unknown.
pub(crate) fn run_code_rules(inputs: &RuleInputs) -> RuleResults {
    let mut cx = RuleContext::new(inputs, &[]);
    for rule in code::RULES {
        cx.run_rule(rule.id.clone(), rule.check);
    }
    cx.results
}
