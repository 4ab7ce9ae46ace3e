//! A safe fix changes only the reported argument, and `--fix` respects hard links and file permissions.

use crate::support::lsp_client::LspClient;
use crate::support::{CommandOutput, TestRepository, assert_contains, expect_str, format_aks_pool, get_findings};

const INVALID_TAINTS: &str = "node_taints = [\"a=b:NO_SCHEDULE\"]";
const FIXED_TAINTS: &str = "node_taints = [\"a=b:NoSchedule\"]";

/// Returns a node pool that reads `local.v`, followed by `other_code`. The fix for `local.v` replaces `1.30` with
/// `"1.30"`.
fn format_version_module(other_code: &str) -> String {
    format!("locals {{ v = 1.30 }}\n{}{other_code}\n", format_aks_pool("a", "orchestrator_version = local.v"))
}

/// Runs poolint in `repository` with `arguments`, and returns `safe` or `unsafe` for each finding that has a fix.
fn collect_fix_safeties(repository: &TestRepository, arguments: &[&str]) -> Vec<String> {
    let report = repository.run_for_json_report(arguments);
    let findings = get_findings(&report).iter();
    findings.filter_map(|finding| finding["fix"]["safety"].as_str()).map(String::from).collect()
}

/// Asserts that a run on `files` with `arguments` offers one unsafe fix, which `--diff` and `--fix` both skip.
#[track_caller]
fn assert_fix_is_unsafe(files: &[(&str, String)], arguments: &[&str]) {
    let repository = TestRepository::with_files(files);
    assert_eq!(collect_fix_safeties(&repository, arguments), ["unsafe"], "{files:?}");
    assert_eq!(repository.run_poolint(&[&["--diff"], arguments].concat()).stdout, "");
    repository.run_poolint(&[&["--fix"], arguments].concat());
    assert!(files.iter().all(|(path, content)| repository.read_file(path) == *content), "{files:?}");
}

#[test]
fn fix_that_changes_another_block_is_unsafe() {
    for other_code in [
        r#"resource "azurerm_storage_account" "s" { name = "state${replace(local.v, ".", "")}" }"#,
        r#"resource "x_y" "s" { name = azurerm_kubernetes_cluster_node_pool.a.orchestrator_version }"#,
        r#"resource "x_y" "s" { count = tostring(local.v) == "1.3" ? 1 : 0 }"#,
        r#"resource "x_y" "s" { name = lookup({ "1.3" = "a" }, local.v, "b") }"#,
        r#"resource "x_y" "s" { name = "${data.x_y.z.id}-${local.v}" }"#,
        r#"resource "x_y" "s" { name = join("-", [data.x_y.z.id, local.v]) }"#,
        r#"resource "x_y" "s" { name = try(data.x_y.z.id, local.v) }"#,
        "locals { names = [for id in data.x_y.z.ids : [id, local.v]] }\nresource \"x_y\" \"s\" { a = local.names }",
        "resource \"x_y\" \"s\" {\n provisioner \"local-exec\" { command = \"echo ${local.v}\" }\n}",
        "data \"x_y\" \"s\" {\n filter { values = [local.v] }\n}",
        r#"output "version" { value = local.v }"#,
        r#"provider "x" { api_version = local.v }"#,
        "module \"m\" {\n source = \"example/dns/x\"\n suffix = local.v\n}",
        "module \"m\" {\n source = \"terraform-aws-modules/vpc/aws\"\n tags = { v = local.v }\n}",
        "module \"m\" {\n source = \"./child\"\n suffix = local.v\n}",
    ] {
        let child = "variable \"suffix\" {}\nresource \"x_y\" \"s\" { name = \"a${var.suffix}\" }".to_owned();
        assert_fix_is_unsafe(&[("main.tf", format_version_module(other_code)), ("child/main.tf", child)], &[]);
    }
}

