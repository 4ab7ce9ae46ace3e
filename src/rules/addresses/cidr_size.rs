//! `cidr-size`: the prefix length of a CIDR block is outside the range that the cloud allows for its role.

use super::check_each_conditional_branch_of_ranges;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::CidrSize, check_prefix_lengths);

fn check_prefix_lengths(cx: &mut RuleContext) {
    check_each_conditional_branch_of_ranges(cx, |range, cidr_branch, _| {
        // `cidr-invalid` has already recorded an unknown CIDR block as undecided.
        let Some(Ok(cidr)) = cidr_branch.as_known() else { return Ok(None) };
        let Some(constraint) = range.role.prefix_length_constraint else { return Ok(None) };
        let allowed_lengths = range.role.get_prefix_lengths(cidr);
        let (min_length, max_length) = (*allowed_lengths.start(), *allowed_lengths.end());
        let (problem, limit, direction) = match cidr.prefix_len() {
            length if length < min_length => ("too large", min_length, "smaller"),
            length if length > max_length => ("too small", max_length, "larger"),
            _ => return Ok(None),
        };
        let required_size =
            if min_length == max_length { format!("a /{limit}") } else { format!("a /{limit} or {direction}") };
        let message = format!(
            "{} is {problem}: {} requires {required_size}",
            range.format_display_name(cidr),
            range.role.service_name
        );
        let finding = FindingBuilder::new(message)
            .add_primary_label(&cidr_branch.origin, format!("prefix length /{}", cidr.prefix_len()))
            .with_constraint(constraint)
            .with_help(format!("change {} to {required_size}", range.format_argument_name()));
        Ok(Some(finding))
    });
}
