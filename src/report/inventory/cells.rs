//! Formats the values of one node pool as table cells. A value that is not fully known has the warning style.

use std::ops::Range;

use super::PoolRow;
use super::totals::{compute_spec_bounds, get_max_node_count};
use crate::model::{Model, Pool, SubnetRef, Symbolic, Taint, VmSize};
use crate::report::formatting::{format_decimal, format_thousands};
use crate::report::names::get_name_or_shortened_address;
use crate::report::terminal::{TextCell, TextStyle};
use crate::source::Str;
use crate::value::REDACTED;

/// The text that replaces an unknown value.
pub(super) const UNKNOWN_MARKER: &str = "?";

/// The column headers.
pub(super) const HEADERS: [&str; 8] =
    ["Node pool", "VM size", "vCPUs", "GiB", "Nodes", "Classification", "Subnet", "Taints"];
/// The index in `HEADERS` of the node pool's name.
pub(super) const NAME_COLUMN: usize = 0;
/// The index in `HEADERS` of the VM size.
pub(super) const SIZE_COLUMN: usize = 1;
/// The indexes in `HEADERS` of the columns that contain numbers, and never text from the user's files.
pub(super) const NUMERIC_COLUMNS: Range<usize> = 2..5;

/// The values of one node pool for each of `HEADERS`. A column may have several values, or none.
pub(super) type TableRow = [Vec<TextCell>; HEADERS.len()];

/// Returns the cells of `pool`, whose redacted values are in `row`. The first cell of the first column is its name.
pub(super) fn build_cells(model: &Model, pool: &Pool, row: &PoolRow) -> TableRow {
    let mut name_cells = vec![build_name_cell(pool, row)];
    if row.is_unknown("exists") {
        name_cells.push(TextStyle::Warning.to_cell("(may not exist)"));
    }
    let classification_cells = if row.is_classification_known {
        row.classification.iter().map(|level| TextStyle::Plain.to_cell(level)).collect()
    } else {
        vec![build_unknown_cell()]
    };
    let taint_cells = match &row.taints {
        Some(taints) => taints.iter().map(|taint| TextStyle::Plain.to_cell(taint)).collect(),
        None => pool.taints.iter().filter_map(build_taint_cell).collect(),
    };
    [
        name_cells,
        pool.get_vm_sizes_or_unknown().iter().flat_map(|size| build_vm_size_cells(&size.name)).collect(),
        vec![build_node_spec_cell(pool, |size| size.vcpu_count.into())],
        vec![build_node_spec_cell(pool, |size| size.memory_gib)],
        vec![build_node_count_cell(pool, row)],
        classification_cells,
        pool.subnets.iter().filter_map(|subnet_ref| build_subnet_cell(model, subnet_ref)).collect(),
        taint_cells,
    ]
}

fn build_unknown_cell() -> TextCell {
    TextStyle::Warning.to_cell(UNKNOWN_MARKER)
}

/// Returns `true` if no branch (possible result) of `value` has any known text, not even a prefix.
fn is_fully_unknown(value: &Symbolic<Str>) -> bool {
    value.collect_branches().iter().all(|branch| {
        branch.as_unknown().is_some_and(|unknown| unknown.segments.iter().all(|segment| segment.as_str().is_none()))
    })
}

/// Returns `true` if every branch of `value` is known.
fn is_fully_known(value: &Symbolic<Str>) -> bool {
    value.collect_branches().iter().all(|branch| branch.as_known().is_some())
}

/// Returns the name of `pool`. If that is unset, sensitive or fully unknown, the address identifies the node pool.
fn build_name_cell(pool: &Pool, row: &PoolRow) -> TextCell {
    let name = pool.name.unwrap_or(Str::new());
    if name.is_sensitive() || is_fully_unknown(&name) {
        TextStyle::Warning.to_cell(format!("{UNKNOWN_MARKER} ({})", get_name_or_shortened_address(&pool.resource)))
    } else if name.require_constant().is_ok_and(|name| name.is_empty()) {
        TextStyle::Bold.to_cell(get_name_or_shortened_address(&pool.resource))
    } else if row.is_unknown("name") {
        TextStyle::Warning.to_cell(name.to_display_text())
    } else {
        TextStyle::Bold.to_cell(name.to_display_text())
    }
}

