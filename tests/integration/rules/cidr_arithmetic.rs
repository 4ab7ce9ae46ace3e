//! Compares CIDR arithmetic with a brute-force oracle, on seeded random CIDR blocks that are small enough to enumerate.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use fastrand::Rng;
use serde_json::json;

use crate::support::{AKS_CLUSTER, TestRepository};

const SEED: u64 = 0x6369_6472;
/// The IP address 10.7.0.0.
const BASE_ADDRESS: u32 = 0x0A07_0000;

struct CidrBlock {
    first_address: u32,
    prefix_length: u32,
}

impl CidrBlock {
    /// Returns a CIDR block from /24 to /28 within the /22 at [`BASE_ADDRESS`].
    fn generate_random(rng: &mut Rng) -> Self {
        let prefix_length = rng.u32(24..=28);
        Self {
            first_address: BASE_ADDRESS + (rng.u32(..1 << (prefix_length - 22)) << (32 - prefix_length)),
            prefix_length,
        }
    }

    fn list_addresses(&self) -> BTreeSet<u32> {
        (self.first_address..).take(1 << (32 - self.prefix_length)).collect()
    }

    fn format_cidr(&self) -> String {
        format!("{}/{}", Ipv4Addr::from_bits(self.first_address), self.prefix_length)
    }

    /// Returns the first CIDR block of `prefix_length` that starts at or after `min_address`, found by linear search.
    fn find_next_aligned(min_address: u32, prefix_length: u32) -> Self {
        Self {
            first_address: (min_address..).find(|address| address % (1 << (32 - prefix_length)) == 0).unwrap(),
            prefix_length,
        }
    }
}

/// Creates a repository with a virtual network of `address_space`, whose `subnets` are named `s0`, `s1` and so on.
fn create_network_repository(address_space: &CidrBlock, subnets: &[CidrBlock]) -> TestRepository {
    let mut code = format!(
        "{AKS_CLUSTER}resource \"azurerm_virtual_network\" \"net\" {{\n  name = \"net\"\n  address_space = [\"{}\"]\n}}\n",
        address_space.format_cidr()
    );
    for (index, subnet) in subnets.iter().enumerate() {
        code += &format!(
            "resource \"azurerm_subnet\" \"s{index}\" {{\n  name = \"s{index}\"\n  virtual_network_name = \
             azurerm_virtual_network.net.name\n  address_prefixes = [\"{}\"]\n}}\n",
            subnet.format_cidr()
        );
    }
    TestRepository::with_files(&[("main.tf", code)])
}

/// Returns the resource address of each violation of `rule` in `repository`. For a violation that involves two
/// resources, the address is `A and B`.
fn collect_resource_addresses(rule: &str, repository: &TestRepository) -> BTreeSet<String> {
    let analysis = repository.run_analysis().analysis;
    let occurrences = analysis.findings.iter().flat_map(|merged_finding| &merged_finding.occurrences);
    occurrences
        .filter(|occurrence| occurrence.finding.rule.as_str() == rule)
        .map(|occurrence| occurrence.finding.fingerprint_address.to_string())
        .collect()
}

#[test]
fn subnets_overlap_only_if_they_share_an_ip_address() {
    let mut rng = Rng::with_seed(SEED);
    let mut overlap_count = 0;
    for _ in 0..60 {
        let subnets: Vec<CidrBlock> = (0..6).map(|_| CidrBlock::generate_random(&mut rng)).collect();
        let pairs = (0..subnets.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let expected: BTreeSet<String> = pairs
            .filter(|&(first, second)| !subnets[first].list_addresses().is_disjoint(&subnets[second].list_addresses()))
            .map(|(first, second)| format!("azurerm_subnet.s{first} and azurerm_subnet.s{second}"))
            .collect();
        let repository =
            create_network_repository(&CidrBlock { first_address: BASE_ADDRESS, prefix_length: 22 }, &subnets);
        assert_eq!(
            collect_resource_addresses("cidr-overlap", &repository),
            expected,
            "{}",
            repository.read_file("main.tf")
        );
        overlap_count += expected.len();
    }
    assert!(overlap_count > 50, "only {overlap_count} overlaps were generated");
}

#[test]
fn subnet_is_outside_network_only_if_network_lacks_one_of_its_ip_addresses() {
    let mut rng = Rng::with_seed(SEED);
    for _ in 0..200 {
        let address_space = CidrBlock::generate_random(&mut rng);
        let subnets = [CidrBlock::generate_random(&mut rng)];
        let repository = create_network_repository(&address_space, &subnets);
        let is_outside = !collect_resource_addresses("cidr-outside-network", &repository).is_empty();
        assert_eq!(
            is_outside,
            !subnets[0].list_addresses().is_subset(&address_space.list_addresses()),
            "{}",
            repository.read_file("main.tf")
        );
    }
}

#[test]
fn cidr_functions_match_enumerated_addresses() {
    let mut rng = Rng::with_seed(SEED);
    let mut calls = Vec::new();
    let mut expected = Vec::new();
    for _ in 0..200 {
        let block = CidrBlock::generate_random(&mut rng);
        let cidr = block.format_cidr();
        let addresses = Vec::from_iter(block.list_addresses());
        let host_index = rng.usize(..addresses.len());
        for number in [host_index as i64, host_index as i64 - addresses.len() as i64] {
            calls.push(format!("cidrhost({cidr:?}, {number})"));
            expected.push(json!(Ipv4Addr::from_bits(addresses[host_index])));
        }
        let new_bits = rng.u32(0..=4);
        let number = rng.usize(..1 << new_bits);
        let first_address = addresses.chunks(addresses.len() >> new_bits).nth(number).unwrap()[0];
        calls.push(format!("cidrsubnet({cidr:?}, {new_bits}, {number})"));
        expected.push(json!(CidrBlock { first_address, prefix_length: block.prefix_length + new_bits }.format_cidr()));

        let new_bits_list = [(); 3].map(|()| rng.u32(1..=4));
        let mut next_address = block.first_address;
        let subnet_cidrs = new_bits_list.map(|new_bits| {
            let subnet = CidrBlock::find_next_aligned(next_address, block.prefix_length + new_bits);
            next_address = subnet.list_addresses().last().unwrap() + 1;
            subnet.format_cidr()
        });
        calls.push(format!("try(cidrsubnets({cidr:?}, {new_bits_list:?}...), null)"));
        expected.push(if addresses.contains(&(next_address - 1)) { json!(subnet_cidrs) } else { json!(null) });
    }
    let repository =
        TestRepository::with_files(&[("main.tf", format!("locals {{\n  all = [{}]\n}}\n", calls.join(",\n")))]);
    let actual = repository.run_poolint(&["eval", "local.all"]).to_json();
    for (index, call) in calls.iter().enumerate() {
        assert_eq!(actual[index], expected[index], "{call}");
    }
}
