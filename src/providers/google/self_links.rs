//! Resolves a name, an id or a self link to a resource. The google provider accepts any of the three as a reference.

use rustc_hash::FxHashMap;

use super::arguments::to_optional_key;
use super::resource_types::SUBNET;
use super::scope::NameScope;
use crate::eval::Evaluator;
use crate::model::SymbolicKey;
use crate::providers::partly_unknown_string::PartlyUnknownString;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::{ResourceIndex, iter_referenced_resources, to_lookup_key};
use crate::value::{Origin, ReferenceKind, Value};

/// The maximum number of operations between an unknown name and the id that it is extracted from.
const MAX_ORIGIN_TRACE_DEPTH: usize = 4;

/// A resource name, with the project and the location that qualify it.
pub(super) struct ResourcePath {
    pub project: NameScope,
    /// A region or a zone.
    pub location: NameScope,
    pub name: Value,
}

/// The resources of one type, indexed by Terraform resource and by name.
pub(super) struct SelfLinkIndex<Id> {
    resource_type: &'static str,
    /// The argument of `resource_type` that holds its region or zone.
    location_argument: &'static str,
    by_resource: ResourceIndex<Id>,
    by_name: FxHashMap<SymbolicKey, Vec<(ResourcePath, Id)>>,
}

impl ResourcePath {
    /// Returns `false` if the two paths have different projects, or locations that are known and differ.
    fn may_share_scope(&self, other: &Self, evaluator: &Evaluator) -> bool {
        if let (Some(SymbolicKey::Known(location)), Some(SymbolicKey::Known(other_location))) =
            (self.location.resolve_key(evaluator), other.location.resolve_key(evaluator))
            && location != other_location
        {
            return false;
        }
        self.project.may_be_equal(&other.project, evaluator)
    }
}

impl<Id: Copy + PartialEq> SelfLinkIndex<Id> {
    /// Returns an empty index for `resource_type`, whose region or zone is in `location_argument`.
    pub(crate) fn new(resource_type: &'static str, location_argument: &'static str) -> Self {
        Self { resource_type, location_argument, by_resource: ResourceIndex::default(), by_name: FxHashMap::default() }
    }

    fn read_resource_path(&self, block: &BlockReader) -> ResourcePath {
        let location = match to_optional_key(&block.get_value(self.location_argument)) {
            None if self.resource_type == SUBNET => NameScope::from_provider(block.resource.id, "region"),
            location => location.into(),
        };
        ResourcePath { project: NameScope::from_resource_project(block), location, name: block.get_value("name") }
    }

    /// Indexes the resource in `block` as `id`.
    pub(crate) fn add_resource(&mut self, block: &BlockReader, id: Id) {
        self.by_resource.insert_resource(block, id);
        self.add_path(self.read_resource_path(block), id);
    }

    /// Indexes `path` as `id`.
    pub(crate) fn add_path(&mut self, path: ResourcePath, id: Id) {
        self.by_name.entry(to_lookup_key(&path.name)).or_default().push((path, id));
    }

    /// Returns the path that `link`, an argument of `referrer`, specifies.
    ///
    /// A bare name is in the project of `referrer`. A link without a location is in `default_location`.
    pub(crate) fn parse_link(
        &self,
        link: &Value,
        referrer: &BlockReader,
        default_location: Option<SymbolicKey>,
    ) -> ResourcePath {
        if let Some(path) = self.find_data_source_path(link, referrer.evaluator) {
            return path;
        }
        let partial_link = PartlyUnknownString::from_value(link);
        let segments: Vec<_> = partial_link.text.split('/').collect();
        let [first_segment, .., name] = segments.as_slice() else {
            return ResourcePath {
                project: NameScope::from_resource_project(referrer),
                location: default_location.into(),
                name: link.clone(),
            };
        };
        let find_segment_after = |collections: &[&str]| {
            let pair = segments.windows(2).find(|pair| collections.contains(&pair[0]))?;
            Some(partial_link.get_substring(pair[1]))
        };
        let project = match find_segment_after(&["projects"]) {
            Some(project) => {
                NameScope::from_project_value(&project, referrer.evaluator).unwrap_or(NameScope::Unspecified)
            }
            // A relative link, such as `regions/us-east1/subnetworks/nodes`.
            None if ["global", "regions", "zones"].contains(first_segment) => {
                NameScope::from_resource_project(referrer)
            }
            None => NameScope::Unspecified,
        };
        let location = find_segment_after(&["regions", "locations", "zones"]).as_ref().and_then(to_optional_key);
        ResourcePath { project, location: location.or(default_location).into(), name: partial_link.get_substring(name) }
    }

    /// Returns the path of the data source that `link` is an attribute of, if that data source sets `name`.
    fn find_data_source_path(&self, link: &Value, evaluator: &Evaluator) -> Option<ResourcePath> {
        let data_source = iter_referenced_resources(link)
            .map(|id| evaluator.get_resource(id))
            .find(|resource| resource.is_data && resource.ty == self.resource_type)?;
        let path = self.read_resource_path(&BlockReader::from_resource(evaluator, data_source));
        if path.name.is_null() { None } else { Some(path) }
    }

    /// Returns the indexed resource that `link`, an argument of `referrer`, refers to. `path` is the parsed `link`.
    pub(crate) fn resolve_link(&self, link: &Value, path: &ResourcePath, referrer: &BlockReader) -> Option<Id> {
        let candidates = self.by_name.get(&to_lookup_key(&path.name)).map_or(&[][..], Vec::as_slice);
        let referenced_id =
            [link, &path.name].into_iter().find_map(|value| self.by_resource.find_by_reference(value, referrer));
        if matches!(candidates, [(_, id)] if Some(*id) == referenced_id) {
            return referenced_id;
        }
        let find_unique_candidate = || {
            let mut matches =
                candidates.iter().filter(|(candidate, _)| candidate.may_share_scope(path, referrer.evaluator));
            match (matches.next(), matches.next()) {
                (Some(&(_, id)), None) => Some(id),
                _ => None,
            }
        };
        // Resources in different regions can share a name. So if `link` is a known string, a match by name, project and
        // location takes precedence over `referenced_id`, the resource whose attribute `link` was read from.
        let resolved_id = if link.as_str().is_some() {
            find_unique_candidate().or(referenced_id)
        } else {
            referenced_id.or_else(find_unique_candidate)
        };
        let is_name_fully_unknown = path.name.as_unknown().is_some_and(|name| name.segments.is_empty());
        if resolved_id.is_none() && is_name_fully_unknown {
            return self.find_by_id_origin(&path.name.origin, referrer, MAX_ORIGIN_TRACE_DEPTH);
        }
        resolved_id
    }

    /// Returns the resource whose `id` or `self_link` is an input of `origin`, at most `max_depth` operations back.
    ///
    /// A module may extract a name from an id, as in `basename(google_compute_network.main.id)`, so that Terraform
    /// creates the resource before anything that uses the name.
    fn find_by_id_origin(&self, origin: &Origin, referrer: &BlockReader, max_depth: usize) -> Option<Id> {
        let is_id = origin.iter_references().any(|reference| {
            matches!(&reference.kind, ReferenceKind::Attribute(_, name) if name == "id" || name == "self_link")
        });
        if is_id {
            return self.by_resource.find_by_reference(&Value::new_null(origin.clone()), referrer);
        }
        let remaining_depth = max_depth.checked_sub(1)?;
        origin.iter_inputs().find_map(|input| self.find_by_id_origin(input, referrer, remaining_depth))
    }
}
