//! Detects the `aws_eks_addon` settings that change how pods get IP addresses, or where CoreDNS can be scheduled.

use super::cni::IP_ALLOCATION_VARIABLES;
use crate::providers::reader::BlockReader;
use crate::value::{Value, ValueKind};

/// Returns `true` if `addon` may set one of the [`IP_ALLOCATION_VARIABLES`] of the VPC CNI.
pub(super) fn may_change_ip_allocation(addon: &BlockReader) -> bool {
    may_configure_addon(addon, "vpc-cni", &IP_ALLOCATION_VARIABLES)
}

/// Returns `true` if `addon` may add tolerations to CoreDNS, or run it on Fargate.
pub(super) fn may_change_coredns_scheduling(addon: &BlockReader) -> bool {
    may_configure_addon(addon, "coredns", &["tolerations", "computeType"])
}

/// Returns `true` if `addon` may have `addon_name`, and its `configuration_values` may contain one of `keywords`.
fn may_configure_addon(addon: &BlockReader, addon_name: &str, keywords: &[&str]) -> bool {
    addon.get_non_empty_string("addon_name").eq_ignore_case(addon_name).as_known() != Some(&false)
        && may_contain_keyword(&addon.get_value("configuration_values"), keywords)
}

/// Returns `true` if `configuration` may contain one of `keywords`.
///
/// If `configuration` is `jsonencode` of a partly unknown object, only the keys of that object and of its `env`
/// attribute are searched.
fn may_contain_keyword(configuration: &Value, keywords: &[&str]) -> bool {
    let contains_keyword = |text: &str| keywords.iter().any(|keyword| text.contains(keyword));
    match &configuration.kind {
        ValueKind::String(text) => contains_keyword(text),
        ValueKind::Conditional(_) => {
            configuration.collect_branches().into_iter().any(|branch| may_contain_keyword(branch, keywords))
        }
        ValueKind::Unknown(unknown) => match &unknown.encoder_name_and_argument {
            Some((_, encoder_argument)) if encoder_argument.as_mapping().is_some() => {
                may_contain_keyword(encoder_argument, keywords)
            }
            _ => true,
        },
        ValueKind::Mapping(mapping) => {
            mapping.unknown_remainder.is_some()
                || mapping.entries().iter().any(|entry| {
                    contains_keyword(&entry.key) || (entry.key == "env" && may_contain_keyword(&entry.value, keywords))
                })
        }
        _ => false,
    }
}
