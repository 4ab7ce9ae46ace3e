//! `pool-max-pods`: the maximum number of pods per node is outside the range that the cloud allows.

use super::{MAX_PODS_DEDUP_KEY, SettingName};
use crate::rules::prelude::*;
use crate::rules::violations;

pub(super) const RULE: Rule = Rule::new(RuleId::PoolMaxPods, check_max_pods);

fn check_max_pods(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        let Some((constraint, allowed_range)) = &pool.max_pods_limits else { continue };
        cx.check_each_conditional_branch(&pool.resource, &pool.max_pods, |max_pods_branch, _| {
            let Some(max_pods) = *max_pods_branch.require_known()? else { return Ok(None) };
            // The providers treat 0 as unset.
            if max_pods == 0 || allowed_range.contains(&max_pods) {
                return Ok(None);
            }
            let name = SettingName { argument: pool.max_pods_argument, description: "maximum pod count" };
            let range_text = format!("{} to {}", allowed_range.start(), allowed_range.end());
            let message = format!(
                "{} has {}, but {} allows {range_text} pods per node",
                pool.resource.display_name,
                name.format_with_value(max_pods),
                pool.cloud.service_name
            );
            let finding = FindingBuilder::new(message)
                .add_primary_label(&max_pods_branch.origin, "out of range")
                .with_constraint(constraint)
                .with_dedup_key(MAX_PODS_DEDUP_KEY)
                .with_fingerprint_key(max_pods.to_string())
                .with_help(format!("set {} to a number from {range_text}", name.format_name()));
            Ok(Some(finding))
        });
    }
    violations::report_constraint_violations(cx, Some(MAX_PODS_DEDUP_KEY));
}
