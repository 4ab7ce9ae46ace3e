//! `address-invalid`: a static IP address is malformed, reserved, or outside its CIDR block.

use std::net::IpAddr;

use ipnet::{IpAdd, IpNet, IpSub};

use super::{ValidCidrReader, format_address_dedup_key, format_ip_range};
use crate::model::{CidrRange, StaticIp};
use crate::rules::path_condition::PathCondition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::AddressInvalid, check_static_ips);

fn check_static_ips(cx: &mut RuleContext) {
    let reader = &ValidCidrReader::from_context(cx);
    for static_ip in &cx.model.static_ips {
        let range = &cx.model[static_ip.range];
        cx.run_check(&static_ip.resource, |path_condition| check_static_ip(reader, static_ip, range, path_condition));
    }
}

/// Checks that `static_ip` is a usable IP address of `range` under `path_condition`.
fn check_static_ip(
    reader: &ValidCidrReader,
    static_ip: &StaticIp,
    range: &CidrRange,
    path_condition: &mut PathCondition,
) -> DecisionResult<Option<FindingBuilder>> {
    let text_branch = path_condition.select_branch(&static_ip.text);
    let Some(text) = text_branch.require_known()? else { return Ok(None) };
    let argument = static_ip.argument_name;
    let build_finding = |problem: &str, label: &str| {
        let resource_name = &static_ip.resource.display_name;
        FindingBuilder::new(format!("{resource_name} sets `{argument} = {text:?}`, which {problem}"))
            .add_primary_label(&text_branch.origin, label)
            .with_dedup_key(format_address_dedup_key(text))
            .with_fingerprint_key(text.clone())
    };
    let Ok(ip) = text.parse::<IpAddr>() else {
        let help = format!("set `{argument}` to one IP address without a prefix length, such as 10.0.0.10");
        return Ok(Some(build_finding("is not a valid IP address", "invalid IP address").with_help(help)));
    };
    let cidr = reader.read_cidr(range, path_condition)?;
    if cidr.addr().is_ipv4() != ip.is_ipv4() {
        return Ok(None);
    }
    let finding = if static_ip.reserved_offsets.iter().any(|&offset| get_ip_at_offset(cidr, offset) == ip) {
        build_finding(&format!("{} reserves in {cidr}", range.role.service_name), "reserved IP address")
    } else if !cidr.contains(&ip) {
        build_finding(&format!("is outside {}", range.format_display_name(&cidr)), "outside the CIDR block")
    } else {
        return Ok(None);
    };
    let finding = finding
        .add_secondary_label(&path_condition.select_branch(&range.cidr).origin, format_ip_range(&cidr))
        .with_help(format!("set `{argument}` to an IP address in {cidr}, such as {}", select_example_ip(cidr)));
    Ok(Some(finding))
}

/// Returns an IP address to suggest: the one at offset 10 of `cidr`, or at offset 2 if `cidr` is too small for that.
fn select_example_ip(cidr: IpNet) -> IpAddr {
    let ip = get_ip_at_offset(cidr, 10);
    if cidr.contains(&ip) { ip } else { get_ip_at_offset(cidr, 2) }
}

/// Returns the IP address at `offset` in `cidr`. A negative `offset` counts from the end, where -1 is the last one.
fn get_ip_at_offset(cidr: IpNet, offset: i8) -> IpAddr {
    let distance = offset.unsigned_abs();
    match cidr {
        IpNet::V4(cidr) if offset < 0 => cidr.broadcast().saturating_sub(u32::from(distance - 1)).into(),
        IpNet::V4(cidr) => cidr.network().saturating_add(u32::from(distance)).into(),
        IpNet::V6(cidr) if offset < 0 => cidr.broadcast().saturating_sub(u128::from(distance - 1)).into(),
        IpNet::V6(cidr) => cidr.network().saturating_add(u128::from(distance)).into(),
    }
}
