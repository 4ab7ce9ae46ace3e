//! The project or location that qualifies a resource name, which may come from the provider configuration.

use std::cell::OnceCell;

use super::arguments::to_optional_key;
use crate::eval::{Evaluator, Resource};
use crate::model::SymbolicKey;
use crate::providers::reader::BlockReader;
use crate::providers::resource_index::iter_referenced_resources;
use crate::value::{ResourceId, SymbolId, UnknownKind, UnknownReason, Value};

/// The project or the location of a resource name.
pub(super) enum NameScope {
    /// The resource or the link sets the scope.
    Explicit(SymbolicKey),
    /// The `argument` of the provider configuration of `resource_id`.
    ///
    /// The provider's `argument` often reads a credentials file that the repository does not contain. So it is
    /// evaluated lazily, when this scope is first compared with another scope.
    ProviderDefault { resource_id: ResourceId, argument: &'static str, cached_key: OnceCell<Option<SymbolicKey>> },
    /// Nothing sets the scope, so it may equal any other.
    Unspecified,
}

impl From<Option<SymbolicKey>> for NameScope {
    fn from(key: Option<SymbolicKey>) -> Self {
        key.map_or(Self::Unspecified, Self::Explicit)
    }
}

impl NameScope {
    /// Returns the scope that `argument` sets in the provider configuration of `resource_id`.
    pub(crate) fn from_provider(resource_id: ResourceId, argument: &'static str) -> Self {
        Self::ProviderDefault { resource_id, argument, cached_key: OnceCell::new() }
    }

    /// Returns the project of the resource that contains `block`.
    pub(crate) fn from_resource_project(block: &BlockReader) -> Self {
        let project = BlockReader::from_resource(block.evaluator, block.resource).get_value("project");
        Self::from_project_value(&project, block.evaluator)
            .unwrap_or_else(|| Self::from_provider(block.resource.id, "project"))
    }

    /// Returns the project that `value` names, or `None` if `value` is null or empty.
    ///
    /// A computed attribute such as `data.google_client_config.current.project` is the project of its provider.
    pub(crate) fn from_project_value(value: &Value, evaluator: &Evaluator) -> Option<Self> {
        if let Some(unknown) = value.as_unknown() {
            for resource_id in iter_referenced_resources(value) {
                let is_attribute = |name: &&str| unknown.symbol_id == SymbolId::from_key((resource_id, name));
                if evaluator.get_resource(resource_id).ty.starts_with("google_")
                    && ["project", "project_id"].iter().any(is_attribute)
                {
                    return Some(Self::from_provider(resource_id, "project"));
                }
            }
        }
        to_optional_key(value).map(Self::Explicit)
    }

    /// Returns the key of the scope, using `evaluator` for a provider default, or `None` if nothing sets the scope.
    pub(crate) fn resolve_key(&self, evaluator: &Evaluator) -> Option<&SymbolicKey> {
        match self {
            Self::Explicit(key) => Some(key),
            Self::ProviderDefault { resource_id, argument, cached_key } => cached_key
                .get_or_init(|| read_provider_argument(evaluator, evaluator.get_resource(*resource_id), argument))
                .as_ref(),
            Self::Unspecified => None,
        }
    }

    /// Returns `true` if this scope and `other` have the same key, or neither has one.
    pub(crate) fn is_equal(&self, other: &Self, evaluator: &Evaluator) -> bool {
        self.has_same_provider(other, evaluator) || self.resolve_key(evaluator) == other.resolve_key(evaluator)
    }

    /// Returns `true` if this scope and `other` have the same key, or either has none.
    pub(crate) fn may_be_equal(&self, other: &Self, evaluator: &Evaluator) -> bool {
        self.has_same_provider(other, evaluator)
            || self
                .resolve_key(evaluator)
                .zip(other.resolve_key(evaluator))
                .is_none_or(|(key, other_key)| key == other_key)
    }

    /// Returns `true` if both scopes are defaults of the same provider name in the same module instance.
    fn has_same_provider(&self, other: &Self, evaluator: &Evaluator) -> bool {
        let get_provider = |scope: &Self| {
            let Self::ProviderDefault { resource_id, .. } = scope else { return None };
            let resource = evaluator.get_resource(*resource_id);
            Some((resource.block.scope.module, resource.get_provider_name()?))
        };
        get_provider(self).is_some_and(|provider| Some(provider) == get_provider(other))
    }
}

/// Returns the key of `argument` in the provider configuration of `resource`, or `None` if it is not set.
fn read_provider_argument<'w>(
    evaluator: &Evaluator<'w>,
    resource: &Resource<'w>,
    argument: &str,
) -> Option<SymbolicKey> {
    let provider = evaluator.find_provider_config(resource)?;
    if provider.find_attribute("for_each").is_some() {
        // OpenTofu can pass a different provider instance to each module instance.
        let symbol_id = SymbolId::from_key((provider.header_span, resource.block.scope.module, argument));
        return Some(SymbolicKey::Unknown(
            symbol_id,
            UnknownReason::new(UnknownKind::NotModeled, "the provider has `for_each`"),
        ));
    }
    to_optional_key(&evaluator.evaluate_argument(&provider, argument)?)
}
