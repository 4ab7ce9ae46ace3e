//! Google Cloud severities, name resolution across projects, and the detection of self-managed and virtual nodes.

use crate::support::{NO_FINDINGS, TestRepository, get_findings, join_fields};

/// Returns each finding in `code` as `severity check`, sorted.
fn collect_findings(code: &str) -> Vec<String> {
    let report = TestRepository::with_files(&[("main.tf", code)]).run_analysis().to_json();
    let mut findings = join_fields(get_findings(&report), &["severity", "check"]);
    findings.sort();
    findings
}

fn count_pools(code: &str) -> usize {
    TestRepository::with_files(&[("main.tf", code)]).run_analysis().list_pools().len()
}

#[test]
fn autoscaling_maximum_of_zero_is_an_error_only_with_a_minimum() {
    for (limits, expected) in [
        ("min_node_count = 0\nmax_node_count = 0", "note gke-autoscaling-max-zero"),
        ("total_min_node_count = 0\ntotal_max_node_count = 0", "note gke-autoscaling-max-zero"),
        ("min_node_count = 2\nmax_node_count = 0", "error min-count-above-max"),
        ("total_min_node_count = 2\ntotal_max_node_count = 0", "error gke-total-min-without-max"),
    ] {
        let code = format!(
            r#"resource "google_container_node_pool" "batch" {{
              name    = "batch"
              cluster = "main"
              autoscaling {{
                {limits}
              }}
            }}"#
        );
        assert_eq!(collect_findings(&code), [expected], "{limits}");
    }
}

const PROVIDERS: &str = r#"
provider "google" {
  project = "production"
  region  = "us-east1"
}
provider "google" {
  alias   = "same"
  project = "production"
}
provider "google" {
  alias   = "sandbox"
  project = "sandbox"
}
provider "google" {
  alias   = "europe"
  project = "production"
  region  = "europe-west1"
}
provider "google" {
  alias    = "by_project"
  for_each = toset(["sandbox"])
  project  = each.value
}
data "google_client_config" "production" {}
data "google_project" "sandbox" {
  provider = google.sandbox
}
"#;

/// Arguments that select a project, and whether that is the project of the default provider configuration.
const PROJECT_ARGUMENTS: [(&str, bool); 8] = [
    ("", true),
    ("provider = google.same", true),
    ("project = \"production\"", true),
    ("project = data.google_client_config.production.project", true),
    ("provider = google.sandbox", false),
    ("provider = google.by_project[\"sandbox\"]", false),
    ("project = \"sandbox\"", false),
    ("project = data.google_project.sandbox.project_id", false),
];

/// Returns a subnet that has `subnet_arguments` and no secondary ranges, and a cluster that requests a secondary range
/// from the subnet at `subnet_link`.
fn format_subnet_and_cluster(subnet_arguments: &str, subnet_link: &str) -> String {
    format!(
        r#"{PROVIDERS}
        resource "google_compute_subnetwork" "nodes" {{
          {subnet_arguments}
          name          = "nodes"
          network       = "main"
          ip_cidr_range = "10.1.0.0/22"
        }}
        resource "google_container_cluster" "main" {{
          name               = "main"
          location           = "us-east1-b"
          initial_node_count = 1
          subnetwork         = "{subnet_link}"
          ip_allocation_policy {{
            cluster_secondary_range_name = "pods"
          }}
        }}"#
    )
}

#[test]
fn subnet_name_matches_only_in_the_same_project() {
    for link in
        ["nodes", "regions/us-east1/subnetworks/nodes", "projects/production/regions/us-east1/subnetworks/nodes"]
    {
        for (arguments, is_same_project) in PROJECT_ARGUMENTS {
            let expected = if is_same_project { vec!["error range-unknown"] } else { Vec::new() };
            assert_eq!(collect_findings(&format_subnet_and_cluster(arguments, link)), expected, "{link}: {arguments}");
        }
    }
}

#[test]
fn subnet_name_does_not_match_in_the_region_of_another_provider() {
    assert_eq!(collect_findings(&format_subnet_and_cluster("provider = google.europe", "nodes")), NO_FINDINGS);
}

