//! Flattens a network tree into rows of styled text, which the terminal and SVG formats share.

use super::node::NetworkTreeNode;
use super::usage::{PoolUsageReport, RangeUsageReport};
use crate::report::format_count;
use crate::report::formatting::format_thousands;
use crate::report::names::disambiguate_duplicate_labels;
use crate::report::terminal::{TextCell, TextStyle};

/// The fraction of used IP addresses from which a range has the warning style.
const USAGE_WARNING_THRESHOLD: f64 = 0.8;
/// The length of the longest IPv4 CIDR block.
pub(super) const CIDR_COLUMN_WIDTH: usize = "255.255.255.255/32".len();
/// The width above which a remark is moved to a line of its own.
const MAX_REMARK_WIDTH: usize = 28;

/// One row of a network tree.
#[derive(Default)]
pub(super) struct TreeRow<'t> {
    /// For each ancestor below the top level, and then for this row, whether a sibling follows it. The length is the
    /// depth of the row.
    pub has_next_sibling: Vec<bool>,
    pub has_children: bool,
    pub label: TextCell,
    /// The second column: CIDR blocks, or the calculation of a node pool's IP usage.
    pub detail: TextCell,
    /// The usage that the third column shows as a bar.
    pub usage: Option<&'t RangeUsageReport>,
    /// The text of the third column, if the row has no `usage`.
    pub remark: TextCell,
    /// Additional lines under the label.
    pub notes: Vec<TextCell>,
    /// `None` for the row that lists a network's free blocks.
    pub node: Option<&'t NetworkTreeNode>,
}

impl TreeRow<'_> {
    /// Returns `true` if the row has a detail or a usage bar to the right of its label.
    pub(crate) fn has_detail_or_usage_bar(&self) -> bool {
        !self.detail.text.is_empty() || self.usage.is_some()
    }
}

/// Returns the rows of `nodes` and their descendants, in pre-order.
pub(super) fn flatten_tree(nodes: &[NetworkTreeNode]) -> Vec<TreeRow<'_>> {
    let mut rows = Vec::new();
    for (node, label) in nodes.iter().zip(format_labels(nodes)) {
        append_rows(node, TextStyle::Bold.to_cell(label), Vec::new(), &mut rows);
    }
    rows
}

/// Appends the rows of `node` and its descendants to `rows`.
fn append_rows<'t>(
    node: &'t NetworkTreeNode,
    label: TextCell,
    has_next_sibling: Vec<bool>,
    rows: &mut Vec<TreeRow<'t>>,
) {
    let extend_for_child = |child_has_next_sibling: bool| [&has_next_sibling[..], &[child_has_next_sibling]].concat();
    let (detail, mut remark) = build_detail_and_remark(node);
    let mut notes = build_note_cells(node);
    let is_remark_inline = node.range_usage.is_none()
        && detail.display_width() <= CIDR_COLUMN_WIDTH
        && remark.display_width() <= MAX_REMARK_WIDTH;
    if !is_remark_inline && !remark.text.is_empty() {
        notes.insert(0, std::mem::take(&mut remark));
    }
    rows.push(TreeRow {
        has_next_sibling: has_next_sibling.clone(),
        has_children: !node.children.is_empty() || node.free_blocks.is_some(),
        label,
        detail,
        usage: node.range_usage.as_ref(),
        remark,
        notes,
        node: Some(node),
    });
    for (index, (child, child_label)) in node.children.iter().zip(format_labels(&node.children)).enumerate() {
        let is_last = index + 1 == node.children.len() && node.free_blocks.is_none();
        append_rows(child, TextStyle::Plain.to_cell(child_label), extend_for_child(!is_last), rows);
    }
    if let Some(free_blocks) = &node.free_blocks {
        let detail = match free_blocks.as_deref() {
            None => TextStyle::Warning.to_cell("unknown"),
            Some([]) => TextStyle::Plain.to_cell("none"),
            Some(blocks) => TextStyle::Success.to_cell(blocks.join(", ")),
        };
        rows.push(TreeRow {
            has_next_sibling: extend_for_child(false),
            label: TextStyle::Dim.to_cell("largest free blocks"),
            detail,
            ..TreeRow::default()
        });
    }
}

/// Returns the label of each of `siblings`.
///
/// Node pools are qualified by their cluster if they belong to several, and resources with the same name by their
/// address.
fn format_labels(siblings: &[NetworkTreeNode]) -> Vec<String> {
    let cluster_names: Vec<_> = siblings.iter().filter_map(|node| node.cluster_name.as_ref()).collect();
    let has_multiple_clusters = cluster_names.iter().any(|name| *name != cluster_names[0]);
    let mut labels: Vec<_> = siblings
        .iter()
        .map(|node| match (&node.name, &node.cluster_name) {
            (Some(name), Some(cluster_name)) if has_multiple_clusters => {
                format!("{} {name} of cluster {cluster_name}", node.kind)
            }
            (Some(name), _) => format!("{} {name}", node.kind),
            (None, _) => node.kind.to_string(),
        })
        .collect();
    let (named_indexes, labels_and_addresses): (Vec<_>, Vec<_>) = siblings
        .iter()
        .enumerate()
        .filter(|(_, node)| node.name.is_some())
        .filter_map(|(index, node)| Some((index, (labels[index].as_str(), node.address.as_deref()?))))
        .unzip();
    for (index, qualifier) in named_indexes.into_iter().zip(disambiguate_duplicate_labels(&labels_and_addresses)) {
        if let Some(qualifier) = qualifier {
            labels[index] += &format!(" ({qualifier})");
        }
    }
    labels
}

