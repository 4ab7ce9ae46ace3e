//! Groups node pools into one table for each cluster, for the terminal and Markdown formats.

use rustc_hash::FxHashMap;

use super::cells::{NAME_COLUMN, TableRow, build_cells};
use super::totals::CapacityTotals;
use crate::analysis::EvaluatedModel;
use crate::model::{ClusterId, Pool};
use crate::report::names::{disambiguate_duplicate_labels, get_name_or_shortened_address};
use crate::report::terminal::TextStyle;
use crate::report::{Report, format_count};
use crate::value::UnknownKind;

const LEGEND: &str = "? is unknown, … is the unknown part of a value, and - is unset.";

/// The clusters of one root module in one environment.
pub(super) struct InventorySection {
    /// The directory of the root module, relative to the working directory.
    pub root_dir: String,
    pub environment: String,
    pub tables: Vec<ClusterTable>,
}

/// The node pools of one cluster.
pub(super) struct ClusterTable {
    pub cluster_name: String,
    /// The cloud service, such as `AKS`, with a note if the root module does not manage the cluster.
    pub description: String,
    pub rows: Vec<TableRow>,
    totals: CapacityTotals,
    /// Why the cluster may have node pools that are not in `rows`. Set only if the root module manages the cluster.
    unmodeled_pools_reason: Option<String>,
}

impl ClusterTable {
    /// Returns the line under the table: the totals, or why it has no rows.
    pub(crate) fn format_footer(&self) -> String {
        if !self.rows.is_empty() {
            format!("At maximum node count: {}", self.totals)
        } else if self.totals.is_exact() {
            "No node pools".into()
        } else if let Some(reason) = &self.unmodeled_pools_reason {
            format!("The node pools are unknown: {reason}")
        } else {
            "The node pools are unknown".into()
        }
    }
}

impl Report<'_> {
    /// Returns a section for each root module and environment that has a cluster.
    pub(super) fn build_inventory_sections(&self) -> Vec<InventorySection> {
        let mut sections = Vec::new();
        for evaluated_model in &self.analysis.models {
            let tables = self.build_cluster_tables(evaluated_model);
            if !tables.is_empty() {
                let root_instance = evaluated_model.root_instance.to_root_instance_info();
                let root_dir = self.format_path(root_instance.root_dir);
                sections.push(InventorySection { root_dir, environment: root_instance.environment.into(), tables });
            }
        }
        sections
    }

    /// Returns a table for each cluster of `evaluated_model`. Clusters with the same heading are qualified by address.
    fn build_cluster_tables(&self, evaluated_model: &EvaluatedModel) -> Vec<ClusterTable> {
        let model = &evaluated_model.model;
        let mut pools_by_cluster: FxHashMap<ClusterId, Vec<&Pool>> = FxHashMap::default();
        for pool in model.iter_pools_after_apply() {
            pools_by_cluster.entry(pool.cluster).or_default().push(pool);
        }
        let mut tables: Vec<_> = (0..model.clusters.len())
            .map(ClusterId)
            .map(|id| self.build_cluster_table(evaluated_model, id, &pools_by_cluster.remove(&id).unwrap_or_default()))
            .collect();
        let headings: Vec<_> =
            tables.iter().map(|table| format!("{} {}", table.cluster_name, table.description)).collect();
        let headings_and_addresses: Vec<_> = std::iter::zip(&headings, &model.clusters)
            .map(|(heading, cluster)| (heading.as_str(), cluster.resource.address.as_str()))
            .collect();
        for (qualifier, table) in disambiguate_duplicate_labels(&headings_and_addresses).into_iter().zip(&mut tables) {
            if let Some(qualifier) = qualifier {
                table.cluster_name += &format!(" ({qualifier})");
            }
        }
        tables
    }

    fn build_cluster_table(&self, evaluated_model: &EvaluatedModel, id: ClusterId, pools: &[&Pool]) -> ClusterTable {
        let model = &evaluated_model.model;
        let cluster = &model[id];
        let external_note = if cluster.is_declared { "" } else { ", not managed by this root module" };
        let unmodeled_pools_reason = match &cluster.unmodeled_pools_reason {
            Some(reason) if cluster.is_declared && reason.kind == UnknownKind::NotModeled => Some(reason.to_string()),
            _ => None,
        };
        ClusterTable {
            cluster_name: get_name_or_shortened_address(&cluster.resource),
            description: format!("{}{external_note}", cluster.cloud.service_name),
            rows: self.build_table_rows(evaluated_model, pools),
            totals: CapacityTotals::from_pools(pools, model.require_all_pools_known(id).is_ok()),
            unmodeled_pools_reason,
        }
    }

    /// Returns a row for each of `pools`. Node pools with the same name have their address under the name.
    fn build_table_rows(&self, evaluated_model: &EvaluatedModel, pools: &[&Pool]) -> Vec<TableRow> {
        let mut rows: Vec<_> = pools
            .iter()
            .map(|pool| build_cells(&evaluated_model.model, pool, &self.build_pool_row(evaluated_model, pool)))
            .collect();
        let names_and_addresses: Vec<_> = std::iter::zip(&rows, pools)
            .map(|(row, pool)| (row[NAME_COLUMN][0].text.as_str(), pool.resource.address.as_str()))
            .collect();
        for (qualifier, row) in disambiguate_duplicate_labels(&names_and_addresses).into_iter().zip(&mut rows) {
            if let Some(qualifier) = qualifier {
                row[NAME_COLUMN].insert(1, TextStyle::Dim.to_cell(format!("({qualifier})")));
            }
        }
        rows
    }
}

/// Returns the lines that follow `sections`: the totals if there are several clusters, and the legend if a value is
/// not known.
pub(super) fn format_footnotes(sections: &[InventorySection]) -> Vec<String> {
    let tables: Vec<_> = sections.iter().flat_map(|section| &section.tables).collect();
    let mut footnotes = Vec::new();
    if tables.len() > 1
        && let Some(totals) = tables.iter().map(|table| table.totals).reduce(CapacityTotals::add_totals)
    {
        footnotes.push(format!("All {} at maximum node count: {totals}", format_count(tables.len(), "cluster")));
    }
    let mut cells = tables.iter().flat_map(|table| &table.rows).flatten().flatten();
    if cells.any(|cell| cell.style == TextStyle::Warning) {
        footnotes.push(LEGEND.into());
    }
    footnotes
}
