//! The locations at which an ignore comment suppresses a finding, and the comments that suppress nothing.

use super::{VM_SIZE_POLICY, create_project, format_pool_with_size, list_violated_rules};
use crate::support::{NO_FINDINGS, assert_contains, format_aks_pool};

const DENIED_SIZE: &str = "\"Standard_E4ds_v5\"";
const IGNORE_COMMENT: &str = "# poolint: ignore[vm-size-denied] approved";

#[test]
fn ignore_comment_applies_at_value_at_reference_to_it_and_at_pool() {
    let code = format!("locals {{\n  size = {DENIED_SIZE}\n}}\n{}", format_pool_with_size("a", "local.size", ""));
    let lines: Vec<_> = code.lines().collect();
    // The `line_index` values are, in order: `locals {`, `size = …`, the `resource` header, `name = …` and `vm_size =
    // local.size`. If the comment suppresses nothing, there are 2 findings: the unused comment and the denied VM size.
    for (line_index, is_suppressed) in [(0, true), (1, true), (3, true), (5, false), (6, true)] {
        for commented_line in [
            format!("{} {IGNORE_COMMENT}", lines[line_index]),
            format!("{IGNORE_COMMENT}\n// more\n{}", lines[line_index]),
        ] {
            let content =
                [&lines[..line_index], &[commented_line.as_str()], &lines[line_index + 1..]].concat().join("\n");
            for content in [format!("\u{feff}{}", content.replace('\n', "\r\n")), content] {
                let repository = create_project(VM_SIZE_POLICY, &content);
                assert_eq!(list_violated_rules(&repository).len(), if is_suppressed { 0 } else { 2 }, "{content}");
                assert_eq!(repository.run_analysis().to_json()["summary"]["suppressed"], usize::from(is_suppressed));
            }
        }
    }
    assert_contains(
        &create_project(VM_SIZE_POLICY, &format!("{IGNORE_COMMENT}\n{code}")).run_poolint(&[]).stdout,
        ": 1 finding suppressed",
    );
}

#[test]
fn ignore_comment_on_module_call_suppresses_only_that_call() {
    let format_call =
        |comment, name| format!("{comment}\nmodule \"{name}\" {{\n  source = \"./pool\"\n  name = \"{name}\"\n}}\n");
    let repository = create_project(VM_SIZE_POLICY, &(format_call(IGNORE_COMMENT, "a") + &format_call("", "b")));
    repository
        .write_file("pool/main.tf", format_aks_pool("this", &format!("name = var.name\n  vm_size = {DENIED_SIZE}")));
    let findings = repository.run_analysis().list_errors_and_warnings();
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0]["addresses"], serde_json::json!(["module.b.azurerm_kubernetes_cluster_node_pool.this"]));
    repository.write_file("main.tf", format_call(IGNORE_COMMENT, "a") + &format_call(IGNORE_COMMENT, "b"));
    assert_eq!(list_violated_rules(&repository), NO_FINDINGS);
}

#[test]
fn ignore_comment_on_only_module_call_suppresses_finding_in_module_code() {
    let repository =
        create_project("", "module \"a\" { source = \"./pool\" } # poolint: ignore[duplicate-key] upstream");
    repository.write_file("pool/main.tf", format_pool_with_size("a", DENIED_SIZE, "node_labels = { a = 1, a = 2 }"));
    assert_eq!(list_violated_rules(&repository), NO_FINDINGS);
}

#[test]
fn ignore_comment_on_other_pool_at_related_location_suppresses_nothing() {
    let create_project_with_comments = |comments: [&str; 2]| {
        let entries = format!(
            "a = {{ taints = [\"use=x:NoSchedule\"] }} {}\n b = {{ taints = [\"use=x:NoSchedule\"] }}\n c = {{ taints = [] }} {}",
            comments[0], comments[1]
        );
        let arguments = format!(
            "for_each = {{\n {entries}\n}}\n name = each.key\n node_labels = {{ use = \"x\" }}\n node_taints = each.value.taints"
        );
        create_project("", &format_aks_pool("this", &arguments))
    };
    let comment = "# poolint: ignore[taint-missing] shared";
    assert!(list_violated_rules(&create_project_with_comments([comment, ""])).contains(&"taint-missing".into()));
    assert_eq!(list_violated_rules(&create_project_with_comments(["", comment])), NO_FINDINGS);
}

#[test]
fn ignore_comment_applies_at_related_location_in_same_pool() {
    let code = format_pool_with_size("a", "\"Standard_NC24ads_A100_v4\" # poolint: ignore[gpu-untainted] shared", "");
    assert_eq!(list_violated_rules(&create_project("", &code)), NO_FINDINGS);
}

#[test]
fn ignore_directive_inside_string_or_other_comment_suppresses_nothing() {
    let directive = "# poolint: ignore-file[vm-size-denied] no";
    for text in [
        format!("a = \"{directive}\""),
        format!("a = <<-EOT\n{directive}\nEOT"),
        format!("# a = 1 {directive}"),
        "# poolint checks this".into(),
    ] {
        assert_eq!(
            list_violated_rules(&create_project(
                VM_SIZE_POLICY,
                &format!("locals {{\n{text}\n}}\n{}", format_pool_with_size("a", DENIED_SIZE, ""))
            )),
            ["vm-size-denied"],
            "{text}"
        );
    }
}

