//! Patterns from public repositories that must cause neither a false positive nor a false negative.
//!
//! An angle placeholder is text such as `<POOL_NAME>` that the user is meant to replace.

use crate::support::{AKS_CLUSTER, NO_FINDINGS, TestRepository, format_aks_pool, format_module_call, join_fields};

/// Returns each error and warning in `files` as `severity check file`.
fn list_failures(files: &[(&str, &str)]) -> Vec<String> {
    let findings = TestRepository::with_files(files).run_analysis().list_errors_and_warnings();
    join_fields(&findings, &["severity", "check", "file"])
}

/// Returns a root module with a provider block, `declarations` and a node pool `apps` that has `arguments`.
fn format_root(declarations: &str, arguments: &str) -> String {
    format!("provider \"azurerm\" {{}}\n{declarations}\n{AKS_CLUSTER}{}", format_aks_pool("apps", arguments))
}

#[test]
fn upper_case_angle_placeholder_is_unknown_in_any_root() {
    let check_pool = |arguments| list_failures(&[("main.tf", &format_root("", arguments))]);
    assert_eq!(check_pool("name = \"<POOL_NAME>\"\n  node_count = tonumber(\"<NODE_COUNT>\")"), NO_FINDINGS);
    assert_eq!(check_pool("name = \"app<SUFFIX>\""), NO_FINDINGS);
    let invalid_name = ["error aks-pool-name main.tf"];
    assert_eq!(check_pool("name = \"<name>\""), invalid_name);
    assert_eq!(check_pool("name = regex(\"(?P<NAME>.*)\", \"a_b\").NAME"), invalid_name);
    assert_eq!(check_pool("name = replace(\"<NAME>\", \"<NAME>\", \"a_b\")"), invalid_name);
}

#[test]
fn upper_case_angle_placeholder_in_var_file_is_reported_as_unchecked() {
    let root = format_root("variable \"name\" {}", "name = var.name");
    let failures = list_failures(&[("main.tf", &root), ("terraform.tfvars", "name = \"<POOL_NAME>\"")]);
    assert_eq!(failures, ["warning pools-unchecked terraform.tfvars"]);
}

#[test]
fn placeholder_default_is_unknown_only_in_root_module() {
    let module = format_root("variable \"name\" { default = \"<your pool>\" }", "name = var.name");
    assert_eq!(list_failures(&[("main.tf", &module)]), NO_FINDINGS);
    let failures = list_failures(&[("main.tf", &format_module_call("aks", "./aks", "")), ("aks/main.tf", &module)]);
    assert_eq!(failures, ["error aks-pool-name aks/main.tf"]);
}

#[test]
fn empty_string_is_placeholder_only_in_sample_var_file() {
    let root = format_root("variable \"team\" {}", "name = \"apps\"\n  node_labels = { team = \"${var.team}-apps\" }");
    let count_failures = |directory: &str, file_name: &str| {
        let paths = [format!("{directory}/main.tf"), format!("{directory}/{file_name}")];
        list_failures(&[(&paths[0], &root), (&paths[1], "team = \"\"")]).len()
    };
    assert_eq!(count_failures("examples/basic", "mine.tfvars"), 0);
    assert_eq!(count_failures("live", "sample.tfvars"), 0);
    assert_eq!(count_failures("live", "prod.tfvars"), 1);
}

#[test]
fn missing_module_is_unresolved_only_inside_fixture_directory() {
    let check_call = |path, source| list_failures(&[(path, &format_module_call("pool", source, "name = \"apps\""))]);
    for path in ["tests/fixtures/main.tf", "testdata/basic/main.tf"] {
        assert_eq!(check_call(path, "./linked/node-pool"), [format!("warning module-unresolved {path}")]);
    }
    for (path, source) in [("tests/fixtures/main.tf", "../../node-pool"), ("test/main.tf", "./linked/node-pool")] {
        assert_eq!(check_call(path, source), [format!("error module-unresolved {path}")]);
    }
}

#[test]
fn subnet_host_bits_are_warning_in_terraform_0_11() {
    let check_subnet = |vpc_id: &str| {
        let vpc = "resource \"aws_vpc\" \"main\" {\n  cidr_block = \"10.1.0.0/16\"\n}\n";
        let subnet =
            format!("resource \"aws_subnet\" \"a\" {{\n  vpc_id = {vpc_id}\n  cidr_block = \"10.1.1.0/21\"\n}}\n");
        list_failures(&[("main.tf", &format!("{vpc}{subnet}"))])
    };
    assert_eq!(check_subnet("\"${aws_vpc.main.id}\""), ["warning aws-legacy-subnet-host-bits main.tf"]);
    assert_eq!(check_subnet("aws_vpc.main.id"), ["error aws-cidr-host-bits main.tf"]);
}

