//! The rules about the Kubernetes workloads that a root module declares.

mod scheduling;
mod workload_unschedulable;

use super::Rule;

/// The rules of this group, in execution order.
pub(super) const RULES: &[Rule] = &[workload_unschedulable::RULE];
