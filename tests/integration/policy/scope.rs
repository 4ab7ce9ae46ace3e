//! A policy that is silently not applied, for example because of a misnamed file or environment, is reported.

use serde_json::json;

use super::VM_SIZE_POLICY;
use crate::support::{NO_FINDINGS, TestRepository, assert_contains, get_findings, join_fields};

/// A root module with one node pool, whose VM size is `var.size`.
const POOL_ROOT: &str = r#"variable "size" { default = "Standard_D4s_v5" }
resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  name                  = "apps"
  kubernetes_cluster_id = "cluster"
  vm_size               = var.size
}
"#;
const VAR_FILE: &str = "size = \"Standard_D4s_v5\"\n";

fn format_conditional_policy(condition: &str) -> String {
    format!("vm_sizes \"approved\" {{\n  when  = {condition}\n  allow = [\"Standard_D*\"]\n}}\n")
}

/// Runs poolint in `repository` with `arguments`, and returns each finding as `severity rule file`.
fn list_findings(repository: &TestRepository, arguments: &[&str]) -> Vec<String> {
    let report = repository.run_for_json_report(arguments);
    join_fields(get_findings(&report), &["severity", "rule", "file"])
}

#[test]
fn comparison_with_a_missing_environment_fails_full_and_partial_runs() {
    let repository = TestRepository::with_files(&[("main.tf", POOL_ROOT)]);
    for path in ["east/dev", "east/prod", "west/dev", "west/prod"] {
        repository.write_file(&format!("{path}.tfvars"), VAR_FILE);
    }
    for condition in [
        "pool.environment == \"prod\"",
        "\"prod\" != pool.environment",
        "contains([\"east/dev\", \"prod\"], pool.environment)",
    ] {
        repository.write_file(".poolint.hcl", format_conditional_policy(condition));
        for arguments in [&[][..], &["east/prod.tfvars"], &["--env", "east/dev"]] {
            assert_eq!(list_findings(&repository, arguments), ["error policy-undecided .poolint.hcl"], "{condition}");
        }
    }
    let output = repository.run_poolint(&["--format", "concise"]).stdout;
    assert_contains(&output, "`east/dev`, `east/prod`, `west/dev`, `west/prod`");
}

#[test]
fn condition_may_name_environment_outside_selection() {
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", format_conditional_policy("pool.environment == \"prod\"").as_str()),
        ("a/main.tf", POOL_ROOT),
        ("a/dev.tfvars", VAR_FILE),
        ("b/main.tf", POOL_ROOT),
        ("b/prod.tfvars", VAR_FILE),
    ]);
    for arguments in [&[][..], &["a"], &["--env", "dev"], &["a", "--var-file", "a/dev.tfvars"]] {
        assert_eq!(list_findings(&repository, arguments), NO_FINDINGS, "{arguments:?}");
    }
    repository.write_file("a/east/prod.tfvars", VAR_FILE);
    repository.write_file("a/east/dev.tfvars", VAR_FILE);
    repository.write_file("a/west/prod.tfvars", VAR_FILE);
    repository.write_file("a/west/dev.tfvars", VAR_FILE);
    assert_eq!(list_findings(&repository, &[]), ["error policy-undecided .poolint.hcl"]);
}

#[test]
fn shared_config_may_name_environments_of_other_projects() {
    let repository = TestRepository::with_files(&[
        ("organization.hcl", format_conditional_policy("pool.environment == \"prod\"").as_str()),
        ("team/.git", ""),
        ("team/main.tf", POOL_ROOT),
        ("team/dev.tfvars", VAR_FILE),
    ]);
    let arguments = ["team", "--config", "organization.hcl"];
    assert_eq!(list_findings(&repository, &arguments), ["note policy-undecided organization.hcl"]);
}

#[test]
fn misnamed_config_is_reported() {
    for name in ["poolint.hcl", ".poolint.yaml", ".poolintrc", ".pool-lint.hcl", ".Poolint.toml", ".poolint.hcl.json"] {
        let repository = TestRepository::with_files(&[("live/main.tf", POOL_ROOT), (name, VM_SIZE_POLICY)]);
        for path in [".", "live/main.tf"] {
            assert_eq!(list_findings(&repository, &[path]), [format!("warning policy-undecided {name}")]);
        }
    }
    let repository = TestRepository::with_files(&[
        ("live/main.tf", POOL_ROOT),
        (".github/workflows/poolint.yml", "on: push\njobs: {}\n"),
        (".protolint.yaml", "lint: {}\n"),
        ("poolint.json", "{\"version\": 1, \"findings\": []}"),
    ]);
    assert_eq!(list_findings(&repository, &[]), NO_FINDINGS);
    repository.write_file("poolint.hcl", VM_SIZE_POLICY);
    assert_eq!(list_findings(&repository, &["--config", "poolint.hcl"]), NO_FINDINGS);
}

