//! The `policy-undecided` findings for a policy that does not apply where its author expects it to.

use std::sync::Arc;

use super::policy_undecided::{RULE, UNDECIDED_LABEL};
use crate::config::{EnvironmentNameLiteral, PolicyScope};
use crate::diagnostics::{Finding, UndecidedCheck};
use crate::model::ResourceInfo;
use crate::rules::prelude::*;
use crate::source::Span;
use crate::suggest::format_suggestion;
use crate::value::{UnknownKind, UnknownReason};

/// A message lists at most this many names, and counts the rest.
const MAX_LISTED_NAME_COUNT: usize = 20;

fn format_names(names: &[&str]) -> String {
    let mut items: Vec<_> = names.iter().take(MAX_LISTED_NAME_COUNT).map(|name| format!("`{name}`")).collect();
    if names.len() > MAX_LISTED_NAME_COUNT {
        items.push(format!("and {} more", names.len() - MAX_LISTED_NAME_COUNT));
    }
    items.join(", ")
}

/// Returns the finding for a comparison with `literal`, which is none of `existing_names`.
pub(crate) fn build_unknown_environment_finding(
    literal: &EnvironmentNameLiteral,
    existing_names: &[&str],
    severity: Severity,
) -> Finding {
    let name = &literal.name;
    let message = format!(
        "`pool.environment` is compared with `{name}`, but the project's environments are {}{}",
        format_names(existing_names),
        format_suggestion(name, existing_names.iter().copied())
    );
    let help = "use one of those names, or name the environments in `environment` blocks";
    let finding = FindingBuilder::new(message)
        .with_severity(severity)
        .with_fingerprint_key(format!("environment={name}"))
        .with_help(help);
    finding.into_finding(&RULE.id, &ResourceInfo::from_span(literal.span, "no environment has this name"))
}

/// Returns the finding for a comparison of `pool.environment` with `literal`, such as `prod`, that does not match
/// `qualified_names`, such as `east/prod`.
pub(crate) fn build_path_prefixed_environment_finding(
    literal: &EnvironmentNameLiteral,
    qualified_names: &[&str],
) -> Finding {
    let name = &literal.name;
    let message = format!(
        "`pool.environment` is compared with `{name}`, which does not match the environments {}",
        format_names(qualified_names)
    );
    let help = format!("compare with those names too, or write `contains(split(\"/\", pool.environment), \"{name}\")`");
    let finding =
        FindingBuilder::new(message).with_fingerprint_key(format!("qualified-environment={name}")).with_help(help);
    finding.into_finding(&RULE.id, &ResourceInfo::from_span(literal.span, "this matches only the unqualified name"))
}

/// Returns the finding for the file at `path`, which is named almost like a config.
pub(crate) fn build_misnamed_config_finding(path: &str, span: Span) -> Finding {
    let finding = FindingBuilder::new(format!("`{path}` is not loaded: the config file must be named `.poolint.hcl`"));
    let help = "rename it and write it in HCL, or pass it with --config";
    let finding =
        finding.with_severity(Severity::Warning).with_fingerprint_key(format!("misnamed={path}")).with_help(help);
    finding.into_finding(&RULE.id, &ResourceInfo::from_span(span, "this file has no effect"))
}

/// Returns the finding for the policy at `policy_span`, whose project has no root module for it to check.
pub(crate) fn build_unused_policy_finding(policy_span: Span, severity: Severity) -> Finding {
    let finding = FindingBuilder::new("this policy applies to no root module with node pools or networks");
    let help = "a config applies to its own directory and those below it; move it up, or pass it with --config";
    finding
        .with_severity(severity)
        .with_fingerprint_key("unused-policy")
        .with_help(help)
        .into_finding(&RULE.id, &ResourceInfo::from_span(policy_span, "this checks nothing"))
}

/// Returns the finding for the nested config at `config_span`, which has no policy and so disables the policy at
/// `outer_span` in the config file `outer_path`.
pub(crate) fn build_bypassed_policy_finding(config_span: Span, outer_path: &str, outer_span: Span) -> Finding {
    let message =
        format!("this config has no policy, so its node pools are not checked against the policy in `{outer_path}`");
    let help = "a nested config inherits nothing: move its settings to the outer config, or give it a policy; to exempt \
        these node pools, add `# poolint: ignore-file[policy-undecided] REASON`";
    let finding = FindingBuilder::new(message)
        .add_policy_label(outer_span, "this policy is not applied")
        .with_fingerprint_key("bypassed-policy")
        .with_help(help);
    finding.into_finding(&RULE.id, &ResourceInfo::from_span(config_span, "this file replaces the outer config"))
}

/// Returns the finding for a root module that has no node pool only because `variable` has an empty default.
pub(crate) fn build_empty_root_finding(variable: &str, default_span: Span, policy_span: Span) -> Finding {
    let message = format!(
        "the policy cannot be decided: with the empty default of `var.{variable}`, this root module has no node pool"
    );
    let help = "set the variable with --var, with --var-file, or in an `environment` block of .poolint.hcl";
    let finding = FindingBuilder::new(message)
        .add_policy_label(policy_span, UNDECIDED_LABEL)
        .with_fingerprint_key(variable)
        .with_help(help);
    finding.into_finding(&RULE.id, &ResourceInfo::from_span(default_span, "the real value may come from CI"))
}

/// Returns the undecided check that replaces [`build_empty_root_finding`] if there is no policy.
pub(crate) fn build_empty_default_undecided_check(pool: Arc<ResourceInfo>) -> UndecidedCheck {
    let reason = "with the empty defaults of its variables, this root module has no node pool; set them with --var or --var-file";
    UndecidedCheck {
        rule: RuleId::PoolCount,
        resource: pool,
        reason: UnknownReason::new(UnknownKind::NotModeled, reason),
    }
}

/// Returns the finding for the directory at `path`, which the policy applies to but cannot be listed for `reason`.
pub(crate) fn build_unreadable_directory_finding(path: &str, reason: &str, policy_span: Span) -> Finding {
    let finding = FindingBuilder::new(format!(
        "the policy cannot be decided for the directory `{path}`, which cannot be read: {reason}"
    ));
    finding
        .with_fingerprint_key(path)
        .with_help("make it readable, or list it in `exclude`")
        .into_finding(&RULE.id, &ResourceInfo::from_span(policy_span, UNDECIDED_LABEL))
}

/// Returns a note for the policy block `scope`, whose `when` condition is false for every node pool of the project.
pub(crate) fn build_unmatched_block_finding(scope: &PolicyScope) -> Option<Finding> {
    let when = scope.when.as_ref()?;
    let finding = FindingBuilder::new(format!(
        "the `when` of {} matches no node pool, so the block checks nothing",
        scope.display_name
    ));
    let finding = finding
        .with_severity(Severity::Note)
        .with_fingerprint_key(scope.display_name.clone())
        .with_help("fix the condition if it should match");
    Some(finding.into_finding(&RULE.id, &ResourceInfo::from_span(when.get_span(), "false for every node pool")))
}
