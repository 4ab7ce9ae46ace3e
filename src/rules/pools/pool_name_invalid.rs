//! `pool-name-invalid`: the name of a node pool or a cluster, or a name derived from it, has an invalid format.

use super::NAME_DEDUP_KEY;
use crate::model::{Cloud, ConstrainedName, ResourceInfo};
use crate::rules::prelude::*;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::PoolNameInvalid, check_name_formats);

fn check_name_formats(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        for name in &pool.constrained_names {
            cx.check_each_conditional_branch(&pool.resource, &name.text, |name_branch, _| {
                let Some(mut finding) = check_name(&pool.resource, pool.cloud, name, name_branch)? else {
                    return Ok(None);
                };
                // A name that an external module derives can be fixed only through the name of the node pool.
                if !name_branch.origin.span.is_user_code() {
                    finding =
                        finding.add_primary_label(&pool.name.origin, "the invalid value is derived from this name");
                }
                Ok(Some(finding))
            });
        }
    }
    for (cluster_id, name) in &cx.model.cluster_names {
        let cluster = &cx.model[*cluster_id];
        cx.check_each_conditional_branch(&cluster.resource, &name.text, |name_branch, _| {
            check_name(&cluster.resource, cluster.cloud, name, name_branch)
        });
    }
}

/// Checks that `name_branch`, a branch of the `name` of `resource`, has the format that `cloud` requires.
fn check_name(
    resource: &ResourceInfo,
    cloud: &Cloud,
    name: &ConstrainedName,
    name_branch: &Symbolic<Option<Str>>,
) -> DecisionResult<Option<FindingBuilder>> {
    let Some(error) = name.validate_branch(name_branch)? else { return Ok(None) };
    let display_text = name_branch.unwrap_or(Str::new()).to_display_text();
    let message = format!(
        "{} sets {} to {display_text:?}, which {}",
        resource.display_name, name.format.display_name, error.message
    );
    let finding = FindingBuilder::new(message)
        .add_primary_label(&name_branch.origin, format!("{} rejects this value", cloud.service_name))
        .with_dedup_key(NAME_DEDUP_KEY)
        .with_fingerprint_key(display_text)
        .with_help(error.help.as_str())
        .with_constraint(error.constraint);
    Ok(Some(finding))
}
