//! Matches the subnets of a node pool against the `subnets` patterns of a classification level.

use ecow::eco_format;
use ipnet::IpNet;

use crate::config::{ClassificationLevel, ClassificationPolicy, GlobPattern, SubnetPattern};
use crate::model::{Model, SubnetRef, SymbolicKey, find_definite_match};
use crate::rules::addresses::ValidCidrReader;
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;
use crate::source::Str;
use crate::value::{UnknownKind, UnknownReason};

/// Returns a subnet of `pool` that `level` of `policy` definitely does not allow under `path_condition`.
///
/// The returned value is unset if the violation is that `pool` has no subnet.
pub(super) fn find_disallowed_subnet(
    model: &Model,
    pool: &Pool,
    policy: &ClassificationPolicy,
    level: &ClassificationLevel,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<Symbolic<Option<SubnetRef>>>> {
    let Some(allowed_patterns) = &level.subnets else { return Ok(None) };
    let unset_subnet = [Symbolic::new_unset()];
    let subnets = if pool.subnets.is_empty() { &unset_subnet } else { pool.subnets.as_slice() };
    let disallowed_subnet = find_definite_match(subnets, |subnet| match path_condition.require_known(subnet)? {
        Some(subnet) => match matches_any_pattern(model, subnet, &allowed_patterns.value, path_condition) {
            Ok(is_allowed) => Ok(!is_allowed),
            // The match with this level is undecided, but the subnet definitely belongs to another level.
            Err(_) if matches_any_level(model, subnet, policy, path_condition) => Ok(true),
            Err(reason) => Err(reason),
        },
        None if model[pool.cluster].is_declared => Ok(true),
        None => Err(build_unmodeled_reason(
            "it inherits the subnet of a cluster that is not managed by this root module; set the subnet on the pool",
        )),
    })?;
    Ok(disallowed_subnet.map(|subnet| path_condition.select_branch(subnet).clone()))
}

fn build_unmodeled_reason(reason: impl Into<Str>) -> Undecided {
    Undecided::Unknown(UnknownReason::new(UnknownKind::NotModeled, reason))
}

/// Returns `true` if `subnet` definitely matches a glob, other than `*`, of any level of `policy`.
fn matches_any_level(
    model: &Model,
    subnet: &SubnetRef,
    policy: &ClassificationPolicy,
    path_condition: &mut PathCondition,
) -> bool {
    let mut patterns =
        policy.levels.iter().filter_map(|level| level.subnets.as_ref()).flat_map(|patterns| &patterns.value);
    patterns.any(|pattern| match pattern {
        SubnetPattern::Glob(glob) => glob.text != "*" && matches_glob(model, subnet, glob, path_condition) == Ok(true),
        SubnetPattern::Cidr(_) => false,
    })
}

/// Returns whether `subnet` is within the CIDR blocks of `patterns`, or matches one of their globs.
fn matches_any_pattern(
    model: &Model,
    subnet: &SubnetRef,
    patterns: &[SubnetPattern],
    path_condition: &mut PathCondition,
) -> DecisionResult<bool> {
    let (mut cidrs, mut globs) = (Vec::new(), Vec::new());
    for pattern in patterns {
        match pattern {
            SubnetPattern::Cidr(cidr) => cidrs.push(*cidr),
            SubnetPattern::Glob(glob) => globs.push(glob),
        }
    }
    let matches_cidrs =
        if cidrs.is_empty() { Ok(false) } else { is_within_cidrs(model, subnet, &cidrs, path_condition) };
    if matches_cidrs == Ok(true) {
        return Ok(true);
    }
    Ok(find_definite_match(&globs, |glob| matches_glob(model, subnet, glob, path_condition))?.is_some()
        || matches_cidrs?)
}

/// Returns whether each CIDR block of `subnet` is contained in one of `allowed_cidrs`.
fn is_within_cidrs(
    model: &Model,
    subnet: &SubnetRef,
    allowed_cidrs: &[IpNet],
    path_condition: &mut PathCondition,
) -> DecisionResult<bool> {
    let range_ids = if let SubnetRef::Declared(id) = subnet { model[*id].ranges.as_slice() } else { &[] };
    if range_ids.is_empty() {
        return Err(match subnet.get_unknown_reason() {
            Some(reason) if reason.kind != UnknownKind::DataSource => Undecided::Unknown(reason),
            _ => build_unmodeled_reason(eco_format!(
                "this root module does not set the CIDR block of `{}`; match the subnet by name in `subnets`",
                model.get_subnet_name(subnet)
            )),
        });
    }
    // A policy with only IPv4 CIDR blocks does not restrict the IPv6 block of a dual-stack subnet.
    let ignores_ipv6 = allowed_cidrs.iter().all(|cidr| cidr.addr().is_ipv4())
        && range_ids.iter().any(|&id| matches!(model[id].cidr.as_known(), Some(Ok(IpNet::V4(_)))));
    let disallowed_range = find_definite_match(range_ids, |&id| {
        if !*path_condition.require_known(&model[id].is_present)? {
            return Ok(false);
        }
        let cidr = ValidCidrReader::default().read_cidr_for_policy(&model[id], path_condition)?;
        let is_ignored = ignores_ipv6 && cidr.addr().is_ipv6();
        Ok(!is_ignored && !allowed_cidrs.iter().any(|allowed_cidr| allowed_cidr.contains(&cidr)))
    })?;
    Ok(disallowed_range.is_none())
}

/// Returns whether `glob` matches the Terraform address, the name or the id of `subnet`.
fn matches_glob(
    model: &Model,
    subnet: &SubnetRef,
    glob: &GlobPattern,
    path_condition: &mut PathCondition,
) -> DecisionResult<bool> {
    let is_id_pattern = glob.text.contains('/');
    let (address, name) = match subnet {
        SubnetRef::Declared(id) => (&model[*id].resource.address, &model[*id].name),
        SubnetRef::External { key, .. } if let Some(data_source) = model.data_source_subnets.get(key) => {
            (&data_source.address, &data_source.name)
        }
        SubnetRef::External { key: SymbolicKey::Known(id), .. } if is_id_pattern => return Ok(glob.is_match(id)),
        // Only the last segment of an id is the subnet's name, so a glob must not match its resource group.
        SubnetRef::External { key: SymbolicKey::Known(id), .. } => {
            return Ok(id.rsplit('/').next().is_some_and(|name| glob.is_match(name)));
        }
        SubnetRef::External { key: SymbolicKey::Unknown(_, reason), known_name, .. } => {
            return match known_name {
                Some(name) if !is_id_pattern => Ok(glob.is_match(name)),
                _ => Err(Undecided::Unknown(reason.clone())),
            };
        }
    };
    Ok(glob.is_match(address) || glob.matches_symbolic(path_condition.select_branch(&name.unwrap_or(Str::new())))?)
}