#[test]
fn fix_that_changes_another_argument_of_the_pool_is_unsafe() {
    let module =
        format_version_module("").replace("local.v", "local.v\n  name = \"p${replace(local.v, \".\", \"\")}\"");
    assert_fix_is_unsafe(&[("main.tf", module)], &[]);
}

#[test]
fn fix_that_changes_an_unselected_root_or_environment_is_unsafe() {
    let effect = "yamldecode(file(\"../shared.yaml\")).effect";
    let roots = [
        ("aks/main.tf", format_aks_pool("a", &format!("node_taints = [\"a=b:${{{effect}}}\"]"))),
        ("dns/main.tf", format!("resource \"x_y\" \"s\" {{ name = {effect} }}")),
        ("shared.yaml", "effect: NO_SCHEDULE\n".into()),
    ];
    assert_fix_is_unsafe(&roots, &["aks"]);
    let optional_resource = "variable \"n\" {}\nresource \"x_y\" \"s\" {\n count = var.n\n name = local.v\n}";
    let environments = [
        ("main.tf", format_version_module(optional_resource)),
        ("dev.tfvars", "n = 0".into()),
        ("prod.tfvars", "n = 1".into()),
    ];
    assert_fix_is_unsafe(&environments, &["--env", "dev"]);
}

#[test]
fn independent_fixes_stay_safe_when_another_fix_is_unsafe() {
    let pools: String = (0..20).map(|index| format_aks_pool(&format!("p{index}"), INVALID_TAINTS)).collect();
    let unaffected = "resource \"x_y\" \"t\" { pool = azurerm_kubernetes_cluster_node_pool.a.id }\n";
    let module = format_version_module(&format!("output \"v\" {{ value = local.v }}\n{unaffected}{pools}"));
    let repository = TestRepository::with_files(&[("main.tf", &module)]);
    repository.run_poolint(&["--fix"]);
    assert_eq!(repository.read_file("main.tf"), module.replace(INVALID_TAINTS, FIXED_TAINTS));
    repository.run_poolint(&["--fix", "--unsafe-fixes"]);
    assert_contains(&repository.read_file("main.tf"), "v = \"1.30\"");
}

#[test]
fn fix_in_a_map_that_other_resources_iterate_is_safe() {
    let main = "variable \"pools\" {}\n".to_owned()
        + "resource \"x_y\" \"s\" {\n for_each = var.pools\n name = \"${data.x_y.z.id}${each.value.name}\"\n}\n"
        + "module \"pool\" {\n source = \"./pool\"\n for_each = var.pools\n taints = each.value.taints\n}\n";
    let child = "variable \"taints\" {}\noutput \"taints\" { value = var.taints }\n".to_owned()
        + &format_aks_pool("a", "node_taints = var.taints");
    let values = "pools = { a = { name = \"a\", taints = [\"a=b:NO_SCHEDULE\"] } }".to_owned();
    let repository = TestRepository::with_files(&[("main.tf", main), ("pool/main.tf", child), ("prod.tfvars", values)]);
    assert_eq!(collect_fix_safeties(&repository, &[]), ["safe"]);
}

