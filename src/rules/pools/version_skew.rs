//! `version-skew`: the Kubernetes version of a node pool is newer than that of its control plane, or too much older.

use super::SettingName;
use crate::descriptors::constraints::common;
use crate::model::{Cluster, KubernetesVersion};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::rules::violations;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::VersionSkew, check_version_skew);

const VERSION_DEDUP_KEY: &str = "version";

fn check_version_skew(cx: &mut RuleContext) {
    violations::report_constraint_violations(cx, Some(VERSION_DEDUP_KEY));
    for pool in &cx.model.pools {
        let cluster = &cx.model[pool.cluster];
        cx.run_check(&pool.resource, |path_condition| check_pool_version(pool, cluster, path_condition));
    }
}

/// Checks that the control plane of `cluster` supports the version of `pool` under `path_condition`.
fn check_pool_version(
    pool: &Pool,
    cluster: &Cluster,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let pool_branch = path_condition.select_branch(&pool.version.parsed);
    let cluster_branch = path_condition.select_branch(&cluster.version.parsed);
    if pool_branch.as_known() == Some(&None)
        || cluster_branch.as_known() == Some(&None)
        || pool_branch.is_provably_equal(cluster_branch)
    {
        return Ok(None);
    }
    let (Some(pool_version), Some(cluster_version)) = (*pool_branch.require_known()?, *cluster_branch.require_known()?)
    else {
        return Ok(None);
    };

    let name = SettingName::from_version_argument(pool.version_argument);
    let skew = cluster_version.minor.abs_diff(pool_version.minor);
    let max_skew = (pool.cloud.get_max_version_skew)(cluster_version);
    let (constraint, comparison, help) = if is_newer(pool_version, cluster_version) {
        let constraint = if pool.cloud.is_cluster_version_lower_bound {
            &common::NODE_VERSION_ABOVE_MINIMUM
        } else {
            &common::NODE_VERSION_TOO_NEW
        };
        let help =
            format!("upgrade the control plane first, or set {} to at most {cluster_version}", name.format_name());
        (constraint, "newer".to_owned(), help)
    } else if skew > max_skew {
        let help = format!(
            "set {} to at least 1.{}: {} allows a version skew of {max_skew} minor versions",
            name.format_name(),
            cluster_version.minor - max_skew,
            pool.cloud.service_name
        );
        (&common::NODE_VERSION_TOO_OLD, format!("{skew} minor versions older"), help)
    } else {
        return Ok(None);
    };
    let version_text = path_condition.select_branch(&pool.version.text).unwrap_or(Str::new()).to_display_text();
    let message = format!(
        "{} has {}, which is {comparison} than the control plane version {cluster_version}",
        pool.resource.display_name,
        name.format_with_value(version_text)
    );
    let finding = FindingBuilder::new(message)
        .with_constraint(constraint)
        .with_dedup_key(VERSION_DEDUP_KEY)
        .add_primary_label(&pool_branch.origin, "the node version")
        .add_primary_label(&cluster_branch.origin, "the control plane version")
        .add_related_resource(&cluster.resource)
        .with_fingerprint_key(pool_version.to_string())
        .with_violation_size_for_baseline(i64::from(skew))
        .with_help(help);
    Ok(Some(finding))
}

/// Returns `true` if `version` is definitely newer than `reference`.
///
/// A version without a patch number means the latest patch release, so patch numbers count only if both have one.
fn is_newer(version: KubernetesVersion, reference: KubernetesVersion) -> bool {
    match (version.patch, reference.patch) {
        (Some(patch), Some(reference_patch)) if version.minor == reference.minor => patch > reference_patch,
        _ => version.minor > reference.minor,
    }
}
