//! `policy-undecided`: a policy check that depends on an unknown value, and so can neither pass nor fail.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::undecided_check::{UndecidedCause, UndecidedPolicyCheck};
use super::unread_var_files::report_unread_var_files;
use crate::diagnostics::{Finding, UndecidedCheck};
use crate::rules::prelude::*;
use crate::value::UnknownKind;

pub(in crate::rules) const RULE: Rule = Rule::new(RuleId::PolicyUndecided, check_undecided_policies);

/// The label of the policy setting that could not be checked.
pub(super) const UNDECIDED_LABEL: &str = "this cannot be decided";

fn check_undecided_policies(cx: &mut RuleContext) {
    let checks: Vec<_> = std::mem::take(&mut cx.undecided_policy_checks)
        .into_iter()
        .filter(|check| cx.inputs.filter.is_rule_enabled(&check.rule))
        .collect();
    let has_reported_var_file = report_unread_var_files(cx, &checks);
    let mut causes: FxHashMap<UndecidedCause, Vec<&Finding>> = FxHashMap::default();
    if !checks.is_empty() {
        for finding in cx.results.findings.iter().filter(|finding| cx.inputs.filter.fails_run(finding)) {
            if let Some(cause) = UndecidedCause::from_finding(finding) {
                causes.entry(cause).or_default().push(finding);
            }
        }
    }
    // The checks of each resource, in order of first occurrence.
    let mut check_groups: Vec<Vec<&UndecidedPolicyCheck>> = Vec::new();
    let mut group_indexes = FxHashMap::default();
    for check in &checks {
        let is_reported_at_file = has_reported_var_file && check.to_unknown_reason().kind == UnknownKind::VarFile;
        if !is_reported_at_file && !check.has_reported_cause(&causes, cx.model) {
            let group_index = *group_indexes.entry(check.resource.id).or_insert_with(|| {
                check_groups.push(Vec::new());
                check_groups.len() - 1
            });
            check_groups[group_index].push(check);
        }
    }
    cx.results.findings.extend(check_groups.iter().map(|checks| build_undecided_finding(checks)));
    let unknown_checks = checks.iter().filter(|check| check.reason != Undecided::NotApplicable);
    cx.results.undecided_checks.extend(unknown_checks.map(|check| UndecidedCheck {
        rule: check.rule.clone(),
        resource: Arc::clone(&check.resource),
        reason: check.to_unknown_reason(),
    }));
}

/// Returns one finding for all of `checks`, which must be non-empty and about one resource.
pub(in crate::rules) fn build_undecided_finding(checks: &[&UndecidedPolicyCheck]) -> Finding {
    let mut reasons: Vec<String> = Vec::new();
    for reason in checks.iter().map(|check| check.to_unknown_reason().to_string()) {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    let resource = &checks[0].resource;
    let help = match checks[0].to_unknown_reason().kind {
        UnknownKind::Variable
        | UnknownKind::EmptyDefault
        | UnknownKind::VarFilePlaceholder
        | UnknownKind::Terragrunt => {
            "to set it for every run, use a var file or an `environment` block of .poolint.hcl"
        }
        UnknownKind::Module => {
            "a `module` block of .poolint.hcl can map the source to a local copy or a built-in module stub"
        }
        UnknownKind::DataSource
        | UnknownKind::Computed
        | UnknownKind::Function
        | UnknownKind::File
        | UnknownKind::Undeclared => "use a literal value, or a variable that you set with --var",
        _ => "a policy check passes only if every value that it reads is known",
    };
    let finding = FindingBuilder::new(format!(
        "the policy cannot be decided for {}: {}",
        resource.display_name,
        reasons.join("; and ")
    ));
    checks
        .iter()
        .fold(finding, |finding, check| finding.add_policy_label(check.policy_span, UNDECIDED_LABEL))
        .with_fingerprint_key(build_fingerprint_key(checks))
        .with_help(help)
        .into_finding(&RULE.id, resource)
}

/// Returns the sorted rule names and unknown reference names of `checks`, so that a baseline that lists this finding
/// does not suppress a different undecided check.
fn build_fingerprint_key(checks: &[&UndecidedPolicyCheck]) -> String {
    let rule_names: BTreeSet<&str> = checks.iter().map(|check| check.rule.as_str()).collect();
    let reasons = checks.iter().filter_map(|check| match &check.reason {
        Undecided::Unknown(reason) if reason.has_reference_or_path_name() => Some(reason.name.as_str()),
        _ => None,
    });
    let reason_names: BTreeSet<&str> = reasons.collect();
    rule_names.into_iter().chain(reason_names).collect::<Vec<_>>().join(",")
}