#[test]
fn terragrunt_file_in_reusable_module_is_not_reported_as_unit() {
    let module =
        format!("variable \"size\" {{}}\n{}", format_aks_pool("apps", "name = \"apps\"\n  vm_size = var.size"));
    let inputs = "inputs = { size = \"Standard_NC6s_v3\" }\n";
    let count_failures = |directory: &str| {
        let unit = format!("terraform {{\n  source = \"../../{directory}\"\n}}\n{inputs}");
        let paths = [format!("{directory}/main.tf"), format!("{directory}/terragrunt.hcl")];
        list_failures(&[(&paths[0], &module), (&paths[1], inputs), ("prod/aks/terragrunt.hcl", &unit)]).len()
    };
    assert_eq!(count_failures("modules/aks"), 1);
    assert_eq!(count_failures("dev/aks"), 2);
}

#[test]
fn unresolved_module_is_reported_only_if_its_source_or_arguments_suggest_kubernetes_nodes() {
    let count_failures = |label, directory: &str, arguments| {
        let source = format!("git::https://git.example.com/catalog.git//{directory}");
        list_failures(&[("main.tf", &format_module_call(label, &source, arguments))]).len()
    };
    assert_eq!(count_failures("build", "cloud-build", "worker_pools = {}\n  cluster_name = \"main\""), 0);
    assert_eq!(count_failures("ocp", "ocp", "worker_pools = {}\n  cluster_name = \"main\"\n  vpc_id = \"a\""), 1);
    assert_eq!(count_failures("eks_dns", "split_dns/eks", ""), 0);
    assert_eq!(count_failures("eks", "projects/eks", ""), 1);
    assert_eq!(count_failures("monitoring", "projects/eks", "subnet_ids = []"), 1);
}

#[test]
fn pool_of_unsupported_provider_is_reported_as_unchecked() {
    let check_resource = |resource_type: &str, arguments: &str| {
        list_failures(&[("main.tf", &format!("resource \"{resource_type}\" \"main\" {{\n  {arguments}\n}}\n"))])
    };
    for resource_type in ["civo_kubernetes_cluster", "alicloud_cs_kubernetes_node_pool", "exoscale_sks_nodepool"] {
        assert_eq!(check_resource(resource_type, ""), ["warning pools-unchecked main.tf"], "{resource_type}");
        assert_eq!(check_resource(resource_type, "count = 0"), NO_FINDINGS, "{resource_type}");
    }
    for resource_type in ["nomad_node_pool", "google_compute_node_group", "google_cloudbuild_worker_pool"] {
        assert_eq!(check_resource(resource_type, ""), NO_FINDINGS, "{resource_type}");
    }
    let profiles = [
        "agent_pool_profile {\n    name = \"apps\"\n  }",
        "dynamic \"agent_pool_profile\" {\n    for_each = var.pools\n    content {}\n  }",
        "agent_pool_profile = [{ name = \"apps\" }]",
    ];
    for profile in profiles {
        assert_eq!(check_resource("azurerm_kubernetes_cluster", profile), ["warning pools-unchecked main.tf"]);
    }
}

#[test]
fn root_module_has_name_in_related_locations() {
    let root = format_root("variable \"name\" {}", "name = var.name");
    let findings = TestRepository::with_files(&[("main.tf", &*root), ("terraform.tfvars", "name = [")])
        .run_analysis()
        .list_errors_and_warnings();
    assert_eq!(findings[0]["related"][0]["message"], "the root module");
}

#[test]
fn var_file_with_placeholder_in_sample_directory_is_not_environment() {
    let root = format_root("variable \"size\" {}\nvariable \"nodes\" {}", "name = \"apps\"\n  vm_size = var.size");
    let check_var_file = |path, nodes: &str| {
        list_failures(&[("aks/main.tf", &root), (path, &format!("size = \"Standard_D4s_v5\"\nnodes = {nodes}\n"))])
    };
    assert_eq!(check_var_file("docs/templates/azure.tfvars", "<node-count>"), NO_FINDINGS);
    assert_eq!(check_var_file("docs/templates/azure.tfvars", "{{ node_count }}").len(), 1);
    assert_eq!(check_var_file("envs/azure.tfvars", "<node-count>").len(), 1);
}

#[test]
fn downloaded_manifest_is_not_attributed_to_node_pool_file() {
    let root = r#"variable "is_enabled" { default = false }
locals { manifests = { gpu = file("gpu.yaml") } }
resource "kubectl_manifest" "pool" {
  for_each  = { for name, text in local.manifests : name => text if var.is_enabled }
  yaml_body = each.value
}
data "http" "etcd" { url = "https://example.com/etcd.yaml" }
data "kubectl_file_documents" "etcd" { content = replace(data.http.etcd.response_body, "latest", "v3") }
resource "kubectl_manifest" "etcd" {
  for_each  = data.kubectl_file_documents.etcd.manifests
  yaml_body = each.value
}
"#;
    let node_pool_yaml = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: gpu\nspec: {}\n";
    assert_eq!(list_failures(&[("main.tf", root), ("gpu.yaml", node_pool_yaml)]), NO_FINDINGS);
}
