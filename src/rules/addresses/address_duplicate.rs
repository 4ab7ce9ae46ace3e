//! `address-duplicate`: two resources have the same static IP address in one CIDR block.

use rustc_hash::FxHashMap;

use super::format_address_dedup_key;
use crate::model::StaticIp;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::AddressDuplicate, check_duplicate_addresses);

fn check_duplicate_addresses(cx: &mut RuleContext) {
    let mut first_by_address = FxHashMap::default();
    for static_ip in &cx.model.static_ips {
        // `address-invalid` has already recorded an unknown IP address as undecided.
        let Ok(Some(text)) = static_ip.text.require_constant() else { continue };
        let first_ip: &StaticIp = first_by_address.entry((static_ip.range, text)).or_insert(static_ip);
        if std::ptr::eq(first_ip, static_ip) {
            continue;
        }
        cx.run_check(&static_ip.resource, |path_condition| {
            if !*path_condition.require_known(&first_ip.resource.exists)? {
                return Ok(None);
            }
            let argument = static_ip.argument_name;
            let message = format!(
                "{} sets `{argument} = {text:?}`, which {} already uses",
                static_ip.resource.display_name, first_ip.resource.display_name
            );
            let finding = FindingBuilder::new(message)
                .add_primary_label(&static_ip.text.origin, "duplicate IP address")
                .add_primary_label(&first_ip.text.origin, "first used here")
                .with_conflicting_resource(&first_ip.resource)
                .with_dedup_key(format_address_dedup_key(text))
                .with_fingerprint_key(text.clone())
                .with_help(format!(
                    "give each node a unique `{argument}`; `element()` wraps around if its list is too short"
                ));
            Ok(Some(finding))
        });
    }
}
