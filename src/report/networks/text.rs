//! Writes a network tree as text for the terminal.

use std::io::{self, Write};

use super::node::NetworkTree;
use super::rows::{self, CIDR_COLUMN_WIDTH, TreeRow};
use super::usage::RangeUsageReport;
use crate::report::Terminal;
use crate::report::names::format_root_heading;
use crate::report::terminal::{COLUMN_GAP, TextCell, TextStyle};

/// The width of a usage bar, in columns.
const BAR_WIDTH: usize = 10;
/// The indentation of each tree level, in columns.
const INDENT_WIDTH: usize = 3;

/// Writes `tree` to `out` under a heading, fitted to the width of `terminal`.
pub(super) fn write_tree(out: &mut dyn Write, tree: &NetworkTree, terminal: Terminal) -> io::Result<()> {
    let rows = rows::flatten_tree(&tree.children);
    let detail_column = compute_detail_column(&rows, terminal.width);
    let detail_widths = rows
        .iter()
        .filter(|row| row.usage.is_some() || !row.remark.text.is_empty())
        .map(|row| row.detail.display_width().min(CIDR_COLUMN_WIDTH));
    let bar_column = detail_column + detail_widths.max().unwrap_or(0) + COLUMN_GAP;
    terminal.write_line(out, "", &TextStyle::Bold.to_cell(format_root_heading(&tree.root_dir, tree.environment)))?;
    for row in &rows {
        let (first_prefix, continuation_prefix) = format_tree_prefixes(row);
        let bar_or_remark = row.usage.map_or_else(|| row.remark.clone(), build_usage_bar);
        let cells = [(0, &row.label), (detail_column, &row.detail), (bar_column, &bar_or_remark)];
        terminal.write_cells(out, [&first_prefix, &continuation_prefix], cells)?;
        for note in &row.notes {
            terminal.write_line(out, &continuation_prefix, note)?;
        }
    }
    writeln!(out)
}

/// Returns the column at which the details of `rows` start, which is after the longest label that fits.
///
/// Labels get between 40% and 60% of `terminal_width`. A longer label moves only its own row's detail to the right.
fn compute_detail_column(rows: &[TreeRow], terminal_width: usize) -> usize {
    let detail_and_bar_widths = rows.iter().map(|row| {
        row.detail.display_width() + row.usage.map_or(0, |usage| COLUMN_GAP + build_usage_bar(usage).display_width())
    });
    let max_label_end = terminal_width
        .saturating_sub(detail_and_bar_widths.max().unwrap_or(0) + COLUMN_GAP)
        .clamp(terminal_width * 2 / 5, terminal_width * 3 / 5);
    let label_ends = rows
        .iter()
        .filter(|row| row.has_detail_or_usage_bar())
        .map(|row| row.has_next_sibling.len() * INDENT_WIDTH + row.label.display_width());
    label_ends.filter(|label_end| *label_end <= max_label_end).max().unwrap_or(terminal_width / 4) + COLUMN_GAP
}

/// Returns the box-drawing prefixes of the first line of `row` and of its continuation lines.
fn format_tree_prefixes(row: &TreeRow) -> (String, String) {
    let get_indent = |has_vertical_line: &bool| if *has_vertical_line { "│  " } else { "   " };
    let mut first_prefix = String::new();
    if let Some((has_next_sibling, ancestors)) = row.has_next_sibling.split_last() {
        first_prefix.extend(ancestors.iter().map(get_indent));
        first_prefix += if *has_next_sibling { "├─ " } else { "└─ " };
    }
    let continuation_prefix = row.has_next_sibling.iter().chain([&row.has_children]).map(get_indent).collect();
    (first_prefix, continuation_prefix)
}

/// Returns the bar and the summary of `usage`, or only the summary if the capacity is unknown.
///
/// If the usage is only a lower bound, the rest of the bar is drawn as `?`, so that it does not look free.
fn build_usage_bar(usage: &RangeUsageReport) -> TextCell {
    let style = usage.get_text_style();
    if usage.usable_ip_count.is_none() {
        return style.to_cell(usage.format_summary());
    }
    // Only an unused range has an empty bar, and only an exhausted range has a full one.
    let filled_width = match usage.get_used_fraction() {
        Some(fraction) if fraction >= 1.0 => BAR_WIDTH,
        Some(fraction) if fraction > 0.0 => ((fraction * BAR_WIDTH as f64).round() as usize).clamp(1, BAR_WIDTH - 1),
        _ => 0,
    };
    let unfilled_symbol = if usage.used_ips.is_exact() { "░" } else { "?" };
    let bar = "█".repeat(filled_width) + &unfilled_symbol.repeat(BAR_WIDTH - filled_width);
    style.to_cell(format!("{bar} {}", usage.format_summary()))
}
