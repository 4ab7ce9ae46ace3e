//! Lists the ranges that overlap each CIDR range, using the same comparison as the `cidr-overlap` rule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ecow::eco_format;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::cidr::get_explicit_cidr;
use crate::link::{LinkedInstance, ProjectModel};
use crate::model::RangeId;
use crate::report::Report;
use crate::report::names::format_root_heading;
use crate::rules::{find_overlapping_networks, find_overlapping_ranges};
use crate::source::Str;

/// A CIDR range that overlaps the range of a tree node.
#[derive(Clone, Serialize)]
pub(super) struct OverlappingRange {
    address: Str,
    cidr: String,
    /// `None` if both ranges belong to the same root module and environment.
    #[serde(flatten)]
    root_instance: Option<OtherRootInstance>,
    #[serde(skip)]
    display_name: Str,
}

#[derive(Clone, Serialize)]
struct OtherRootInstance {
    #[serde(rename = "root")]
    root_dir: String,
    environment: String,
}

/// The ranges that overlap each range of one model.
pub(super) type OverlapsByRange = FxHashMap<RangeId, Vec<OverlappingRange>>;

/// The index of a model in `Analysis::models`, and a range in that model.
type GlobalRangeId = (usize, RangeId);

impl OverlappingRange {
    /// Returns the display name of the range, with its root module and environment if those differ.
    pub(crate) fn format_description(&self) -> String {
        match &self.root_instance {
            Some(OtherRootInstance { root_dir, environment }) => {
                format!("{} in {}", self.display_name, format_root_heading(root_dir, environment))
            }
            None => self.display_name.to_string(),
        }
    }
}

impl Report<'_> {
    /// Returns the overlaps of each model, in the order of `Analysis::models`.
    pub(super) fn find_overlaps(&self) -> Vec<OverlapsByRange> {
        let models = &self.analysis.models;
        let mut overlaps_by_model = vec![OverlapsByRange::default(); models.len()];
        // Each overlap is listed on both of its ranges.
        let ordered_pairs: BTreeSet<_> = self
            .find_overlapping_pairs()
            .into_iter()
            .flat_map(|[first, second]| [(first, second), (second, first)])
            .collect();
        for ((model_index, range_id), (other_model_index, other_range_id)) in ordered_pairs {
            let other_range = &models[other_model_index].model[other_range_id];
            let other_instance = models[other_model_index].root_instance.to_root_instance_info();
            // If `other_range` is only a prefix length, the cloud chooses its address, so it has no CIDR block to list.
            let Some(cidr) = get_explicit_cidr(other_range) else { continue };
            overlaps_by_model[model_index].entry(range_id).or_default().push(OverlappingRange {
                address: other_range.resource.address.clone(),
                cidr: cidr.to_string(),
                root_instance: (model_index != other_model_index).then(|| OtherRootInstance {
                    root_dir: self.format_path(other_instance.root_dir),
                    environment: other_instance.environment.into(),
                }),
                display_name: eco_format!("{cidr} of {}", other_range.resource.display_name),
            });
        }
        overlaps_by_model
    }

    /// Returns the overlaps within each model (one root module in one environment). If the policy of a project sets
    /// `disjoint`, which forbids overlapping networks, also returns the overlaps between the models of that project.
    fn find_overlapping_pairs(&self) -> Vec<[GlobalRangeId; 2]> {
        let models = &self.analysis.models;
        let mut pairs = Vec::new();
        let mut disjoint_indexes_by_project: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
        for (index, evaluated_model) in models.iter().enumerate() {
            for (first_id, second_id) in find_overlapping_ranges(&evaluated_model.model) {
                pairs.push([(index, first_id), (index, second_id)]);
            }
            if evaluated_model.requires_disjoint_networks {
                disjoint_indexes_by_project.entry(&evaluated_model.project_dir).or_default().push(index);
            }
        }
        for model_indexes in disjoint_indexes_by_project.values() {
            let instances = model_indexes.iter().map(|&index| LinkedInstance {
                model: &models[index].model,
                display_name: String::new(),
                is_selected: true,
            });
            for pair in find_overlapping_networks(&ProjectModel::new(instances.collect())) {
                pairs.push(pair.map(|range| (model_indexes[range.instance.0], range.local_id)));
            }
        }
        pairs
    }
}