#[test]
fn code_action_safety_accounts_for_unsaved_documents() {
    let repository =
        TestRepository::with_files(&[("main.tf", format_version_module("")), ("outputs.tf", String::new())]);
    let mut client = LspClient::spawn(&mut repository.create_command(&["lsp"]), &repository.dir)
        .initialize_session(&["."], serde_json::json!({}));
    client.open_document("main.tf", &repository.read_file("main.tf")).wait_until_idle();
    assert_eq!(client.request_code_actions("main.tf", 0)[0]["isPreferred"], true);
    client.open_document("outputs.tf", "output \"v\" { value = local.v }").wait_until_idle();
    assert!(
        expect_str(&client.request_code_actions("main.tf", 0)[0]["title"])
            .ends_with("(unsafe: changes infrastructure)")
    );
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use super::*;

    fn create_hard_link(repository: &TestRepository, original: &str, link: &str) {
        fs::create_dir_all(repository.dir.join(link).parent().unwrap()).unwrap();
        fs::hard_link(repository.dir.join(original), repository.dir.join(link)).unwrap();
    }

    #[test]
    fn fix_preserves_hard_links() {
        let shrinking_edit = (format_aks_pool("a", INVALID_TAINTS), format_aks_pool("a", FIXED_TAINTS));
        let growing_edit = (format_version_module(""), format_version_module("").replace("1.30", "\"1.30\""));
        for (original, expected) in [shrinking_edit, growing_edit] {
            for path in ["a", "."] {
                let repository = TestRepository::with_files(&[("a/main.tf", &original)]);
                create_hard_link(&repository, "a/main.tf", "b/main.tf");
                assert_eq!(repository.run_poolint(&["--fix", path]).exit_code, 0);
                assert_eq!(repository.read_file("b/main.tf"), expected);
                assert_eq!(repository.dir.join("a/main.tf").metadata().unwrap().nlink(), 2);
            }
        }
    }

    #[test]
    fn fix_that_changes_root_reading_another_hard_link_is_unsafe() {
        let repository = TestRepository::with_files(&[
            ("aks/main.tf", "variable \"v\" {}\n".to_owned() + &format_aks_pool("a", "orchestrator_version = var.v")),
            ("aks/terraform.tfvars", "v = 1.30\n".into()),
            ("dns/main.tf", "variable \"v\" {}\nresource \"x_y\" \"s\" { name = var.v }".into()),
        ]);
        create_hard_link(&repository, "aks/terraform.tfvars", "dns/terraform.tfvars");
        assert_eq!(collect_fix_safeties(&repository, &["aks"]), ["unsafe"]);
    }

    #[test]
    fn read_only_file_is_reported_and_other_files_are_fixed() {
        let repository = TestRepository::with_files(&[
            ("a.tf", format_aks_pool("a", INVALID_TAINTS)),
            ("b.tf", format_aks_pool("b", INVALID_TAINTS)),
        ]);
        fs::set_permissions(repository.dir.join("a.tf"), PermissionsExt::from_mode(0o444)).unwrap();
        assert_contains(&repository.run_poolint(&["--diff"]).stdout, "a/a.tf");
        let output = repository.run_poolint(&["--fix", "--format", "concise"]);
        assert_eq!(output.exit_code, 1, "{}", output.stderr);
        assert_contains(&output.stderr, "a.tf: the file is read-only");
        assert!(output.stdout.starts_with("a.tf:3:"), "{}", output.stdout);
        assert_contains(&output.stdout, "1 finding fixed");
        assert_eq!(
            [repository.read_file("a.tf"), repository.read_file("b.tf")],
            [format_aks_pool("a", INVALID_TAINTS), format_aks_pool("b", FIXED_TAINTS)]
        );
    }

    #[test]
    fn failed_write_preserves_file_and_does_not_stop_other_fixes_or_report() {
        for has_hard_link in [false, true] {
            // The fix makes the file exceed the `ulimit -f` of two 512-byte blocks.
            let original = format!("{:1024}", format_version_module(""));
            let repository =
                TestRepository::with_files(&[("a.tf", &original), ("b.tf", &format_aks_pool("b", INVALID_TAINTS))]);
            if has_hard_link {
                create_hard_link(&repository, "a.tf", "copy/a.txt");
            }
            let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" --fix --format concise";
            let mut command = std::process::Command::new("sh");
            command.args(["-c", script, env!("CARGO_BIN_EXE_poolint")]).current_dir(&repository.dir);
            let output = CommandOutput::capture_output(&mut command);
            assert_eq!(output.exit_code, 1, "{}", output.stderr);
            assert_contains(&output.stderr, "cannot write");
            assert!(output.stdout.starts_with("a.tf:1:"), "{}", output.stdout);
            assert_contains(&output.stdout, "1 finding fixed");
            assert_eq!(
                [repository.read_file("a.tf"), repository.read_file("b.tf")],
                [original, format_aks_pool("b", FIXED_TAINTS)]
            );
        }
    }
}