#[test]
fn invalid_ignore_comment_suppresses_nothing() {
    let check_comment = |comment: &str| {
        list_violated_rules(&create_project(
            VM_SIZE_POLICY,
            &format_pool_with_size("a", &format!("{DENIED_SIZE} {comment}"), ""),
        ))
    };
    for comment in [
        "# poolint: ignore[vm-size-denied",
        "# poolint: ignore[] why",
        "# poolint: ignroe[vm-size-denied] why",
        "# poolint ignore[vm-size-denied] why",
        "/* poolint: ignore[vm-size-denied] why */",
        "# poolint: ignore[vm-size-denied, nothing] why",
        "# poolint: ignore[vm-size-denied] until=2027-01-01 why",
        "# poolint: ignore[vm-size-denied] until=2027-02-30 why",
        "# poolint: ignore[vm-size-denied] why until=2020-01-01",
    ] {
        assert_eq!(check_comment(comment), ["vm-size-denied", "ignore-invalid"], "{comment}");
    }
    for comment in
        ["#poolint:ignore[vm-size-denied] until=2027-01-02", "# other:ignore // poolint: ignore[vm-size-denied] why"]
    {
        assert_eq!(check_comment(comment), NO_FINDINGS, "{comment}");
    }
}

#[test]
fn unused_ignore_comment_is_reported_only_if_run_covers_whole_project_and_its_check_is_decided() {
    let repository = create_project(VM_SIZE_POLICY, &format!("locals {{\n  a = 1 {IGNORE_COMMENT}\n}}\n"));
    let invocations = [&[][..], &["main.tf"], &["--env", "default"]];
    assert_eq!(invocations.map(|arguments| repository.run_poolint(arguments).exit_code), [1, 0, 0]);
    repository.write_file("main.tf", format!("{IGNORE_COMMENT}\n{}", format_pool_with_size("a", "var.size", "")));
    assert_eq!(list_violated_rules(&repository), ["policy-undecided"]);
    repository.write_file("main.tf", format!("{IGNORE_COMMENT}\n{}", format_pool_with_size("a", DENIED_SIZE, "")));
    assert_eq!(repository.run_poolint(&["--ignore", "vm-size-denied"]).exit_code, 0);
}

#[test]
fn ignore_comment_in_commented_out_code_suppresses_nothing() {
    for commented_out in [
        "# resource \"a\" \"b\" {\n#   IGNORE\n#   vm_size = \"x\"\n# }\n",
        "// resource \"a\" \"b\" {\n//   IGNORE\n//   vm_size = \"x\"\n// }",
        "#resource \"a\" \"b\" {\nIGNORE\n#  vm_size = \"x\"\n#}",
        "# IGNORE\n# module \"a\" { source = \"./a\" }",
        "# IGNORE",
        "/* IGNORE\nmodule \"a\" {\n}\n*/",
        "/*\nIGNORE\nmodule \"a\" {\n}\n*/",
    ] {
        let code = format!(
            "{}\n{}",
            commented_out.replace("IGNORE", IGNORE_COMMENT),
            format_pool_with_size("a", DENIED_SIZE, "")
        );
        assert_eq!(list_violated_rules(&create_project(VM_SIZE_POLICY, &code)), ["vm-size-denied"], "{code}");
    }
}

#[test]
fn ignore_comment_above_commented_out_code_is_reported_as_unused() {
    let block = format_pool_with_size("a", DENIED_SIZE, "");
    for code in [
        format!("{IGNORE_COMMENT}\n# module \"a\" {{\n#   source = \"./a\"\n# }}\n\n{block}"),
        format!("{IGNORE_COMMENT}\n# module \"a\" {{ source = \"./a\" }}\n{block}"),
        format!("{IGNORE_COMMENT}\n/*\nmodule \"a\" {{\n}}\n*/\n{block}"),
        block.replace("vm_size", &format!("{IGNORE_COMMENT}\n  # os_sku = \"Ubuntu\"\n  vm_size")),
    ] {
        let mut rules = list_violated_rules(&create_project(VM_SIZE_POLICY, &code));
        rules.sort();
        assert_eq!(rules, ["ignore-invalid", "vm-size-denied"], "{code}");
    }
}

#[test]
fn ignore_comment_among_ordinary_comments_applies_to_the_next_code() {
    let block = format_pool_with_size("a", DENIED_SIZE, "");
    for code in [
        format!("# The batch pool (see the runbook).\n{IGNORE_COMMENT}\n# until the migration is done\n#\n\n{block}"),
        format!("{IGNORE_COMMENT}\n# owner = platform\n# tracked in {{ticket}}\n{block}"),
        format!("# module \"a\" {{\n# }}\n{IGNORE_COMMENT}\n{block}"),
        format!("{IGNORE_COMMENT}\n# resource \"a\" \"renamed\" {{\n{block}"),
        block.replace("vm_size", &format!("{IGNORE_COMMENT}\n  # vm_size = \"Standard_D2s_v5\"\n  vm_size")),
    ] {
        assert_eq!(list_violated_rules(&create_project(VM_SIZE_POLICY, &code)), NO_FINDINGS, "{code}");
    }
}
