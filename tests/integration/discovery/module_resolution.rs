//! How a module call resolves to a built-in module stub, a downloaded module or a local directory.
//!
//! A stub is a small replacement for a public module, such as `Azure/aks/azurerm`, that is compiled into poolint.

use crate::support::{
    AKS_CLUSTER, NO_FINDINGS, TestRepository, assert_not_contains, format_aks_pool, format_module_call, join_fields,
};

/// Returns the block `module "pool"`, which calls `source` with `arguments`.
fn format_call(source: &str, arguments: &str) -> String {
    format_module_call("pool", source, arguments)
}

fn list_pool_names(repository: &TestRepository) -> Vec<String> {
    join_fields(&repository.run_analysis().list_pools(), &["name"])
}

/// Writes the files that `terraform init` would download to `repository` for `source` and `version`. The module's node
/// pool is named `copy` by default.
fn write_downloaded_module(repository: &TestRepository, source: &str, version: &str) {
    let modules_json = format!(
        r#"{{"Modules":[{{"Key":"pool","Source":"{source}","Version":"{version}","Dir":".terraform/modules/pool"}}]}}"#
    );
    repository.write_file(".terraform/modules/modules.json", modules_json);
    repository.write_file(
        ".terraform/modules/pool/main.tf",
        format!("variable \"name\" {{ default = \"copy\" }}\n{}", format_aks_pool("this", "name = var.name")),
    );
}

#[test]
fn module_stub_matches_every_form_of_its_source() {
    let sources = [
        ("Azure/aks/azurerm", "version = \"~> 9.4\""),
        ("registry.terraform.io/azure/aks/azurerm", ""),
        ("github.com/Azure/terraform-azurerm-aks?ref=9.4.1", ""),
        ("git@git.example.com:mirrors/terraform-azurerm-aks.git?ref=main", ""),
    ];
    for (source, version) in sources {
        assert_eq!(
            list_pool_names(&TestRepository::with_files(&[("main.tf", format_call(source, version))])),
            ["nodepool"],
            "{source}"
        );
    }
}

/// Releases of `Azure/aks/azurerm` differ in the name of the autoscaling argument, so that name identifies the stub.
#[test]
fn arguments_select_module_stub_if_version_is_unset() {
    let format_arguments = |flag| format!("{flag} = true\n  agents_min_count = 4\n  agents_max_count = 9");
    for flag in ["enable_auto_scaling", "auto_scaling_enabled"] {
        let pools =
            TestRepository::with_files(&[("main.tf", format_call("Azure/aks/azurerm", &format_arguments(flag)))])
                .run_analysis()
                .list_pools();
        assert_eq!(pools[0]["max_nodes"], 9, "{flag}");
    }
}

#[test]
fn downloaded_module_is_used_only_if_source_and_version_match() {
    let repository =
        TestRepository::with_files(&[("main.tf", format_call("acme/node-pool/azurerm", "version = \"~> 2.0\""))]);
    write_downloaded_module(&repository, "registry.terraform.io/acme/node-pool/azurerm", "2.3.0");
    assert_eq!(list_pool_names(&repository), ["copy"]);
    for (source, version) in [("acme/node-pool/azurerm", "1.9.0"), ("acme/other/azurerm", "2.3.0")] {
        write_downloaded_module(&repository, source, version);
        assert_eq!(repository.run_analysis().list_finding_locations(), ["module-unresolved main.tf:2"]);
    }
}

#[test]
fn module_stub_takes_precedence_over_download_unless_version_is_newer_than_all_stubs() {
    let misspelled_input = "node_pools = { a = { name = \"a\", vm_sise = \"x\" } }";
    let create_repository_with_version = |version: &str| {
        TestRepository::with_files(&[(
            "main.tf",
            format_call("Azure/aks/azurerm", &format!("version = \"{version}\"\n  {misspelled_input}")),
        )])
    };
    let known_version = create_repository_with_version("11.0.0");
    let newer_version = create_repository_with_version("99.0.0");
    assert_eq!(known_version.run_analysis().list_finding_locations(), ["module-input-ignored main.tf:4"]);
    assert_eq!(newer_version.run_analysis().list_finding_locations().len(), 0);
    assert_eq!(newer_version.run_analysis().list_pools().len(), 2);
    write_downloaded_module(&known_version, "Azure/aks/azurerm", "11.0.0");
    write_downloaded_module(&newer_version, "Azure/aks/azurerm", "99.0.0");
    assert_eq!(known_version.run_analysis().list_pools().len(), 2);
    assert_eq!(list_pool_names(&newer_version), ["copy"]);
}