/// Returns the `TreeRow::detail` and `TreeRow::remark` cells of `node`. If `node` has neither ranges nor IP usage, its
/// remarks are returned as the detail.
fn build_detail_and_remark(node: &NetworkTreeNode) -> (TextCell, TextCell) {
    let detail = match &node.pool_usage {
        Some(pool_usage) => build_pool_usage_cell(pool_usage),
        None => build_ranges_cell(node),
    };
    let remarks = node.remarks.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    if detail.text.is_empty() && node.range_usage.is_none() {
        return (TextStyle::Warning.to_cell(remarks), TextCell::default());
    }
    (detail, TextStyle::Dim.to_cell(remarks))
}

fn build_ranges_cell(node: &NetworkTreeNode) -> TextCell {
    let style = if node.ranges.iter().any(|range| !range.overlaps.is_empty()) {
        TextStyle::Error
    } else if node.ranges.iter().any(|range| range.cidr.is_none()) {
        TextStyle::Warning
    } else {
        TextStyle::Plain
    };
    style.to_cell(node.ranges.iter().map(|range| range.text.as_str()).collect::<Vec<_>>().join(", "))
}

fn build_pool_usage_cell(usage: &PoolUsageReport) -> TextCell {
    let min_ips = format_ip_count(usage.used_ips.min);
    match usage.node_count.zip(usage.ips_per_node) {
        Some((node_count, ips_per_node)) => TextStyle::Dim
            .to_cell(format!("{} × {ips_per_node} = {min_ips}", format_count(node_count as usize, "node"))),
        None if usage.used_ips.max == Some(0) => TextStyle::Dim.to_cell("no nodes"),
        None if usage.used_ips.is_exact() => TextStyle::Dim.to_cell(min_ips),
        None if usage.used_ips.min > 0 => TextStyle::Warning.to_cell(format!("at least {min_ips}")),
        None => TextStyle::Warning.to_cell("IP usage unknown"),
    }
}

/// Returns the notes of `node`: its overlaps, any shortage of IP addresses, and its usage in other scaling scenarios.
fn build_note_cells(node: &NetworkTreeNode) -> Vec<TextCell> {
    let overlaps = node.ranges.iter().flat_map(|range| &range.overlaps);
    let mut notes: Vec<_> = overlaps
        .map(|overlap| TextStyle::Error.to_cell(format!("× overlaps {}", overlap.format_description())))
        .collect();
    let Some(usage) = &node.range_usage else { return notes };
    let min_ip_count = usage.used_ips.min;
    if let Some(usable_ip_count) = usage.usable_ip_count
        && min_ip_count > usable_ip_count
    {
        let shortage = format_ip_count(min_ip_count - usable_ip_count);
        notes.push(
            TextStyle::Error.to_cell(format!("× exceeds the capacity by {}{shortage}", usage.get_bound_prefix())),
        );
    }
    for (ip_count, scenario) in [
        (usage.ip_count_without_module_defaults, "without the default maximum node counts of public modules"),
        (usage.worst_case_ip_count, "if every node runs its maximum number of pods"),
    ] {
        if ip_count != min_ip_count {
            notes.push(TextStyle::Dim.to_cell(format!("{} {scenario}", format_ip_count(ip_count))));
        }
    }
    notes
}

fn format_ip_count(ip_count: i64) -> String {
    format!("{} {}", format_thousands(ip_count), if ip_count == 1 { "IP" } else { "IPs" })
}

/// Returns `fraction` as a percentage, rounded so that only an empty range is 0 and only an exactly full one is 100.
fn format_percentage(fraction: f64) -> String {
    let percentage = fraction * 100.0;
    if percentage > 0.0 && percentage < 1.0 {
        format!("{:.1}%", percentage.max(0.1))
    } else if percentage > 100.0 {
        format!("{}%", percentage.round().max(101.0))
    } else {
        format!("{}%", percentage.floor())
    }
}

impl RangeUsageReport {
    /// Returns the error style if the usage exceeds the capacity, and the warning style if it is high or not exact.
    pub(crate) fn get_text_style(&self) -> TextStyle {
        match self.get_used_fraction() {
            Some(fraction) if fraction > 1.0 => TextStyle::Error,
            Some(fraction) if fraction < USAGE_WARNING_THRESHOLD && self.used_ips.is_exact() => TextStyle::Success,
            _ => TextStyle::Warning,
        }
    }

    /// Returns the usage as text, such as `28%, 1,147 of 4,091 IPs`.
    pub(crate) fn format_summary(&self) -> String {
        let prefix = self.get_bound_prefix();
        match (self.usable_ip_count.map(format_ip_count), self.get_used_fraction()) {
            (Some(usable_ips), Some(fraction)) => {
                let min_ips = format_thousands(self.used_ips.min);
                format!("{prefix}{}, {min_ips} of {usable_ips}", format_percentage(fraction))
            }
            (Some(usable_ips), None) => format!("{usable_ips}, usage unknown"),
            (None, _) if self.used_ips.is_unknown() => "IP usage unknown".into(),
            (None, _) => format!("needs {prefix}{}", format_ip_count(self.used_ips.min)),
        }
    }

    /// Returns `at least ` if the usage is only a lower bound, and otherwise an empty string.
    fn get_bound_prefix(&self) -> &'static str {
        if self.used_ips.is_exact() { "" } else { "at least " }
    }
}
