//! A policy fails closed: a check that an unknown input leaves undecided is reported, and only once.

use super::{VM_SIZE_POLICY, create_project, format_pool_with_size, list_violated_rules};
use crate::support::{AKS_CLUSTER, NO_FINDINGS, TestRepository, expect_str};

const ALLOWED_SIZE: &str = "\"Standard_D4ds_v5\"";
const POLICY_UNDECIDED: &[&str] = &["policy-undecided"];
const CLASSIFICATION_POLICY: &str = r#"classification {
  key  = "level"
  when = !pool.system
  level "low" { subnets = ["*-low"] }
  level "high" {
    subnets = ["*-high", "azurerm_subnet.this[\"high*\"]"]
    require = { spot = false }
  }
}
"#;
/// The node pool arguments that [`CLASSIFICATION_POLICY`] requires for the level `high`, except for the subnet.
const HIGH_LABEL_AND_TAINT: &str =
    "node_labels = { level = \"high\" }\n  node_taints = [\"level=high:NoSchedule\"]\n  ";
/// A subnet that [`CLASSIFICATION_POLICY`] allows for the level `high`.
const HIGH_SUBNET: &str = "vnet_subnet_id = \"/subnets/a-high\"\n  ";

/// Like [`create_project`], but the default node pool has a subnet. AKS requires that if another node pool sets
/// `vnet_subnet_id`.
fn create_project_with_subnet(policy: &str, code: &str) -> TestRepository {
    let repository = create_project(policy, code);
    repository.write_file(
        "cluster.tf",
        AKS_CLUSTER.replace("    vm_size", "    vnet_subnet_id = \"/subnets/system\"\n    vm_size"),
    );
    repository
}

/// Asserts that the errors and warnings for `code` under `policy` have `expected_rules`, in order.
#[track_caller]
fn assert_violated_rules(policy: &str, code: &str, expected_rules: &[&str]) {
    assert_eq!(list_violated_rules(&create_project_with_subnet(policy, code)), expected_rules, "{code}");
}

#[test]
fn unknown_input_is_one_finding_that_names_it() {
    let high_label = "node_labels = { level = \"high\" }\n  ";
    let arguments_with_unknowns = [
        format!("{HIGH_SUBNET}node_labels = var.x\n  node_taints = var.x"),
        format!("{HIGH_SUBNET}node_labels = {{ level = var.x }}\n  node_taints = [\"level=${{var.x}}:NoSchedule\"]"),
        format!("{HIGH_SUBNET}{high_label}node_taints = var.x"),
        format!("{HIGH_SUBNET}{high_label}node_taints = concat([\"level=high:NoSchedule\"], var.x)"),
        format!("{HIGH_SUBNET}{high_label}node_taints = var.x ? [\"level=high:NoSchedule\"] : []"),
        format!("{HIGH_LABEL_AND_TAINT}vnet_subnet_id = var.x"),
        format!("{HIGH_LABEL_AND_TAINT}vnet_subnet_id = var.x ? \"/subnets/a-high\" : \"/subnets/a-low\""),
        format!("{HIGH_LABEL_AND_TAINT}{HIGH_SUBNET}priority = var.x"),
        "mode = var.x".into(),
    ];
    for arguments in arguments_with_unknowns {
        let findings =
            create_project_with_subnet(CLASSIFICATION_POLICY, &format_pool_with_size("a", ALLOWED_SIZE, &arguments))
                .run_analysis()
                .list_errors_and_warnings();
        let [finding] = findings.as_slice() else { panic!("{arguments}: {findings:#?}") };
        assert_eq!(expect_str(&finding["rule"]), POLICY_UNDECIDED[0], "{arguments}");
        assert_eq!(expect_str(&finding["file"]), "main.tf", "{arguments}");
        assert!(expect_str(&finding["message"]).contains("`var.x` has no value; set it with --var"), "{finding}");
        assert!(finding["related"].as_array().unwrap().iter().any(|location| location["file"] == ".poolint.hcl"));
    }
}

#[test]
fn irrelevant_unknown_input_is_not_reported() {
    assert_violated_rules(
        CLASSIFICATION_POLICY,
        &format_pool_with_size(
            "a",
            "var.size",
            &format!("{HIGH_LABEL_AND_TAINT}{HIGH_SUBNET}mode = var.x ? \"User\" : null"),
        ),
        &[],
    );
    assert_violated_rules(
        "vm_sizes \"a\" {\n  when = pool.spot\n  allow = [\"*_v5\"]\n}",
        &format_pool_with_size("a", ALLOWED_SIZE, "priority = var.x"),
        &[],
    );
    assert_violated_rules(
        VM_SIZE_POLICY,
        &format_pool_with_size("a", "\"Standard_D${var.x}\"", "node_labels = var.x"),
        &[],
    );
    assert_violated_rules(
        &format!("{VM_SIZE_POLICY}rule \"vm-size-denied\" {{ severity = \"off\" }}"),
        &format_pool_with_size("a", "var.x", ""),
        &[],
    );
}

