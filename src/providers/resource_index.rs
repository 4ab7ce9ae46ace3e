//! Resolves an id or a name in an argument to the model object that it refers to.

use rustc_hash::FxHashMap;

use super::reader::{BlockReader, to_string_or_empty};
use crate::model::SymbolicKey;
use crate::source::Str;
use crate::value::{
    Marks, REDACTED, ReferenceKind, ResourceId, SymbolId, UnknownKind, UnknownReason, Value, ValueKind,
};

/// The ids of the model objects of one kind, such as subnets, indexed by declaring resource and by name.
pub(super) struct ResourceIndex<Id> {
    by_resource: FxHashMap<ResourceId, Id>,
    /// The value is `None` for an ambiguous name, which several objects have.
    by_name: FxHashMap<Vec<SymbolicKey>, Option<Id>>,
}

impl<Id> Default for ResourceIndex<Id> {
    fn default() -> Self {
        Self { by_resource: FxHashMap::default(), by_name: FxHashMap::default() }
    }
}

impl<Id: Copy> ResourceIndex<Id> {
    /// Indexes `id` by the resource instance of `block`.
    pub(crate) fn insert_resource(&mut self, block: &BlockReader, id: Id) {
        self.by_resource.insert(block.resource.id, id);
    }

    /// Indexes `id` by `qualified_name`: the names of the enclosing objects from the outermost inward, and then the
    /// object's own name, as in `[resource group, network, subnet]`.
    pub(crate) fn insert_name(&mut self, qualified_name: Vec<SymbolicKey>, id: Id) {
        self.by_name.entry(qualified_name).and_modify(|existing_id| *existing_id = None).or_insert(Some(id));
    }

    /// Returns the id of the indexed resource that `value`, an argument of `referrer`, is an attribute of.
    pub(crate) fn find_by_reference(&self, value: &Value, referrer: &BlockReader) -> Option<Id> {
        let target = iter_referenced_resources(value).find(|id| self.by_resource.contains_key(id))?;
        // A block with an unknown `count` or `for_each` is evaluated as one instance, which stands for all of its real
        // instances. So `value` identifies one real instance of `target` only if `referrer` iterates over the same
        // unknown collections.
        let target_collections = &referrer.evaluator.get_resource(target).instance.unknown_count_or_for_each_ids;
        let referrer_collections = &referrer.resource.instance.unknown_count_or_for_each_ids;
        let is_definite = target_collections.iter().all(|collection| referrer_collections.contains(collection));
        is_definite.then(|| self.by_resource[&target])
    }

    /// Returns the id that is indexed by `qualified_name`, unless that name is ambiguous.
    pub(crate) fn find_by_name(&self, qualified_name: &[SymbolicKey]) -> Option<Id> {
        self.by_name.get(qualified_name).copied().flatten()
    }
}

/// Returns a hashable key for `value`, an id or a name. Two keys are equal only if their values are provably equal.
pub(super) fn to_lookup_key(value: &Value) -> SymbolicKey {
    match &value.kind {
        ValueKind::String(text) => SymbolicKey::Known(text.clone()),
        ValueKind::Unknown(unknown) => SymbolicKey::Unknown(unknown.symbol_id, unknown.reason.clone()),
        _ => {
            let reason = value
                .find_unknown_reason()
                .unwrap_or_else(|| UnknownReason::new(UnknownKind::NotModeled, "an id is not a string"));
            SymbolicKey::Unknown(SymbolId::from_operation("key", [value]), reason)
        }
    }
}

/// Returns the name to display for the object that `reference` refers to, if the root module does not manage it.
///
/// For a wholly unknown `reference`, that is the address of the unknown, such as `data.aws_vpc.main`.
pub(super) fn get_external_name(reference: &Value) -> Str {
    if reference.origin.has_any_mark(Marks::SENSITIVE) {
        return REDACTED.into();
    }
    match reference.as_unknown() {
        Some(unknown) if unknown.segments.is_empty() => {
            unknown.reason.name.strip_suffix(".id").map_or_else(|| unknown.reason.name.clone(), Str::from)
        }
        _ => to_string_or_empty(reference).to_display_text(),
    }
}

/// Returns the resources from whose attributes `value` was read, starting with the most direct reference.
pub(super) fn iter_referenced_resources(value: &Value) -> impl Iterator<Item = ResourceId> {
    value.origin.iter_references().filter_map(|reference| match reference.kind {
        ReferenceKind::Attribute(id, _) => Some(id),
        _ => None,
    })
}