#[test]
fn network_name_matches_only_in_the_same_project() {
    let managed_network = r#"resource "google_compute_network" "main" {
      name                    = "main"
      auto_create_subnetworks = false
    }"#;
    for network in ["", managed_network] {
        for (arguments, is_same_project) in PROJECT_ARGUMENTS {
            let [first_subnet, second_subnet] = [("first", ""), ("second", arguments)].map(|(name, arguments)| {
                format!(
                    r#"resource "google_compute_subnetwork" "{name}" {{
                      {arguments}
                      name          = "{name}"
                      network       = "main"
                      ip_cidr_range = "10.1.0.0/22"
                    }}"#
                )
            });
            let actual = collect_findings(&format!("{PROVIDERS}\n{network}\n{first_subnet}\n{second_subnet}"));
            let expected = if is_same_project { vec!["error gce-subnet-overlap"] } else { Vec::new() };
            assert_eq!(actual, expected, "{arguments}");
        }
    }
}

#[test]
fn cluster_name_matches_only_in_the_same_project() {
    for (arguments, is_same_project) in PROJECT_ARGUMENTS {
        let code = format!(
            r#"{PROVIDERS}
            resource "google_container_cluster" "main" {{
              name               = "main"
              location           = "us-east1-b"
              initial_node_count = 1
              release_channel {{
                channel = "STABLE"
              }}
            }}
            resource "google_container_node_pool" "apps" {{
              {arguments}
              name    = "apps"
              cluster = "main"
              management {{
                auto_upgrade = false
              }}
            }}"#
        );
        let expected = if is_same_project { vec!["error gke-auto-upgrade-off-on-channel"] } else { Vec::new() };
        assert_eq!(collect_findings(&code), expected, "{arguments}");
    }
}

#[test]
fn credentials_file_of_the_only_provider_is_not_read() {
    let code = r#"
        provider "google" {
          project = jsondecode(file("credentials.json")).project_id
        }
        resource "google_container_cluster" "main" {
          name               = "main"
          location           = "us-east1-b"
          initial_node_count = 1
        }
        resource "google_container_node_pool" "apps" {
          name    = "apps"
          cluster = "main"
        }"#;
    assert_eq!(collect_findings(code), NO_FINDINGS);
}

#[test]
fn only_resource_arguments_make_instances_kubernetes_nodes() {
    let firewall = "resource \"google_compute_firewall\" \"api\" {\n allow {\n ports = var.ports\n }\n}";
    for (arguments, other_blocks, expected_pool_count) in [
        ("# not Kubernetes", "", 0),
        ("description = \"outside Kubernetes\"", "", 0),
        ("", "output \"hint\" { value = \"run kubeadm elsewhere\" }", 0),
        ("", "locals { unused = \"kubernetes\" }", 0),
        ("zone = var.zone", "variable \"zone\" { description = \"as in Kubernetes\" }", 0),
        ("tags = [\"kubernetes\"]", "", 1),
        ("metadata = { pod-cidr = \"10.200.0.0/24\" }", "", 1),
        ("metadata_startup_script = local.script", "locals { script = \"kubeadm join ${path.root}\" }", 1),
        ("", &format!("{firewall}\nvariable \"ports\" {{ default = [22, 6443] }}"), 1),
    ] {
        let code = format!(
            r#"resource "google_compute_instance" "worker" {{
              name         = "worker"
              machine_type = "e2-standard-2"
              {arguments}
            }}
            {other_blocks}"#
        );
        assert_eq!(count_pools(&code), expected_pool_count, "{arguments} {other_blocks}");
    }
}

#[test]
fn only_an_existing_oke_virtual_node_pool_leaves_scheduling_undecided() {
    for (other_block, is_decided) in [
        ("output \"hint\" { value = \"oci_containerengine_virtual_node_pool\" }", true),
        ("resource \"oci_containerengine_virtual_node_pool\" \"main\" { count = 0 }", true),
        ("resource \"oci_containerengine_virtual_node_pool\" \"main\" {}", false),
    ] {
        let code = format!(
            r#"resource "oci_containerengine_cluster" "main" {{
              name = "main"
            }}
            resource "oci_containerengine_node_pool" "apps" {{
              name       = "apps"
              cluster_id = oci_containerengine_cluster.main.id
              node_shape = "VM.Standard.E4.Flex"
            }}
            resource "kubernetes_pod" "web" {{
              metadata {{
                name = "web"
              }}
              spec {{
                node_selector = {{ team = "web" }}
              }}
            }}
            {other_block}"#
        );
        let is_reported = collect_findings(&code).iter().any(|finding| finding.ends_with("workload-unschedulable"));
        assert_eq!(is_reported, is_decided, "{other_block}");
    }
}
