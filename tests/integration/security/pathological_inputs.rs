//! Code that would exhaust time or memory is reported, and does not prevent other root modules from being checked.

use crate::support::{AKS_CLUSTER, TestRepository, format_aks_pool, join_fields};

#[path = "../../fuzz/lint.rs"]
mod fuzz_harness;

/// Returns the locals `a0` to `a{length}`. `a0` is `initial_value`, and each later one is `step` with `@` replaced by a
/// reference to its predecessor.
fn format_local_chain(initial_value: &str, step: &str, length: usize) -> String {
    let definitions =
        (1..=length).map(|index| format!("  a{index} = {}\n", step.replace('@', &format!("local.a{}", index - 1))));
    format!("locals {{\n  a0 = {initial_value}\n{}}}\n", definitions.collect::<String>())
}

fn format_cluster_with_pool(arguments: &str) -> String {
    format!("{AKS_CLUSTER}{}", format_aks_pool("apps", arguments))
}

/// Adds a control root module with one error to `repository`, and asserts that this error is reported. Returns the
/// rules of the remaining errors and warnings, without consecutive duplicates.
fn list_rules_with_control_root(repository: &TestRepository) -> Vec<String> {
    repository.write_file("other/main.tf", format_cluster_with_pool("name = \"Other\""));
    let findings = repository.run_analysis().list_errors_and_warnings();
    let (control_findings, remaining_findings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding["file"] == "other/main.tf");
    assert_eq!(control_findings.len(), 1);
    let mut rules = join_fields(&remaining_findings, &["rule"]);
    rules.dedup();
    rules
}

#[test]
fn code_that_exceeds_limit_reports_only_limit_exceeded() {
    let nested_dynamic_blocks = "dynamic \"a\" {\nfor_each = range(1000)\ncontent {\ndynamic \"b\" {\nfor_each = range(1000)\ncontent {}\n}\n}\n}";
    let many_labels =
        "node_labels = merge([for a in range(9) : { for b in range(1000) : \"k${a}x${b}\" => \"v\" }]...)";
    let inputs = [
        (
            "doubling lists",
            format_local_chain("[\"x\"]", "[@, @]", 60) + &format_cluster_with_pool("node_taints = flatten(local.a60)"),
        ),
        (
            "squared numbers",
            format_local_chain("99999999999", "@ * @", 60) + &format_cluster_with_pool("max_pods = local.a60"),
        ),
        ("a long chain", format_local_chain("\"a\"", "@", 5000) + &format_cluster_with_pool("name = local.a5000")),
        ("a huge count", format_cluster_with_pool("count = 1e9")),
        ("a product", format_cluster_with_pool("node_taints = setproduct(range(1000), range(1000), range(1000))")),
        ("nested blocks", format_cluster_with_pool(nested_dynamic_blocks)),
        ("many labels", format_cluster_with_pool(many_labels)),
        ("deep brackets", format_cluster_with_pool(&format!("name = {}{}", "[".repeat(10_000), "]".repeat(10_000)))),
        ("a long sum", format_cluster_with_pool(&format!("max_pods = 1{}", " + 1".repeat(10_000)))),
        ("a huge file", format!("{AKS_CLUSTER}{}", "#".repeat(17 << 20))),
    ];
    for (description, code) in inputs {
        assert_eq!(
            list_rules_with_control_root(&TestRepository::with_files(&[("root/main.tf", code)])),
            ["limit-exceeded"],
            "{description}"
        );
    }
}

#[test]
fn deeply_nested_json_reports_limit_exceeded() {
    let json = format!("{{\"resource\": {{\"azurerm_subnet\": {}1{}}}}}", "{\"a\":".repeat(1000), "}".repeat(1000));
    assert_eq!(
        list_rules_with_control_root(&TestRepository::with_files(&[("root/main.tf.json", json)])),
        ["limit-exceeded"]
    );
}

#[test]
fn module_call_cycle_reports_limit_exceeded() {
    let files = [
        ("a/main.tf", format!("{AKS_CLUSTER}module \"b\" {{ source = \"../b\" }}")),
        ("b/main.tf", "module \"a\" { source = \"../a\" }".into()),
    ];
    assert_eq!(list_rules_with_control_root(&TestRepository::with_files(&files)), ["limit-exceeded"]);
}

#[test]
fn file_truncated_inside_block_has_one_finding() {
    let main = format_cluster_with_pool("name = \"a\"");
    for end in AKS_CLUSTER.len() + 1..main.trim_end().len() {
        assert_eq!(
            fuzz_harness::lint_files(&[("main.tf", &main.as_bytes()[..end])]),
            Some(1),
            "{}",
            &main[AKS_CLUSTER.len()..end]
        );
    }
}
