//! Keys of a node pool's settings that no module reads.

use std::sync::Arc;

use super::ResourceInfo;
use crate::source::{Span, Str};
use crate::value::Origin;

/// A key in a module's input that the module does not read. It is reported as `module-input-ignored`.
pub struct IgnoredInput {
    pub resource: Arc<ResourceInfo>,
    pub key: Str,
    pub origin: Origin,
    /// A clause that says why the key is not read.
    pub reason: Str,
    /// The key to use instead.
    pub suggestion: Option<Str>,
    /// The type constraint that does not declare the key.
    pub type_span: Option<Span>,
    /// Whether `key` or `suggestion` names a setting that would change the nodes if the module read it.
    pub affects_nodes: bool,
}
