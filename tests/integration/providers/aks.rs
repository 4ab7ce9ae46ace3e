//! AKS findings that fixture annotations cannot express: notes, and findings that replace another finding about
//! the same mistake.

use crate::support::{AKS_CLUSTER, TestRepository, format_aks_pool};

/// Returns the rule of each finding in `code`, including notes.
fn list_reported_rules(code: &str) -> Vec<String> {
    let analyzed = TestRepository::with_files(&[("main.tf", code)]).run_analysis();
    analyzed.analysis.findings.iter().map(|merged_finding| merged_finding.finding.rule.to_string()).collect()
}

#[test]
fn dcsv2_is_unsupported_in_overlay_mode_and_retired_otherwise() {
    for (mode, expected_rule) in [("\"overlay\"", "vm-size-unsupported"), ("null", "vm-size-retired")] {
        let profile = format!("network_profile {{\nnetwork_plugin = \"azure\"\nnetwork_plugin_mode = {mode}\n}}");
        let cluster = AKS_CLUSTER.replace("default_node_pool", &format!("{profile}\ndefault_node_pool"));
        assert_eq!(
            list_reported_rules(&(cluster + &format_aks_pool("enclave", "vm_size = \"Standard_DC2s_v2\""))),
            [expected_rule]
        );
    }
}

#[test]
fn subnet_of_reserved_network_is_not_reported_again() {
    let code = r#"resource "azurerm_virtual_network" "main" {
      address_space = ["127.1.0.0/16"]
      subnet { address_prefixes = ["127.1.0.0/24"] }
    }"#;
    assert_eq!(list_reported_rules(code), ["cidr-reserved"]);
}

#[test]
fn spot_pool_gets_perpetual_diff_note_for_each_value_that_aks_sets() {
    let check_spot_pool = |arguments: &str| {
        list_reported_rules(
            &(AKS_CLUSTER.to_owned() + &format_aks_pool("spot", &format!("priority = \"Spot\"\n{arguments}"))),
        )
    };
    assert_eq!(check_spot_pool(""), ["pool-perpetual-diff"; 2]);
    assert_eq!(check_spot_pool("eviction_policy = \"Delete\""), ["pool-perpetual-diff"]);
    assert!(check_spot_pool("lifecycle { ignore_changes = [node_taints, eviction_policy] }").is_empty());
}

#[test]
fn pool_that_inherits_its_subnet_gets_perpetual_diff_note() {
    let subnet = "vnet_subnet_id = data.azurerm_subnet.nodes.id";
    let data_source = "data \"azurerm_subnet\" \"nodes\" {}\n";
    let cluster = AKS_CLUSTER.replace("vm_size", &format!("{subnet}\nvm_size")) + data_source;
    assert_eq!(list_reported_rules(&(cluster.clone() + &format_aks_pool("apps", ""))), ["pool-perpetual-diff"]);
    assert!(list_reported_rules(&(cluster + &format_aks_pool("apps", subnet))).is_empty());
}
