//! The adapter for the kubernetes and kubectl providers: Karpenter NodePools, and workloads that select nodes.
//!
//! It runs after the cloud adapters, since it attaches these objects to their clusters.

mod automatic_labels;
mod cluster_resolver;
mod instance_types;
mod label_keys;
mod manifest;
mod node_pool;
mod node_pool_labels;
mod requirements;
mod resources;
mod unchecked;
mod unmodeled_nodes;
mod workload;

pub(super) use resources::{is_supported_type, read_resources};
