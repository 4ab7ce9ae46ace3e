//! A check id is accepted wherever a rule name is, and a finding that is not reported does not supersede another.
//!
//! A check id, such as `taint-effect`, names one check of a rule, such as `taint-invalid`. If one mistake violates two
//! rules, one finding supersedes the other, which is then not reported.

use crate::support::{
    AKS_CLUSTER, NO_FINDINGS, TestRepository, assert_contains, format_aks_pool, get_findings, join_fields,
};

/// Taints that violate two checks of `taint-invalid`.
const INVALID_TAINTS: &str = "node_taints = [\"a=b c:NoSchedule\", \"d=e:Never\"]";

/// Returns the check id of each finding for `code`, with `config` as `.poolint.hcl` and the command line `arguments`.
fn list_reported_checks(code: &str, config: &str, arguments: &[&str]) -> Vec<String> {
    let repository =
        TestRepository::with_files(&[("main.tf", code), ("cluster.tf", AKS_CLUSTER), (".poolint.hcl", config)]);
    let report = repository.run_for_json_report(arguments);
    join_fields(get_findings(&report), &["check"])
}

#[test]
fn options_rule_blocks_and_ignore_comments_accept_check_id() {
    let code = format_aks_pool("a", INVALID_TAINTS);
    let format_disabled_rule = |name: &str| format!("rule \"{name}\" {{ severity = \"off\" }}\n");
    assert_eq!(list_reported_checks(&code, "", &[]), ["taint-value-syntax", "taint-effect"]);
    assert_eq!(list_reported_checks(&code, "", &["--select", "taint-effect"]), ["taint-effect"]);
    assert_eq!(list_reported_checks(&code, "", &["--ignore", "taint-effect"]), ["taint-value-syntax"]);
    assert_eq!(list_reported_checks(&code, "", &["--ignore", "taint-invalid"]), NO_FINDINGS);
    assert_eq!(
        list_reported_checks(&code, &format_disabled_rule("taint-effect"), &["--select", "taint-invalid"]),
        ["taint-value-syntax"]
    );
    assert_eq!(
        list_reported_checks(&code, &format_disabled_rule("taint-invalid"), &["--select", "taint-effect"]),
        ["taint-effect"]
    );
    let config_with_one_check_enabled =
        format_disabled_rule("taint-invalid") + "rule \"taint-effect\" { severity = \"warning\" }";
    assert_eq!(list_reported_checks(&code, &config_with_one_check_enabled, &[]), ["taint-effect"]);
    assert_eq!(
        list_reported_checks(&format!("# poolint: ignore[taint-effect] accepted\n{code}"), "", &[]),
        ["taint-value-syntax"]
    );
}

#[test]
fn explain_prints_check_with_its_sources() {
    let repository = TestRepository::with_files(&[("main.tf", "")]);
    let page = repository.run_poolint(&["explain", "taint-effect"]).stdout;
    for expected in ["# taint-effect", "`taint-invalid`", "<https://"] {
        assert_contains(&page, expected);
    }
    assert_contains(&repository.run_poolint(&["explain", "taint-efect"]).stderr, "did you mean `taint-effect`?");
}

#[test]
fn custom_check_may_share_name_with_newer_built_in_check() {
    for name in ["taint-effect", "pools-unchecked"] {
        let config = format!("check \"{name}\" {{ assert = pool.name != \"system\" }}");
        assert_eq!(list_reported_checks("", &config, &[]), [name]);
    }
}

#[test]
fn unreported_finding_does_not_supersede_another() {
    let subnets = r#"
        resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
        resource "aws_subnet" "a" {
          vpc_id     = aws_vpc.main.id
          cidr_block = "10.0.0.0/24"
        }
        resource "aws_subnet" "b" {
          vpc_id     = aws_vpc.main.id
          cidr_block = "10.0.0.0/30"
        }"#;
    let duplicate_names = format_aks_pool("a", "name = \"A\"") + &format_aks_pool("b", "name = \"A\"");
    let taint_label_mismatch =
        format_aks_pool("a", "node_labels = { use = \"a b\" }\n  node_taints = [\"use=c:NoSchedule\"]");
    for (code, superseding_rule, superseded_rule) in [
        (subnets, "cidr-size", "cidr-overlap"),
        (&duplicate_names, "pool-name-invalid", "pool-name-duplicate"),
        (&taint_label_mismatch, "label-invalid", "taint-label-mismatch"),
    ] {
        let count_superseded_findings = |code: &str, config: &str, arguments: &[&str]| {
            let repository =
                TestRepository::with_files(&[("main.tf", code), ("cluster.tf", AKS_CLUSTER), (".poolint.hcl", config)]);
            let output = repository.run_poolint(&[&["--format", "concise"], arguments].concat());
            output.stdout.matches(&format!("[{superseded_rule}]")).count()
        };
        assert_eq!(count_superseded_findings(code, "", &[]), 0, "{superseded_rule}");
        assert_eq!(count_superseded_findings(code, "", &["--ignore", superseding_rule]), 1, "{superseded_rule}");
        assert_eq!(count_superseded_findings(code, "", &["--select", superseded_rule]), 1, "{superseded_rule}");
        for severity in ["off", "note"] {
            let config = format!("rule \"{superseding_rule}\" {{ severity = \"{severity}\" }}");
            assert_eq!(count_superseded_findings(code, &config, &[]), 1, "{superseded_rule}: {severity}");
        }
        let code_with_ignore_comment = format!("# poolint: ignore-file[{superseding_rule}] accepted\n{code}");
        assert_eq!(count_superseded_findings(&code_with_ignore_comment, "", &[]), 1, "{superseded_rule}");
    }
}
