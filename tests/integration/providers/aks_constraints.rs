//! The check ids and severities of AKS findings, and which changes a baseline still suppresses.

use std::fs;

use crate::support::{
    AKS_CLUSTER, TODAY, TestRepository, format_aks_pool, get_findings, get_fixture_path, join_fields,
};

/// A cluster with the Application Gateway add-on, whose only node pool accepts nothing but critical add-ons.
const GATEWAY_CLUSTER: &str = r#"resource "azurerm_kubernetes_cluster" "main" {
  name = "main"
  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D4ds_v5"
    only_critical_addons_enabled = true
  }
  ingress_application_gateway {
    gateway_id = "gateway"
  }
}
"#;
const GATEWAY_FINDING: &str = "warning aks-application-gateway-unschedulable";

/// Runs poolint in `repository` with `arguments`, and returns each finding as `severity check`.
fn list_findings(repository: &TestRepository, arguments: &[&str]) -> Vec<String> {
    let report = repository.run_for_json_report(&[&["--today", TODAY], arguments].concat());
    join_fields(get_findings(&report), &["severity", "check"])
}

fn format_cluster_with_pool(arguments: &str) -> String {
    format!("{AKS_CLUSTER}{}", format_aks_pool("apps", &format!("name = \"apps\"\n{arguments}")))
}

/// Records the findings of a node pool with `accepted_arguments` in a baseline. Then changes the pool to
/// `changed_arguments`, and returns the findings that the baseline does not suppress.
fn list_findings_after_change(accepted_arguments: &str, changed_arguments: &str) -> Vec<String> {
    let repository = TestRepository::with_files(&[("main.tf", format_cluster_with_pool(accepted_arguments))]);
    assert_eq!(repository.run_poolint(&["--write-baseline", "baseline.json", "--today", TODAY]).exit_code, 0);
    assert!(list_findings(&repository, &["--baseline", "baseline.json"]).is_empty());
    repository.write_file("main.tf", format_cluster_with_pool(changed_arguments));
    list_findings(&repository, &["--baseline", "baseline.json"])
}

#[test]
fn peered_network_overlap_is_note_for_default_cidr_and_warning_otherwise() {
    let directory = get_fixture_path("cases/gate/clean-default-service-range-overlaps-peered-network");
    let [main, network] = ["main.tf", "network.tf"].map(|name| fs::read_to_string(directory.join(name)).unwrap());
    let repository = TestRepository::with_files(&[("main.tf", &main), ("network.tf", &network)]);
    for (arguments, expected) in [
        ("", "note aks-default-cidr-overlaps-peered-network"),
        ("service_cidr = null", "note aks-default-cidr-overlaps-peered-network"),
        (
            "service_cidr = \"10.0.0.0/16\"\ndns_service_ip = \"10.0.0.10\"",
            "note aks-default-cidr-overlaps-peered-network",
        ),
        (
            "pod_cidr = \"10.0.0.0/16\"\nservice_cidr = \"10.2.0.0/16\"\ndns_service_ip = \"10.2.0.10\"",
            "warning aks-cidr-overlaps-peered-network",
        ),
    ] {
        repository
            .write_file("main.tf", main.replace("network_profile {", &format!("network_profile {{\n{arguments}")));
        assert_eq!(list_findings(&repository, &[]), [expected], "{arguments}");
    }
}

#[test]
fn priority_label_on_regular_pool_is_note() {
    let main = format_cluster_with_pool(r#"node_labels = { "kubernetes.azure.com/scalesetpriority" = "regular" }"#);
    assert_eq!(
        list_findings(&TestRepository::with_files(&[("main.tf", main)]), &[]),
        ["note aks-priority-label-without-spot"]
    );
}

#[test]
fn baseline_suppresses_smaller_ephemeral_disk_but_not_larger_disk_or_other_vm_size() {
    let format_arguments = |vm_size: &str, disk_size: u32| {
        format!("vm_size = \"{vm_size}\"\nos_disk_type = \"Ephemeral\"\nos_disk_size_gb = {disk_size}")
    };
    let accepted = format_arguments("Standard_D2ds_v5", 200);
    assert!(list_findings_after_change(&accepted, &format_arguments("Standard_D2ds_v5", 180)).is_empty());
    for changed in [format_arguments("Standard_D2ds_v5", 256), format_arguments("Standard_D4ds_v5", 200)] {
        assert_eq!(list_findings_after_change(&accepted, &changed), ["error aks-ephemeral-disk-too-large"]);
    }
}

#[test]
fn baseline_does_not_suppress_additional_argument_of_same_constraint() {
    let findings =
        list_findings_after_change("eviction_policy = \"Delete\"", "eviction_policy = \"Delete\"\nspot_max_price = 1");
    assert_eq!(findings, ["error aks-spot-settings-without-spot"]);
}

#[test]
fn baseline_does_not_suppress_lower_pod_capacity_of_system_pool() {
    let format_arguments = |max_pods: u32| format!("mode = \"System\"\nnode_count = 1\nmax_pods = {max_pods}");
    assert!(list_findings_after_change(&format_arguments(20), &format_arguments(25)).is_empty());
    let findings = list_findings_after_change(&format_arguments(20), &format_arguments(10));
    assert_eq!(findings, ["error aks-system-pool-pod-capacity"]);
}

#[test]
fn node_pool_keywords_in_comments_and_strings_do_not_suppress_gateway_finding() {
    for code in [
        "/*\naz aks nodepool add\n*/",
        "output \"hint\" { value = \"az aks nodepool add --name apps\" }",
        "locals { notes = [\"nodeProvisioningProfile\", \"managedClusters/agentPools@2025-01-01\"] }",
    ] {
        let repository = TestRepository::with_files(&[("main.tf", format!("{GATEWAY_CLUSTER}{code}\n"))]);
        assert_eq!(list_findings(&repository, &[]), [GATEWAY_FINDING], "{code}");
    }
}

#[test]
fn resource_that_adds_node_pools_suppresses_gateway_finding() {
    for code in [
        r#"resource "terraform_data" "apps" {
          provisioner "local-exec" { command = "az aks nodepool add --cluster-name main --name apps" }
        }"#,
        r#"resource "azapi_resource" "apps" {
          type      = "Microsoft.ContainerService/managedClusters/agentPools@2025-01-01"
          parent_id = azurerm_kubernetes_cluster.main.id
        }"#,
        r#"resource "azapi_update_resource" "auto_provisioning" {
          type        = "Microsoft.ContainerService/managedClusters@2025-05-01"
          resource_id = azurerm_kubernetes_cluster.main.id
          body        = { properties = { nodeProvisioningProfile = { mode = "Auto" } } }
        }"#,
    ] {
        let repository = TestRepository::with_files(&[("main.tf", format!("{GATEWAY_CLUSTER}{code}\n"))]);
        assert!(list_findings(&repository, &["--ignore", "pools-unchecked"]).is_empty(), "{code}");
    }
}
