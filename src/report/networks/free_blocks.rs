//! Finds the largest unallocated CIDR blocks of an address space.

use std::net::Ipv4Addr;
use std::ops::Range;

use ipnet::{IpNet, Ipv4Net, Ipv4Subnets};

/// The number of free blocks that are reported for a network.
const MAX_FREE_BLOCKS: usize = 3;

/// Returns the IPv4 blocks of `cidrs`, sorted, with adjacent and overlapping blocks merged.
fn aggregate_ipv4(cidrs: &[IpNet]) -> Vec<Ipv4Net> {
    Ipv4Net::aggregate(&cidrs.iter().filter_map(as_ipv4).collect())
}

fn as_ipv4(cidr: &IpNet) -> Option<Ipv4Net> {
    if let IpNet::V4(cidr) = cidr { Some(*cidr) } else { None }
}

/// Returns the IP addresses of `cidr` as integers. They are `u64` because the exclusive end may be 2^32.
fn to_integer_range(cidr: Ipv4Net) -> Range<u64> {
    u64::from(cidr.network().to_bits())..u64::from(cidr.broadcast().to_bits()) + 1
}

/// Returns the largest IPv4 CIDR blocks in `address_spaces` that overlap none of `allocated_cidrs`, largest first.
///
/// Each block is within a single address space, as a subnet must be.
pub(super) fn find_largest_free_blocks(address_spaces: &[IpNet], allocated_cidrs: &[IpNet]) -> Vec<Ipv4Net> {
    let to_ip_address = |integer: u64| Ipv4Addr::from_bits(integer as u32);
    let allocated_ranges: Vec<_> = aggregate_ipv4(allocated_cidrs).into_iter().map(to_integer_range).collect();
    let mut free_blocks = Vec::new();
    for address_space in address_spaces.iter().filter_map(as_ipv4).map(to_integer_range) {
        // An empty range at the end of the address space terminates the last gap.
        let sentinel = address_space.end..address_space.end;
        let mut gap_start = address_space.start;
        for allocated_range in allocated_ranges.iter().chain([&sentinel]) {
            let gap_end = allocated_range.start.min(address_space.end);
            if gap_start < gap_end {
                free_blocks.extend(Ipv4Subnets::new(to_ip_address(gap_start), to_ip_address(gap_end - 1), 0));
            }
            gap_start = gap_start.max(allocated_range.end);
        }
    }
    free_blocks.sort_unstable_by_key(|block| (block.prefix_len(), block.network()));
    free_blocks.dedup();
    free_blocks.truncate(MAX_FREE_BLOCKS);
    free_blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_free_blocks(address_spaces: &str, allocated_cidrs: &str) -> String {
        let parse_cidrs =
            |text: &str| text.split_whitespace().map(|cidr| cidr.parse().unwrap()).collect::<Vec<IpNet>>();
        let free_blocks = find_largest_free_blocks(&parse_cidrs(address_spaces), &parse_cidrs(allocated_cidrs));
        free_blocks.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn free_blocks_are_aligned_and_within_one_address_space() {
        assert_eq!(format_free_blocks("10.0.0.0/16", "10.0.64.0/18 9.0.0.0/8 11.0.0.0/8"), "10.0.128.0/17 10.0.0.0/18");
        assert_eq!(format_free_blocks("10.0.0.0/24 10.0.1.0/24 fd00::/48", ""), "10.0.0.0/24 10.0.1.0/24");
        assert_eq!(format_free_blocks("10.0.0.0/16", "10.0.0.0/8"), "");
        assert_eq!(format_free_blocks("255.255.255.0/24", "255.255.255.0/25 255.255.255.0/26"), "255.255.255.128/25");
    }
}