#[test]
fn policy_without_a_root_is_reported() {
    let repository =
        TestRepository::with_files(&[("live/main.tf", POOL_ROOT), ("policy/.poolint.hcl", VM_SIZE_POLICY)]);
    assert_eq!(list_findings(&repository, &[]), ["warning policy-undecided policy/.poolint.hcl"]);
    assert_eq!(list_findings(&repository, &["--config", "policy/.poolint.hcl"]), NO_FINDINGS);
}

#[test]
fn nested_config_without_a_policy_fails_unless_exempted() {
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", VM_SIZE_POLICY),
        ("live/.poolint.hcl", ""),
        ("live/main.tf", POOL_ROOT),
    ]);
    let expected = ["error policy-undecided live/.poolint.hcl"];
    assert_eq!(list_findings(&repository, &["live/main.tf"]), expected);
    repository.write_file("live/.poolint.hcl", "# poolint: ignore-file[policy-undecided] a sandbox\n");
    assert_eq!(list_findings(&repository, &["live"]), NO_FINDINGS);
    let repository = TestRepository::with_files(&[
        ("shared.hcl", VM_SIZE_POLICY),
        ("live/.poolint.hcl", ""),
        ("live/main.tf", POOL_ROOT),
    ]);
    assert_eq!(list_findings(&repository, &["--config", "shared.hcl"]), expected);
}

#[test]
fn summary_names_each_applied_config() {
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", VM_SIZE_POLICY),
        ("a/main.tf", POOL_ROOT),
        ("b/.poolint.hcl", VM_SIZE_POLICY),
        ("b/main.tf", POOL_ROOT),
    ]);
    let output = repository.run_poolint(&["--format", "json"]);
    assert_eq!(output.exit_code, 0);
    assert_eq!(output.to_json()["summary"]["configs"], json!([".poolint.hcl", "b/.poolint.hcl"]));
    assert_contains(&output.stderr, "config: b/.poolint.hcl, which replaces .poolint.hcl\n");
    assert_eq!(
        repository.run_poolint(&["--format", "json", "a"]).to_json()["summary"]["configs"],
        json!([".poolint.hcl"])
    );
}

#[test]
fn invalid_config_fails_only_runs_that_select_its_project() {
    let repository = TestRepository::with_files(&[
        ("a/main.tf", POOL_ROOT),
        ("b/main.tf", "module \"pool\" { source = \"../modules/pool\" }"),
        ("modules/pool/main.tf", POOL_ROOT),
    ]);
    for config in ["not a config", "module \"git::https://example.com/pool.git\" { path = \"../missing\" }"] {
        repository.write_file("b/.poolint.hcl", config);
        assert_eq!(
            ["a", "b", ".", "modules/pool"].map(|path| repository.run_poolint(&[path]).exit_code),
            [0, 2, 2, 2],
            "{config}"
        );
    }
}

#[test]
fn fingerprint_of_policy_undecided_changes_if_another_policy_block_is_undecided() {
    let code = POOL_ROOT
        .replace("{ default = \"Standard_D4s_v5\" }", "{}")
        .replace("  name ", "  node_labels = var.labels\n  name ");
    let get_fingerprint = |policy: &str| {
        let findings = TestRepository::with_files(&[("main.tf", code.as_str()), (".poolint.hcl", policy)])
            .run_analysis()
            .list_errors_and_warnings();
        assert_eq!(findings.len(), 1, "{findings:?}");
        findings[0]["fingerprint"].clone()
    };
    assert_eq!(get_fingerprint(VM_SIZE_POLICY), get_fingerprint(&format!("\n\n{VM_SIZE_POLICY}")));
    assert_ne!(
        get_fingerprint(VM_SIZE_POLICY),
        get_fingerprint(&format!("{VM_SIZE_POLICY}label \"team\" {{ required = true }}"))
    );
}
