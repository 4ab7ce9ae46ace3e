//! The identity and source location of a resource, a module call or anything else that a finding is about.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Symbolic;
use crate::source::{Span, Str};

/// Identifies one [`ResourceInfo`] among those of all root modules and environments.
///
/// It depends on thread timing, so it has no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceInfoId(u64);

impl ResourceInfoId {
    /// Returns an id that no other resource has.
    pub fn new_unique() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self(NEXT_ID.fetch_add(1, Ordering::Relaxed))
    }
}

/// What a finding is about: usually one instance of a resource.
#[derive(Debug)]
pub struct ResourceInfo {
    pub id: ResourceInfoId,
    /// The Terraform address, such as `module.eks.aws_eks_node_group.this["gpu"]`.
    pub address: Str,
    /// The value of its name argument, unless that is unset, unknown or sensitive.
    pub name: Option<Str>,
    /// The name that messages use, such as node pool `gpu`. It never contains a sensitive value.
    pub display_name: Str,
    /// The source text that defines this instance: its `for_each` entry, its module call or its block header.
    pub span: Span,
    /// The headers of the resource block and of the module calls that lead to it, if they are in the user's code.
    pub declaration_spans: Vec<Span>,
    /// The block that it is an instance of, even if that is in an external module.
    pub block_span: Span,
    /// Whether the instance exists, which is unknown if its `count` or `for_each` is.
    pub exists: Symbolic<bool>,
}

impl ResourceInfo {
    /// Returns the identity of something at `span` that is not in the model, such as an ignore comment or a policy
    /// block.
    pub fn from_span(span: Span, display_name: impl Into<Str>) -> Arc<Self> {
        Arc::new(Self {
            id: ResourceInfoId::new_unique(),
            address: Str::new(),
            name: None,
            display_name: display_name.into(),
            span,
            declaration_spans: Vec::new(),
            block_span: span,
            exists: Symbolic::known_without_origin(true),
        })
    }
}
