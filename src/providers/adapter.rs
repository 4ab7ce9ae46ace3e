//! The interface between the model builder and an adapter: the code that reads the resources of one Terraform provider
//! into the model, which holds the clusters, node pools and networks that the rules check.

use super::builder::ModelBuilder;

/// The resource types that an adapter reads, and the function that reads them.
pub(super) struct Adapter {
    /// The resource types that declare a node pool.
    pub pool_types: &'static [&'static str],
    /// The other resource types, such as networks and launch templates.
    pub other_types: &'static [&'static str],
    /// Adds the resources of these types to the model.
    pub read_resources: fn(&mut ModelBuilder),
}
