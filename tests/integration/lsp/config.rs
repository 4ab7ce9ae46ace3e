//! The server applies changes to `.poolint.hcl`, both unsaved and on disk.

use serde_json::json;

use super::{format_root_with_name_variable, spawn_server, start_server};
use crate::support::{AKS_CLUSTER, TestRepository, assert_contains};

const MAX_VCPUS_POLICY: &str = "vm_sizes \"small\" {\n  max_vcpus = 2\n}\n";

#[test]
fn config_changes_apply_from_open_document_and_from_disk() {
    let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER)]);
    let mut client = start_server(&repository);
    assert_eq!(
        client.open_document(".poolint.hcl", MAX_VCPUS_POLICY).wait_until_idle().list_diagnostics(),
        ["vm-size-limit main.tf:4:14"]
    );
    assert!(client.close_document(".poolint.hcl").wait_until_idle().list_diagnostics().is_empty());
    repository.write_file(".poolint.hcl", MAX_VCPUS_POLICY);
    client.wait_until(|client| client.list_diagnostics() == ["vm-size-limit main.tf:4:14"]);
    repository.write_file(".poolint.hcl", MAX_VCPUS_POLICY.replace('2', "4"));
    client.wait_until(|client| client.list_diagnostics().is_empty());
}

#[test]
fn invalid_config_is_diagnostic_and_affects_only_its_project() {
    let files = [
        ("a/main.tf", AKS_CLUSTER),
        ("a/.poolint.hcl", MAX_VCPUS_POLICY),
        ("b/main.tf", AKS_CLUSTER),
        ("b/.poolint.hcl", MAX_VCPUS_POLICY),
    ];
    let repository = TestRepository::with_files(&files);
    let mut client = spawn_server(&repository).initialize_session(&["a", "b"], json!({}));
    client.open_document("a/.poolint.hcl", &MAX_VCPUS_POLICY.replace("vcpus", "vcpu")).wait_until_idle();
    assert_eq!(client.list_diagnostics(), ["config a/.poolint.hcl:1:2", "vm-size-limit b/main.tf:4:14"]);
    assert_contains(client.diagnostics["a/.poolint.hcl"][0]["message"].as_str().unwrap(), "`max_vcpus`");
    client.change_document("a/.poolint.hcl", MAX_VCPUS_POLICY).wait_until_idle();
    assert_eq!(client.list_diagnostics(), ["vm-size-limit a/main.tf:4:14", "vm-size-limit b/main.tf:4:14"]);
    assert!(client.error_messages.is_empty());
}

#[test]
fn config_is_revalidated_when_code_changes() {
    let config = "root \".\" {\n  environment \"prod\" {\n    vars = { name = \"apps\" }\n  }\n}\n";
    let repository =
        TestRepository::with_files(&[("main.tf", format_root_with_name_variable()), (".poolint.hcl", config.into())]);
    let mut client = start_server(&repository);
    assert_eq!(
        client.open_document("main.tf", AKS_CLUSTER).wait_until_idle().list_diagnostics(),
        ["config .poolint.hcl:2:13"]
    );
    assert!(client.close_document("main.tf").wait_until_idle().list_diagnostics().is_empty());
}

#[cfg(unix)]
#[test]
fn symlinked_config_can_be_edited() {
    let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER), ("policy.hcl", "")]);
    std::os::unix::fs::symlink("policy.hcl", repository.dir.join(".poolint.hcl")).unwrap();
    let mut client = start_server(&repository);
    assert_eq!(
        client.open_document(".poolint.hcl", MAX_VCPUS_POLICY).wait_until_idle().list_diagnostics(),
        ["vm-size-limit main.tf:4:14"]
    );
    assert_eq!(
        client.change_document(".poolint.hcl", "\nx = 1\n").wait_until_idle().list_diagnostics(),
        ["config .poolint.hcl:1:0"]
    );
}

#[test]
fn configured_baseline_is_reloaded_when_it_changes_on_disk() {
    let config = format!("baseline = \"baseline.json\"\n{MAX_VCPUS_POLICY}");
    let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER), (".poolint.hcl", &config)]);
    let mut client = start_server(&repository);
    assert_eq!(client.wait_until_idle().list_diagnostics(), ["vm-size-limit main.tf:4:14"]);
    assert_contains(&client.error_messages[0], "cannot read the baseline");
    assert_eq!(repository.run_poolint(&["--write-baseline", "baseline.json"]).exit_code, 0);
    client.wait_until(|client| client.list_diagnostics().is_empty());
    repository.write_file("baseline.json", r#"{"version": 2, "entries": []}"#);
    client.wait_until(|client| client.list_diagnostics() == ["vm-size-limit main.tf:4:14"]);
}
