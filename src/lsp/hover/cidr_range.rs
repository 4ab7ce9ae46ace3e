//! The hover text for a CIDR block: its first and last IP addresses, and how many of them its node pools use.

use ipnet::IpNet;

use super::markdown::{format_code_span, format_section};
use crate::lsp::cursor::find_branches_at;
use crate::model::{Model, RangeId};
use crate::report::format_max_ip_usage;
use crate::source::Span;

/// Returns the span and the Markdown text of each CIDR block in `model` that is defined or referenced at `cursor`.
pub(super) fn build_sections(model: &Model, cursor: Span) -> Vec<(Span, String)> {
    let mut sections = Vec::new();
    for (range_id, range) in (0..).map(RangeId).zip(&model.ranges) {
        if range.is_present.require_constant() == Ok(&false) || range.role.is_address_chosen_by_cloud {
            continue;
        }
        for (span, branch) in find_branches_at(&range.cidr, cursor) {
            let Some(Ok(cidr)) = branch.as_known() else { continue };
            let setting = range.argument_name.map_or_else(|| "a CIDR block".into(), |name| format!("`{name}`"));
            let owner = format!("{setting} of {}", format_code_span(&range.resource.address));
            let mut items = vec![owner, format_address_bounds(cidr)];
            for capacity in model.ip_capacities.iter().filter(|capacity| capacity.ranges.contains(&range_id)) {
                let qualifier =
                    if capacity.ranges.len() > 1 { ", across all CIDR blocks of its node pools" } else { "" };
                items.push(format!(
                    "IP usage at maximum node count{qualifier}: {}",
                    format_max_ip_usage(model, capacity)
                ));
            }
            sections.push((span, format_section(&format_code_span(&cidr.to_string()), items)));
        }
    }
    sections
}

fn format_address_bounds(cidr: &IpNet) -> String {
    format!("from `{}` to `{}`", cidr.network(), cidr.broadcast())
}