#[test]
fn finding_never_points_into_downloaded_module() {
    let repository =
        TestRepository::with_files(&[("main.tf", format_call("acme/node-pool/azurerm", "name = \"Bad\""))]);
    write_downloaded_module(&repository, "acme/node-pool/azurerm", "1.0.0");
    let analyzed = repository.run_analysis();
    assert_eq!(analyzed.list_finding_locations(), ["pool-name-invalid main.tf:3"]);
    assert_not_contains(&analyzed.to_json().to_string(), ".terraform");
}

#[test]
fn unresolved_module_is_reported_only_if_it_appears_to_declare_pools() {
    let is_reported = |source, arguments| {
        !TestRepository::with_files(&[("main.tf", format_call(source, arguments))])
            .run_analysis()
            .list_finding_locations()
            .is_empty()
    };
    assert!(is_reported("acme/aks/azurerm", ""));
    assert!(is_reported("git::https://git.example.com/compute.git", "node_pools = {}"));
    assert!(!is_reported("acme/aks/azurerm", "count = 0"));
    assert!(!is_reported("acme/eks-addons/aws", "cluster_name = \"a\""));
    assert!(!is_reported("acme/bastion/aws", "instance_type = \"t3.micro\""));
}

#[test]
fn child_module_is_also_checked_with_unknown_inputs() {
    let module = format!(
        "variable \"pools\" {{ type = map(object({{ size = string }})) }}\n{AKS_CLUSTER}{}",
        format_aks_pool("this", "for_each = var.pools\n  vm_size = each.value.sise")
    );
    let analyzed =
        TestRepository::with_files(&[("main.tf", format_call("./pools", "pools = {}")), ("pools/main.tf", module)])
            .run_analysis();
    assert_eq!(analyzed.list_finding_locations(), ["invalid-expression pools/main.tf:12"]);
    assert_eq!(analyzed.analysis.coverage.pool_count, 1);
}

#[test]
fn child_module_with_backend_is_also_root_module() {
    let module = format!("terraform {{\n  backend \"local\" {{}}\n}}\n{AKS_CLUSTER}");
    assert_eq!(
        TestRepository::with_files(&[("a/main.tf", format_call("../b", "")), ("b/main.tf", module)])
            .run_analysis()
            .analysis
            .coverage
            .root_count,
        2
    );
}

/// The type of `var.pool` has no `owner` attribute, so Terraform drops that key when it converts the argument.
#[test]
fn dropped_key_that_other_code_reads_is_not_reported() {
    let module = format!(
        "variable \"pool\" {{ type = object({{ name = string }}) }}\n{}",
        format_aks_pool("this", "name = var.pool.name")
    );
    let main = format!(
        "locals {{\n  pool = {{ name = \"a\", owner = \"b\" }}\n}}\n{}",
        format_call("./pool", "pool = local.pool")
    );
    let repository = TestRepository::with_files(&[("main.tf", &main), ("pool/main.tf", &module)]);
    assert_eq!(repository.run_analysis().list_finding_locations(), ["module-input-ignored main.tf:2"]);
    repository.write_file("outputs.tf", "output \"owner\" { value = local.pool.owner }");
    assert_eq!(repository.run_analysis().list_finding_locations(), NO_FINDINGS);
}

#[test]
fn missing_local_module_is_classified_by_its_last_path_component() {
    let check_source = |source| {
        TestRepository::with_files(&[("main.tf", format_call(source, ""))]).run_analysis().list_finding_locations()
    };
    assert_eq!(check_source("./vendor/acme/gke-cluster"), ["module-unresolved main.tf:2"]);
    assert!(check_source("./vendor/gke/dns").is_empty());
}
