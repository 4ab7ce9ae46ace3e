//! The policy that `poolint init` infers from existing node pools.
//!
//! A node pool that would violate an inferred block is exempted: the block's `when` condition excludes it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::support::cases::load_cases;
use crate::support::{
    AKS_CLUSTER, TODAY, TestRepository, assert_contains, assert_not_contains, expect_str, format_aks_pool,
    read_project_file,
};

const CONFIG_PATH: &str = ".poolint.hcl";

/// Returns the rule, severity and fingerprint of each error and warning in `repository`.
fn collect_findings(repository: &TestRepository) -> BTreeSet<[String; 3]> {
    let findings = repository.run_analysis().list_errors_and_warnings().into_iter();
    findings
        .map(|finding| ["rule", "severity", "fingerprint"].map(|key| expect_str(&finding[key]).to_owned()))
        .collect()
}

/// Runs `poolint init` in `repository` and returns its stdout. Asserts that the new policy adds no finding, except for
/// unknown inputs and unresolved modules.
#[track_caller]
fn run_init(repository: &TestRepository) -> String {
    let findings_before = collect_findings(repository);
    let output = repository.run_poolint(&["init", "--today", TODAY]);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    for [rule, ..] in collect_findings(repository).difference(&findings_before) {
        assert!(
            ["policy-undecided", "module-unresolved"].contains(&rule.as_str()),
            "{rule}\n{}",
            repository.read_file(CONFIG_PATH)
        );
        assert_contains(&output.stdout, "the policy fails until");
    }
    output.stdout
}

/// Creates a copy of `fixtures/inventory` with another node pool resource, which is named `label` and has `arguments`.
fn create_inventory_fixture_with_pool(label: &str, arguments: &str) -> TestRepository {
    let repository = TestRepository::from_inventory_fixture(&[]);
    repository.write_file("more.tf", format_aks_pool(label, arguments));
    repository
}

#[test]
fn documentation_contains_policy_inferred_for_inventory_fixture() {
    let repository = TestRepository::from_inventory_fixture(&[]);
    run_init(&repository);
    let policy = repository.read_file(CONFIG_PATH);
    assert!(read_project_file("docs/inventory.md").contains(&policy), "{policy}");
}

#[test]
fn inferred_policy_rejects_convention_violations_and_allows_larger_vm_size() {
    let repository = TestRepository::from_inventory_fixture(&[]);
    run_init(&repository);
    let findings_before = collect_findings(&repository);
    let code = repository.read_file("main.tf");
    for (old, new, expected_rule) in [
        ("[\"classification=${each.value.level}:NoSchedule\"]", "[]", Some("classification-untainted")),
        ("this[each.value.level]", "this[\"public\"]", Some("classification-subnet")),
        ("[\"use=${each.value.use}:NoSchedule\"]", "[]", Some("taint-missing")),
        ("use = \"batch\"", "use = \"bach\"", Some("label-value-denied")),
        ("Standard_D8s_v5", "Standard_D8as_v5", Some("vm-size-denied")),
        ("Standard_D8s_v5", "Standard_D32s_v5", None),
    ] {
        repository.write_file("main.tf", code.replace(old, new));
        let added_rules: Vec<_> = collect_findings(&repository)
            .difference(&findings_before)
            .map(|[added_rule, ..]| added_rule.clone())
            .collect();
        match expected_rule {
            Some(expected_rule) => {
                assert!(added_rules.iter().any(|added_rule| added_rule == expected_rule), "{new}: {added_rules:?}")
            }
            None => assert!(added_rules.is_empty(), "{new}: {added_rules:?}"),
        }
    }
}

#[test]
fn outlier_pool_is_exempted_and_listed() {
    let repository = create_inventory_fixture_with_pool("legacy", "name = \"legacy\"\nvm_size = \"Standard_D4s_v5\"");
    insta::assert_snapshot!(run_init(&repository) + "\n" + &repository.read_file(CONFIG_PATH));
}

#[test]
fn warning_suppressed_by_exemption_is_listed() {
    let repository =
        create_inventory_fixture_with_pool("open", "name = \"open\"\nnode_labels = { classification = \"public\" }");
    assert_contains(
        &run_init(&repository),
        "no longer reported under this policy:\n  classification-untainted: node pool `open`",
    );
}

#[test]
fn cluster_without_convention_is_exempted() {
    let repository = TestRepository::from_inventory_fixture(&[]);
    repository.write_file("other/main.tf", AKS_CLUSTER);
    assert_contains(&run_init(&repository), "excluded: cluster `main` does not use this label (in other)");
    assert_contains(&repository.read_file(CONFIG_PATH), "when = pool.root != \"other\" && !pool.system");
}

#[test]
fn unknown_input_is_listed_and_its_pool_is_not_exempted() {
    let repository = create_inventory_fixture_with_pool("open", "name = \"open\"\nvm_size = var.size");
    assert_contains(&run_init(&repository), "`var.size`");
    assert!(collect_findings(&repository).iter().any(|[rule, ..]| rule == "policy-undecided"));
}

#[test]
fn inferred_policy_escapes_names_and_omits_sensitive_values() {
    let arguments = r#"for_each = toset(["a\"$${b}%%{c}\\\n# poolint: ignore-file[x]"])
        name = each.key
        vm_size = sensitive("Standard_E2s_v3")
        node_labels = { classification = sensitive("canary"), use = sensitive("canary") }"#;
    let repository = create_inventory_fixture_with_pool("odd", arguments);
    let output_and_config = run_init(&repository) + &repository.read_file(CONFIG_PATH);
    assert_contains(&output_and_config, "pool.address != ");
    assert_contains(&output_and_config, "key = \"classification\"");
    assert_not_contains(&output_and_config, "canary");
    assert_not_contains(&output_and_config, "s_v3");
}

#[test]
fn init_writes_config_in_project_root_and_never_overwrites_it() {
    let repository = TestRepository::with_files(&[("infra/main.tf", AKS_CLUSTER)]);
    assert_eq!(repository.run_poolint(&["init", "infra"]).exit_code, 0);
    assert_contains(&repository.read_file(CONFIG_PATH), "vm_sizes");
    repository.write_file(CONFIG_PATH, "existing");
    assert_eq!(repository.run_poolint(&["init", "infra"]).exit_code, 2);
    assert_eq!(repository.read_file(CONFIG_PATH).as_str(), "existing");
}

#[test]
fn init_writes_no_config_without_pools() {
    let repository = TestRepository::with_files(&[("main.tf", "locals {}\n")]);
    assert_eq!(repository.run_poolint(&["init"]).exit_code, 2);
    assert!(!repository.dir.join(CONFIG_PATH).exists());
}

#[test]
fn every_case_with_labels_passes_its_inferred_policy() {
    load_cases().into_par_iter().for_each(|mut case| {
        case.files.retain(|(name, _)| !name.ends_with(CONFIG_PATH));
        let repository = case.create_repository();
        let has_labels = case.files.iter().any(|(_, content)| content.contains("labels"));
        if has_labels && repository.run_analysis().analysis.coverage.pool_count > 0 {
            println!("{}", case.name);
            run_init(&repository);
        }
    });
}