#[test]
fn custom_check_is_violated_only_if_every_branch_violates_it() {
    let format_check = |assertion| format!("check \"a\" {{\n  when = !pool.system\n  assert = {assertion}\n}}");
    let labels = "node_labels = var.x ? { a = \"1\", b = \"1\" } : { a = \"2\" }";
    let code = format_pool_with_size("a", "var.x ? \"Standard_D4ds_v5\" : \"Standard_D8ds_v5\"", labels);
    for (assertion, expected_rules) in [
        ("pool.vcpus >= 4", &[][..]),
        ("pool.vcpus >= 8", POLICY_UNDECIDED),
        ("pool.vcpus >= 16", &["a"]),
        ("pool.vcpus == 4 * pool.labels.a", &[]),
        ("pool.labels.b == \"1\"", POLICY_UNDECIDED),
        ("contains(keys(pool.labels), \"c\")", &["a"]),
        ("alltrue([for size in pool.vm_sizes : endswith(size, \"_v5\")])", &[]),
    ] {
        assert_eq!(
            list_violated_rules(&create_project_with_subnet(&format_check(assertion), &code)),
            expected_rules,
            "{assertion}"
        );
    }
}

#[test]
fn reported_error_is_not_also_reported_as_undecided() {
    let unresolved_call = "module \"pools\" { source = \"example.com/a/node-pool/azurerm\" }\n";
    assert_violated_rules(VM_SIZE_POLICY, &format_pool_with_size("a", "{ a = 1 }.b", ""), &["invalid-expression"]);
    assert_violated_rules(
        VM_SIZE_POLICY,
        &(format_pool_with_size("a", "module.pools.size", "") + unresolved_call),
        &["module-unresolved"],
    );
    assert_violated_rules(
        "vm_sizes \"a\" { max_vcpus = 8 }",
        &format_pool_with_size("a", "\"Standard_D4sv5\"", ""),
        &["vm-size-unknown"],
    );
    assert_violated_rules(
        CLASSIFICATION_POLICY,
        &format_pool_with_size("a", ALLOWED_SIZE, "node_labels = { level = \"no good\" }"),
        &["label-invalid"],
    );
    let repository =
        create_project(VM_SIZE_POLICY, &(format_pool_with_size("a", "var.size", "") + "variable \"size\" {}"));
    repository.write_file("prod.tfvars", "\0GITCRYPT\0");
    assert_eq!(repository.run_analysis().list_finding_locations(), ["policy-undecided prod.tfvars:1"]);
}

/// If two findings are about the same mistake, poolint normally reports only one, which "supersedes" the other.
#[test]
fn finding_that_does_not_fail_run_supersedes_no_policy_finding() {
    let format_disabled_rule = |rule| format!("rule \"{rule}\" {{ severity = \"off\" }}\n");
    assert_violated_rules(
        &(format_disabled_rule("invalid-expression") + VM_SIZE_POLICY),
        &format_pool_with_size("a", "{ a = 1 }.b", ""),
        POLICY_UNDECIDED,
    );
    let invalid_key = format_pool_with_size("a", ALLOWED_SIZE, "node_labels = { \"no good\" = 1 }");
    assert_violated_rules(
        &(format_disabled_rule("label-invalid") + CLASSIFICATION_POLICY),
        &invalid_key,
        &["classification-missing"],
    );
    let pool_in_wrong_subnet = format_pool_with_size(
        "a",
        ALLOWED_SIZE,
        "node_labels = { level = \"high\" }\n  vnet_subnet_id = \"/subnets/a-low\"",
    );
    assert_violated_rules(CLASSIFICATION_POLICY, &pool_in_wrong_subnet, &["classification-untainted"]);
    assert_violated_rules(
        &(format_disabled_rule("classification-untainted") + CLASSIFICATION_POLICY),
        &pool_in_wrong_subnet,
        &["classification-subnet"],
    );
    let fail_on_error_policy = "fail_on = \"error\"\nvm_sizes \"a\" { max_vcpus = 8 }";
    assert_violated_rules(
        fail_on_error_policy,
        &format_pool_with_size("a", "\"Standard_D4sv5\"", ""),
        &["policy-undecided", "vm-size-unknown"],
    );
}