/// Returns a cell for each distinct value that `size_name` may have.
fn build_vm_size_cells(size_name: &Symbolic<Str>) -> Vec<TextCell> {
    if size_name.is_sensitive() {
        return vec![TextStyle::Warning.to_cell(REDACTED)];
    }
    if let Ok(name) = size_name.require_constant() {
        return vec![TextStyle::Plain.to_cell(name)];
    }
    let mut alternatives: Vec<Str> = Vec::new();
    let mut cells = Vec::new();
    for branch in size_name.collect_branches() {
        let alternative = if is_fully_unknown(branch) { UNKNOWN_MARKER.into() } else { branch.to_display_text() };
        if !alternatives.contains(&alternative) {
            let conjunction = if cells.is_empty() { "" } else { "or " };
            cells.push(TextStyle::Warning.to_cell(format!("{conjunction}{alternative}")));
            alternatives.push(alternative);
        }
    }
    cells
}

fn format_min_max(min: &str, max: &str) -> String {
    if min == max { max.into() } else { format!("{min}–{max}") }
}

/// Returns the range of `get_spec`, such as the vCPU count, over the VM sizes of `pool`.
fn build_node_spec_cell(pool: &Pool, get_spec: fn(&VmSize) -> f64) -> TextCell {
    match compute_spec_bounds(pool, get_spec) {
        Some([min, max]) => TextStyle::Plain.to_cell(format_min_max(&format_decimal(min), &format_decimal(max))),
        None => build_unknown_cell(),
    }
}

/// Returns the configured node counts of `pool`, and its total maximum if that differs, as it does for per-zone counts.
fn build_node_count_cell(pool: &Pool, row: &PoolRow) -> TextCell {
    let format_node_count = |field_name, count: Option<i64>| match count {
        _ if row.is_unknown(field_name) => UNKNOWN_MARKER.into(),
        Some(count) => format_thousands(count),
        None => "unset".into(),
    };
    let mut text =
        format_min_max(&format_node_count("min_nodes", row.min_nodes), &format_node_count("max_nodes", row.max_nodes));
    let mut has_unknown = row.is_unknown("min_nodes") || row.is_unknown("max_nodes");
    let total_max = get_max_node_count(pool);
    if total_max != row.max_nodes {
        text += &format!(" (total max {})", total_max.map_or_else(|| UNKNOWN_MARKER.into(), format_thousands));
        has_unknown |= total_max.is_none();
    }
    let style = if has_unknown { TextStyle::Warning } else { TextStyle::Plain };
    style.to_cell(text)
}

/// Returns the cell for `taint` in a list that is not fully known, or `None` if the taint is absent.
fn build_taint_cell(taint: &Taint) -> Option<TextCell> {
    let text = taint.to_display_text();
    Some(match taint.is_present.require_constant() {
        Ok(false) => return None,
        _ if !taint.key.is_sensitive() && is_fully_unknown(&taint.key) => build_unknown_cell(),
        Ok(true) if [&taint.key, &taint.value, &taint.effect_text].into_iter().all(is_fully_known) => {
            TextStyle::Plain.to_cell(text)
        }
        Ok(true) => TextStyle::Warning.to_cell(text),
        Err(_) => TextStyle::Warning.to_cell(format!("{text} (conditional)")),
    })
}

/// Returns the name of the subnet that `subnet_ref` refers to, or `None` if it is unset.
fn build_subnet_cell(model: &Model, subnet_ref: &Symbolic<Option<SubnetRef>>) -> Option<TextCell> {
    Some(match subnet_ref.require_constant() {
        Ok(None) => return None,
        _ if subnet_ref.is_sensitive() => TextStyle::Warning.to_cell(REDACTED),
        Ok(Some(SubnetRef::Declared(id))) => {
            TextStyle::Plain.to_cell(get_name_or_shortened_address(&model[*id].resource))
        }
        Ok(Some(external_ref @ SubnetRef::External { display_name: name, .. })) => {
            match external_ref.get_unknown_reason() {
                // The last segment of an Azure resource ID or a Google Cloud self link is the subnet's name.
                None => TextStyle::Plain.to_cell(name.rsplit('/').next().unwrap_or(name)),
                // The subnet is unknown, but comes from a reference such as `var.subnet_id`, which is shown.
                Some(reason) if reason.has_reference_or_path_name() => {
                    TextStyle::Warning.to_cell(format!("{UNKNOWN_MARKER} ({name})"))
                }
                Some(_) => build_unknown_cell(),
            }
        }
        Err(_) => build_unknown_cell(),
    })
}
