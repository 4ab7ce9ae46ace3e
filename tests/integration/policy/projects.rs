//! Which `.poolint.hcl` applies to a root module, and its `exclude`, `root` and `network` settings.

use super::{VM_SIZE_POLICY, format_pool_with_size};
use crate::support::{AKS_CLUSTER, NO_FINDINGS, TestRepository, get_findings, join_fields};

fn format_root_with_denied_size() -> String {
    AKS_CLUSTER.to_owned() + &format_pool_with_size("a", "\"Standard_E4ds_v5\"", "")
}

/// Runs poolint in `repository` with `arguments`, and returns the file of each finding.
fn list_reported_files(repository: &TestRepository, arguments: &[&str]) -> Vec<String> {
    let report = repository.run_for_json_report(arguments);
    join_fields(get_findings(&report), &["file"])
}

#[test]
fn nearest_config_applies_regardless_of_selected_paths() {
    let code = &format_root_with_denied_size();
    let repository = TestRepository::with_files(&[
        ("free/main.tf", code.as_str()),
        ("a/.poolint.hcl", VM_SIZE_POLICY),
        ("a/x/main.tf", code),
        ("a/open/.poolint.hcl", "rule \"policy-undecided\" { severity = \"off\" }"),
        ("a/open/main.tf", code),
        ("a/open/b/.poolint.hcl", VM_SIZE_POLICY),
        ("a/open/b/main.tf", code),
        ("caller/main.tf", "module \"x\" { source = \"../a/x\" }"),
    ]);
    for arguments in [&[][..], &["a"], &["a/open/b/main.tf", "a/x"], &["free", "a/.poolint.hcl", "a/open"]] {
        assert_eq!(list_reported_files(&repository, arguments), ["a/open/b/main.tf", "a/x/main.tf"], "{arguments:?}");
    }
    repository.write_file("lax.hcl", "");
    assert_eq!(list_reported_files(&repository, &["a", "--config", "lax.hcl"]), ["a/open/b/main.tf"]);
}

#[test]
fn severity_and_fail_on_are_per_project_and_flag_overrides_them() {
    let code = &format_root_with_denied_size();
    let warning_config = &format!("{VM_SIZE_POLICY}rule \"vm-size-denied\" {{ severity = \"warning\" }}\n");
    let fail_on_error_config = &format!("{warning_config}fail_on = \"error\"");
    let repository = TestRepository::with_files(&[
        ("a/.poolint.hcl", fail_on_error_config),
        ("a/main.tf", code),
        ("b/.poolint.hcl", warning_config),
        ("b/main.tf", code),
    ]);
    let invocations = [&["a"][..], &["b"], &[], &["a", "--fail-on", "warning"], &["--fail-on", "error"]];
    assert_eq!(invocations.map(|arguments| repository.run_poolint(arguments).exit_code), [0, 1, 1, 1, 0]);
}

#[test]
fn excluded_directory_is_skipped_with_its_nested_projects() {
    let code = &format_root_with_denied_size();
    let config = &format!("{VM_SIZE_POLICY}exclude = [\"./examples/\", \"*/old\", \"**/*.test.tfvars\"]");
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", config.as_str()),
        ("examples/main.tf", code),
        ("examples/bad/.poolint.hcl", "not a config"),
        ("a/old/main.tf", code),
        ("a/b/old/main.tf", code),
        ("a/b/old/x.test.tfvars", "\0"),
    ]);
    assert_eq!(list_reported_files(&repository, &[]), ["a/b/old/main.tf"]);
    assert_eq!(list_reported_files(&repository, &["examples/main.tf"]), NO_FINDINGS);
    assert_eq!(repository.run_poolint(&["examples/bad"]).exit_code, 2);
}

#[test]
fn root_block_defines_environments_of_each_matching_directory() {
    let config = r#"root "clusters/*" {
  environment "prod" {
    var_files = ["../common.tfvars", "prod.tfvars"]
    vars      = { c = "config" }
    workspace = "live"
  }
}"#;
    let labels = "node_labels = { a = var.a, b = var.b, c = var.c, d = terraform.workspace }";
    let code = &(format_pool_with_size("a", "\"Standard_D4ds_v5\"", labels)
        + "variable \"a\" {}\nvariable \"b\" {}\nvariable \"c\" {}");
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", config),
        ("main.tf", "module \"east\" {\n  source = \"./clusters/east\"\n  count = 0\n}"),
        ("clusters/common.tfvars", "a = \"common\"\nb = \"common\""),
        ("clusters/east/main.tf", code),
        ("clusters/east/prod.tfvars", "b = \"own\"\nc = \"own\""),
        ("clusters/east/stray.tfvars", "a = \"stray\""),
    ]);
    let pools =
        repository.run_poolint(&["pools", "--format", "json", "clusters/common.tfvars"]).to_json()["pools"].clone();
    assert_eq!(pools.as_array().unwrap().len(), 1);
    assert_eq!(pools[0]["labels"], serde_json::json!({"a": "common", "b": "own", "c": "config", "d": "live"}));
}

#[test]
fn disjoint_policy_compares_networks_of_unselected_root_modules() {
    let format_network = |address_space: &str| {
        format!("resource \"azurerm_virtual_network\" \"a\" {{ address_space = [{address_space}] }}\n")
    };
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", "network { disjoint = true }"),
        ("hub/main.tf", &format_network("\"10.0.0.0/15\"")),
        ("spoke/main.tf", &(format_network("var.space") + "variable \"space\" {}")),
        ("spoke/dev.tfvars", "space = \"10.2.0.0/16\""),
        ("spoke/prod.tfvars", "space = \"10.1.0.0/16\""),
    ]);
    for arguments in [&[][..], &["spoke"], &["--env", "prod"], &["spoke", "--var-file", "spoke/prod.tfvars"]] {
        assert_eq!(list_reported_files(&repository, arguments), ["spoke/prod.tfvars"], "{arguments:?}");
    }
    assert_eq!(list_reported_files(&repository, &["hub"]), ["hub/main.tf"]);
    assert_eq!(list_reported_files(&repository, &["spoke", "--env", "dev"]), NO_FINDINGS);
}