#[test]
fn value_that_is_invalid_only_because_of_empty_default_is_undecided() {
    let empty_variable = "variable \"x\" { default = \"\" }\n";
    let taint = "node_labels = { level = \"high\" }\n  node_taints = [\"level=high:${var.x}\"]";
    assert_violated_rules(
        CLASSIFICATION_POLICY,
        &(format_pool_with_size("a", ALLOWED_SIZE, &format!("{HIGH_SUBNET}{taint}")) + empty_variable),
        POLICY_UNDECIDED,
    );
    let network = format!("{empty_variable}resource \"azurerm_virtual_network\" \"a\" {{ address_space = [var.x] }}");
    assert_violated_rules("network { reserved = { a = \"192.168.0.0/24\" } }", &network, POLICY_UNDECIDED);
    assert_violated_rules("network { disjoint = true }", &network, POLICY_UNDECIDED);
}

#[test]
fn only_empty_default_that_removes_all_pools_is_reported() {
    let variables = "variable \"tags\" { default = {} }\nvariable \"pools\" { default = [] }\n";
    let repository = create_project_with_subnet(
        VM_SIZE_POLICY,
        &format!(
            "{variables}{}",
            format_pool_with_size("a", ALLOWED_SIZE, "count = length(var.pools)\n  tags = var.tags")
        ),
    );
    assert_eq!(list_violated_rules(&repository), NO_FINDINGS);
    repository.write_file("cluster.tf", "");
    assert_eq!(repository.run_analysis().list_finding_locations(), ["policy-undecided main.tf:2"]);
    repository.write_file(
        "main.tf",
        format!("{variables}{}", format_pool_with_size("a", ALLOWED_SIZE, "count = 0\n  tags = var.tags")),
    );
    assert_eq!(list_violated_rules(&repository), NO_FINDINGS);
}

#[test]
fn subnet_pattern_matches_resource_address_name_or_data_source() {
    let format_subnet_resource = |name| {
        format!("resource \"azurerm_subnet\" \"this\" {{\n  for_each = toset([\"high1\", \"b\"])\n  name = {name}\n}}")
    };
    let format_subnet_data_source = |name| format!("data \"azurerm_subnet\" \"a\" {{ name = {name} }}");
    let wrong_subnet: &[&str] = &["classification-subnet"];
    for (subnet_id, code, expected_rules) in [
        ("azurerm_subnet.this[\"high1\"].id", format_subnet_resource("each.key"), &[][..]),
        ("azurerm_subnet.this[\"b\"].id", format_subnet_resource("each.key"), wrong_subnet),
        ("azurerm_subnet.this[\"b\"].id", format_subnet_resource("\"${var.x}-high\""), &[]),
        ("azurerm_subnet.this[\"b\"].id", format_subnet_resource("\"${var.x}-low\""), wrong_subnet),
        ("azurerm_subnet.this[\"b\"].id", format_subnet_resource("\"a-${var.x}\""), POLICY_UNDECIDED),
        ("data.azurerm_subnet.a.id", format_subnet_data_source("\"a-high\""), &[]),
        ("data.azurerm_subnet.a.id", format_subnet_data_source("\"a-low\""), wrong_subnet),
        ("data.azurerm_subnet.a.id", format_subnet_data_source("var.x"), POLICY_UNDECIDED),
        ("\"${var.x}/subnets/a-high\"", String::new(), &[]),
        ("\"/resourceGroups/a-high/subnets/b\"", String::new(), wrong_subnet),
        ("null", String::new(), wrong_subnet),
    ] {
        assert_violated_rules(
            CLASSIFICATION_POLICY,
            &(format_pool_with_size("a", ALLOWED_SIZE, &format!("{HIGH_LABEL_AND_TAINT}vnet_subnet_id = {subnet_id}"))
                + &code),
            expected_rules,
        );
    }
}

#[cfg(unix)]
#[test]
fn unreadable_directory_is_undecided_unless_excluded() {
    let repository = create_project_with_subnet(VM_SIZE_POLICY, "");
    repository.create_unreadable_directory();
    assert_eq!(list_violated_rules(&repository), POLICY_UNDECIDED);
    repository.write_file(".poolint.hcl", format!("{VM_SIZE_POLICY}exclude = [\"d*/**\"]"));
    assert_eq!(list_violated_rules(&repository), NO_FINDINGS);
}
