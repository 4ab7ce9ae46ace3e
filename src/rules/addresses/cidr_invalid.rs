//! `cidr-invalid`: a CIDR block is malformed, or has host bits set where the cloud does not allow them.

use ecow::eco_format;
use ipnet::IpNet;

use super::check_each_conditional_branch_of_ranges;
use crate::model::{CidrRange, ValidationError};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::CidrInvalid, check_cidr_syntax);

fn check_cidr_syntax(cx: &mut RuleContext) {
    check_each_conditional_branch_of_ranges(cx, |range, cidr_branch, path_condition| {
        let text = path_condition.select_branch(&range.text);
        let error = match cidr_branch.require_known()? {
            Ok(_) => check_host_bits(range, text.require_known()?),
            Err(syntax_error) => Some(syntax_error.clone()),
        };
        let Some(error) = error else { return Ok(None) };
        let message = format!("{} {}", range.format_display_name_with_text(&text.to_display_text()), error.message);
        let finding = FindingBuilder::new(message)
            .add_primary_label(&cidr_branch.origin, format!("{} rejects this value", range.role.service_name))
            .with_constraint(error.constraint)
            .with_help(error.help.as_str());
        Ok(Some(finding))
    });
}

/// Returns an error if `text` has host bits set and the role of `range` does not allow them.
fn check_host_bits(range: &CidrRange, text: &str) -> Option<ValidationError> {
    let constraint = range.role.host_bits_constraint?;
    let cidr = text.parse::<IpNet>().ok()?;
    if cidr == cidr.trunc() {
        return None;
    }
    Some(ValidationError::new(
        constraint,
        eco_format!("has host bits set: it does not start on a /{} boundary", cidr.prefix_len()),
        eco_format!("change {} to \"{}\"", range.format_argument_name(), cidr.trunc()),
    ))
}
