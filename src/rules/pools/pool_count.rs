//! `pool-count`: a node count is outside the range that the cloud allows, or the counts contradict each other.

use super::{COUNT_DEDUP_KEY, SettingName};
use crate::descriptors::Constraint;
use crate::model::CountLimit;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::rules::violations;
use crate::value::{Marks, Origin};

pub(super) const RULE: Rule = Rule::new(RuleId::PoolCount, check_node_counts);

/// The minimum, maximum or desired node count of a node pool.
struct CountSetting<'m> {
    name: SettingName,
    /// Identifies the count in a fingerprint, so changing it invalidates baselines.
    fingerprint_prefix: &'static str,
    value: &'m Symbolic<Option<i64>>,
}

fn check_node_counts(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        let scaling = &pool.scaling;
        for limit in &scaling.limits {
            cx.check_each_conditional_branch(&pool.resource, &limit.value, |count_branch, _| {
                check_count_limit(pool, limit, count_branch)
            });
        }
        let min = CountSetting {
            name: SettingName { argument: scaling.min_count_argument, description: "minimum node count" },
            fingerprint_prefix: "minimum",
            value: &scaling.min_count,
        };
        let max = CountSetting {
            name: SettingName { argument: scaling.max_count_argument, description: "maximum node count" },
            fingerprint_prefix: "maximum",
            value: &scaling.max_count,
        };
        cx.run_check(&pool.resource, |path_condition| {
            check_count_order(pool, pool.cloud.min_count_above_max_constraint, &min, &max, path_condition)
        });
        if let Some(constraint) = scaling.desired_count_constraint {
            let desired = CountSetting {
                name: SettingName { argument: scaling.desired_count_argument, description: "desired node count" },
                fingerprint_prefix: "node count",
                value: &scaling.desired_count,
            };
            cx.run_check(&pool.resource, |path_condition| {
                check_count_order(pool, constraint, &min, &desired, path_condition)
            });
            cx.run_check(&pool.resource, |path_condition| {
                check_count_order(pool, constraint, &desired, &max, path_condition)
            });
        }
    }
    violations::report_constraint_violations(cx, Some(COUNT_DEDUP_KEY));
}

/// Checks that `count_branch`, a branch of the value of `limit`, is in the allowed range.
fn check_count_limit(
    pool: &Pool,
    limit: &CountLimit,
    count_branch: &Symbolic<Option<i64>>,
) -> DecisionResult<Option<FindingBuilder>> {
    let Some(count) = *count_branch.require_known()? else { return Ok(None) };
    let requirement = if count < *limit.allowed_range.start() {
        format!("at least {}", limit.allowed_range.start())
    } else if count > *limit.allowed_range.end() {
        format!("at most {}", limit.allowed_range.end())
    } else {
        return Ok(None);
    };
    let name = SettingName { argument: limit.argument, description: "node count" };
    let message = format!(
        "{} has {}, but {} requires {requirement}",
        pool.resource.display_name,
        name.format_with_value(count),
        pool.cloud.service_name
    );
    let finding = FindingBuilder::new(message)
        .add_primary_label(&count_branch.origin, "out of range")
        .with_constraint(limit.constraint)
        .with_dedup_key(COUNT_DEDUP_KEY)
        .with_fingerprint_key(format!("{} {count}", limit.fingerprint_prefix))
        .with_help(format!("set {} to {requirement}", name.format_name()));
    Ok(Some(finding))
}

/// Checks that `lower` is at most `upper` if `pool` has autoscaling under `path_condition`, as `constraint` requires.
fn check_count_order(
    pool: &Pool,
    constraint: &'static Constraint,
    lower: &CountSetting,
    upper: &CountSetting,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let lower_branch = path_condition.select_branch(lower.value);
    let upper_branch = path_condition.select_branch(upper.value);
    let is_autoscaling = path_condition.select_branch(&pool.scaling.is_autoscaling);
    if is_autoscaling.as_known() == Some(&false)
        || lower_branch.as_known() == Some(&None)
        || upper_branch.as_known() == Some(&None)
        || lower_branch.is_provably_equal(upper_branch)
    {
        return Ok(None);
    }
    is_autoscaling.require_known()?;
    let (Some(lower_count), Some(upper_count)) = (*lower_branch.require_known()?, *upper_branch.require_known()?)
    else {
        return Ok(None);
    };
    if lower_count <= upper_count {
        return Ok(None);
    }

    let message = format!(
        "{} has {}{}, which is greater than {}{}",
        pool.resource.display_name,
        lower.name.format_with_value(lower_count),
        get_default_suffix(&lower_branch.origin),
        upper.name.format_with_value(upper_count),
        get_default_suffix(&upper_branch.origin)
    );
    let help = format!(
        "increase {} to at least {lower_count}, or decrease {} to at most {upper_count}",
        upper.name.format_name(),
        lower.name.format_name()
    );
    let fingerprint_key =
        format!("{} {lower_count} {} {upper_count}", lower.fingerprint_prefix, upper.fingerprint_prefix);
    let finding = FindingBuilder::new(message)
        .with_constraint(constraint)
        .add_primary_label(&lower_branch.origin, lower.name.description)
        .add_primary_label(&upper_branch.origin, upper.name.description)
        .add_related_location(&is_autoscaling.origin)
        .with_dedup_key(COUNT_DEDUP_KEY)
        .with_fingerprint_key(fingerprint_key)
        .with_help(help);
    Ok(Some(finding))
}

/// Returns the text that follows a count from `origin` in a message, which is empty unless the count is a default.
fn get_default_suffix(origin: &Origin) -> &'static str {
    let is_user_code_default = origin.has_any_mark(Marks::DEFAULT) && origin.span.is_user_code();
    if is_user_code_default || origin.is_external_default() { " (the default)" } else { "" }
}
