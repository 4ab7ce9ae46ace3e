//! The adapter for DigitalOcean, Linode, Scaleway and Oracle Cloud.
//!
//! For these clouds only the labels, taints, node counts and VM size names of node pools are modeled.

mod digitalocean;
mod linode;
mod oracle;
mod scaleway;
mod service;

use super::adapter::Adapter;

/// The adapter for all four services.
pub(super) const ADAPTER: Adapter = Adapter {
    pool_types: &[
        digitalocean::SERVICE.cluster_type,
        digitalocean::SERVICE.pool_type,
        linode::SERVICE.cluster_type,
        linode::SERVICE.pool_type,
        scaleway::SERVICE.pool_type,
        oracle::SERVICE.pool_type,
    ],
    other_types: &[scaleway::SERVICE.cluster_type, oracle::SERVICE.cluster_type, oracle::VIRTUAL_POOL_TYPE],
    read_resources: |builder| {
        for service in [&digitalocean::SERVICE, &linode::SERVICE, &scaleway::SERVICE, &oracle::SERVICE] {
            service.read_resources(builder);
        }
    },
};
