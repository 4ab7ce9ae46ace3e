//! Converts evaluated resources to the model, with one adapter for each provider.
//!
//! `pipeline` runs the adapters that `registry` lists, then `kubernetes` and `coverage`. Each of them reads blocks
//! with a `BlockReader` and adds to the model through the `ModelBuilder`, neither of which depends on an adapter.

mod adapter;
mod aws;
mod azure;
mod builder;
mod coverage;
mod dropped_keys;
mod embedded;
mod external;
mod generic;
mod google;
mod identifiers;
mod ignored_inputs;
mod kubernetes;
mod misspelled_inputs;
mod module_traversal;
mod node_keys;
mod node_settings;
mod partly_unknown_string;
mod peering;
mod pipeline;
mod reader;
mod registry;
mod rejected_inputs;
mod resource_index;
mod resource_info;
mod unsupported_syntax;

pub(crate) use coverage::embedded_manifests::NODE_POOL_FILE_HELP;
pub(crate) use coverage::unparsed_files::is_definite_pool_block;
pub(crate) use embedded::node_pool_documents::find_node_pool_documents;
pub(crate) use module_traversal::ModuleTraversal;
pub(crate) use pipeline::{RESOURCE_FILTER, build_model};
