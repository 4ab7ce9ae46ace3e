//! Lists the adapters, and tells which resource types they read.

use super::adapter::Adapter;
use super::{aws, azure, generic, google, ignored_inputs, rejected_inputs};

/// The adapters, in the order in which they run.
pub(super) const ADAPTERS: &[Adapter] = &[
    aws::ADAPTER,
    azure::ADAPTER,
    google::ADAPTER,
    generic::ADAPTER,
    rejected_inputs::ADAPTER,
    ignored_inputs::ADAPTER,
];

/// Returns `true` if an adapter reads node pools from resources of `resource_type`.
pub(super) fn is_pool_type(resource_type: &str) -> bool {
    ADAPTERS.iter().any(|adapter| adapter.pool_types.contains(&resource_type))
}

/// Returns `true` if an adapter reads resources of `resource_type`.
pub(super) fn is_supported_type(resource_type: &str) -> bool {
    is_pool_type(resource_type) || ADAPTERS.iter().any(|adapter| adapter.other_types.contains(&resource_type))
}
