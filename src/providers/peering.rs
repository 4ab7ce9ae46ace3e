//! Records network peerings, and the CIDR blocks that must not overlap because of them.

use crate::descriptors::constraints::aks;
use crate::model::{Model, NetworkId, NonOverlapConstraint, RangeId};

impl Model {
    /// Records `first` and `second` as peers of each other, unless they are the same network or are peers already.
    pub(super) fn add_peering(&mut self, first: NetworkId, second: NetworkId) {
        for (network, peer) in [(first, second), (second, first)] {
            if network != peer && !self[network].peers.contains(&peer) {
                self[network].peers.push(peer);
            }
        }
    }

    /// Requires that each of `networks` overlaps none of its peers, and that its peers do not overlap each other.
    ///
    /// `collect_ranges` returns the CIDR blocks of a network that the cloud compares.
    pub(super) fn add_peering_constraints(
        &mut self,
        networks: &[NetworkId],
        collect_ranges: impl Fn(&Self, NetworkId) -> Vec<RangeId>,
    ) {
        for &network in networks {
            if self[network].peers.is_empty() {
                continue;
            }
            let peer_ranges: Vec<_> = self[network].peers.iter().flat_map(|&peer| collect_ranges(self, peer)).collect();
            self.non_overlap_constraints.push(NonOverlapConstraint {
                constraint: &aks::PEERED_NETWORKS_OVERLAP,
                ranges: collect_ranges(self, network),
                other_ranges: Some(peer_ranges.clone()),
                help: "change one of the CIDR blocks: peered networks must not overlap",
            });
            if self[network].peers.len() > 1 {
                self.non_overlap_constraints.push(NonOverlapConstraint {
                    constraint: &aks::PEERS_OF_NETWORK_OVERLAP,
                    ranges: peer_ranges,
                    other_ranges: None,
                    help: "change one of the CIDR blocks: two peers of the same network must not overlap",
                });
            }
        }
    }
}
