//! Determines the zones of a cluster's or a node pool's nodes from `location` and `node_locations`.

use crate::model::Symbolic;
use crate::model::gke::{NodeLocation, get_region};
use crate::providers::reader::{BlockReader, to_optional_string};
use crate::source::Str;
use crate::value::{Origin, Type, Unknown, Value};

/// The number of zones of a regional cluster without `node_locations`.
const DEFAULT_REGIONAL_ZONE_COUNT: i64 = 3;
/// An upper bound on the number of zones in any region.
const MAX_ZONE_COUNT: i64 = 8;

/// The zones that nodes run in.
pub(super) struct NodeZones {
    pub names: Symbolic<Option<Vec<Str>>>,
    pub count: Symbolic<i64>,
    /// The origins of the `node_locations` and `location` arguments that determine `count`.
    pub count_origins: Vec<Origin>,
}

/// Returns the elements of `node_locations` in `block`.
pub(super) fn read_node_locations(block: &BlockReader) -> Vec<NodeLocation> {
    let items = block.get_list_items("node_locations").into_iter();
    items.map(|item| NodeLocation { zone: to_optional_string(&item.value), is_present: item.is_present }).collect()
}

/// Returns whether `location` is a zone. For a partly unknown string, a known suffix decides it.
pub(super) fn is_zone(location: &Value) -> Symbolic<bool> {
    Symbolic::from_value(location, &|branch| {
        let known_suffix = branch.as_str().or_else(|| branch.as_unknown()?.segments.last()?.as_str());
        match known_suffix {
            Some(suffix) if suffix.contains('-') => {
                Symbolic::new(get_region(suffix) != suffix.as_str(), branch.origin.clone())
            }
            _ => build_unknown_condition("is a zone", branch),
        }
    })
}

/// Returns an unknown boolean for whether `operand` satisfies `predicate`, a phrase such as "is a zone". Rules check
/// both the true and the false case.
///
/// Rewording a `predicate` can invalidate baseline files: if `operand` has no `UnknownReason` of its own, `predicate`
/// becomes the reason of the result, which can be part of a finding's fingerprint.
fn build_unknown_condition(predicate: &str, operand: &Value) -> Symbolic<bool> {
    let result = Unknown::from_operation(predicate, std::slice::from_ref(operand), Type::Bool);
    Symbolic::from_condition(&Value::new(result, operand.origin.clone()))
}

impl NodeZones {
    /// Returns the zones that `node_locations` in `block` lists. The count is 0 if that argument is unset.
    fn from_node_locations(block: &BlockReader) -> Self {
        let entries = block.get_entries("node_locations");
        let count = match entries.iter().find(|(index, _)| !index.is_known()) {
            // An unknown `index` means that the length of the list is unknown. The count is then modeled as either 1 or
            // `MAX_ZONE_COUNT`, so that rules check both bounds.
            Some((index, _)) => build_unknown_condition("is long", index)
                .if_else(&Symbolic::known_without_origin(MAX_ZONE_COUNT), &Symbolic::known_without_origin(1)),
            None => entries.iter().fold(Symbolic::known_without_origin(0), |count, (_, item)| {
                count.zip_with(&item.is_present, |count, is_present| count + i64::from(*is_present))
            }),
        };
        Self {
            names: block.get_string_list("node_locations"),
            count,
            count_origins: vec![block.get_value("node_locations").origin],
        }
    }

    /// Returns the zones of the cluster in `block`. A zonal cluster has its `location` in addition to `node_locations`.
    pub(crate) fn from_cluster(block: &BlockReader) -> Self {
        let listed = Self::from_node_locations(block);
        let has_listed_zones = listed.count.map(|count| *count > 0);
        let location = block.get_value("location");
        let is_zonal = is_zone(&location);

        let zonal_names = listed.names.zip_with(&block.get_non_empty_string("location"), |names, primary_zone| {
            let additional_zones = names.iter().flatten().filter(|zone| Some(*zone) != primary_zone.as_ref());
            Some(primary_zone.iter().chain(additional_zones).cloned().collect())
        });
        let zonal_count = listed.count.map(|count| count + 1);
        let default_names =
            Symbolic::new_unmodeled("GKE selects the zones of a regional cluster", location.origin.clone());
        let regional_names = has_listed_zones.if_else(&listed.names, &default_names);
        let regional_count =
            has_listed_zones.if_else(&listed.count, &Symbolic::known_without_origin(DEFAULT_REGIONAL_ZONE_COUNT));

        let mut count_origins = listed.count_origins;
        count_origins.push(location.origin);
        Self {
            names: is_zonal.if_else(&zonal_names, &regional_names),
            count: is_zonal.if_else(&zonal_count, &regional_count),
            count_origins,
        }
    }

    /// Returns the zones of the node pool in `block`, which are `cluster_zones` unless it sets `node_locations`.
    pub(crate) fn from_pool(block: &BlockReader, cluster_zones: &Self) -> Self {
        let listed = Self::from_node_locations(block);
        let has_listed_zones = listed.count.map(|count| *count > 0);
        let mut count_origins = listed.count_origins;
        if has_listed_zones.as_known() != Some(&true) {
            count_origins.extend_from_slice(&cluster_zones.count_origins);
        }
        Self {
            names: has_listed_zones.if_else(&listed.names, &cluster_zones.names),
            count: has_listed_zones.if_else(&listed.count, &cluster_zones.count),
            count_origins,
        }
    }

    /// Returns the total node count for `nodes_per_zone`, with the origin of `nodes_per_zone`.
    pub(crate) fn multiply_by_zone_count(&self, nodes_per_zone: &Symbolic<i64>) -> Symbolic<i64> {
        nodes_per_zone.and_then(|&node_count, origin| {
            if node_count == 0 {
                return Symbolic::new(0, origin.clone());
            }
            self.count
                .and_then(|zone_count, _| Symbolic::new(node_count.saturating_mul(*zone_count), origin.clone()))
                .with_origin(origin)
        })
    }
}
