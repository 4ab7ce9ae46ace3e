//! A baseline suppresses the findings that it records, and no others.

use serde_json::{Value as Json, json};

use crate::support::cases::{Case, load_cases};
use crate::support::{
    AKS_CLUSTER, CommandOutput, TODAY, TestRepository, assert_contains, expect_str, format_aks_pool, get_fixture_path,
};

const INVALID_TAINTS: &str = "node_taints = [\"a=b:Never\"]";

/// Creates a repository with `files`, and records its findings in `baseline.json`.
fn create_baselined_repository(files: &[(&str, String)]) -> TestRepository {
    let repository = TestRepository::with_files(files);
    assert_eq!(repository.run_poolint(&["--write-baseline", "baseline.json"]).exit_code, 0);
    repository
}

/// Runs poolint in `repository` with `--baseline baseline.json` and `arguments`, and returns the JSON report.
fn run_with_baseline(repository: &TestRepository, arguments: &[&str]) -> Json {
    repository.run_for_json_report(&[&["--baseline", "baseline.json"], arguments].concat())
}

/// Returns the string field `key` of each element of `array`. The report omits some arrays when they are empty.
fn collect_field<'a>(array: &'a Json, key: &str) -> Vec<&'a str> {
    array.as_array().into_iter().flatten().map(|element| expect_str(&element[key])).collect()
}

fn list_stale_entry_roots(report: &Json) -> Vec<&str> {
    collect_field(&report["summary"]["stale_baseline_entries"], "root")
}

/// Creates a repository whose baseline has an invalid taint in `main.tf` and an unknown VM size in `prod.tfvars`.
fn create_repository_with_size_variable() -> TestRepository {
    let main = format!(
        "variable \"size\" {{}}\n{AKS_CLUSTER}{}",
        format_aks_pool("a", &format!("vm_size = var.size\n{INVALID_TAINTS}"))
    );
    create_baselined_repository(&[("main.tf", main), ("prod.tfvars", "size = \"m5.large\"".into())])
}

/// Creates a repository whose baseline has an invalid taint in a child module that the root modules `a` and `b` call.
fn create_repository_with_two_roots() -> TestRepository {
    let call = "module \"pool\" { source = \"../pool\" }".to_owned();
    create_baselined_repository(&[
        ("a/main.tf", call.clone()),
        ("b/main.tf", call),
        ("pool/main.tf", format_aks_pool("p", INVALID_TAINTS)),
    ])
}

#[test]
fn formats_1_and_2_are_read_and_format_2_is_written() {
    let repository = Case::from_directory(&get_fixture_path("example"), &get_fixture_path("")).create_repository();
    for name in ["version-1.json", "version-2.json"] {
        repository.write_file(name, std::fs::read(get_fixture_path("baseline").join(name)).unwrap());
        let report = repository.run_poolint(&["--baseline", name, "--today", TODAY, "--format", "json"]).to_json();
        assert_eq!(report["findings"], json!([]), "{name}");
        assert_eq!(report["summary"]["suppressed"], 2, "{name}");
    }
    repository.run_poolint(&["--write-baseline", "version-1.json", "--today", TODAY]);
    assert_eq!(repository.read_file("version-1.json"), repository.read_file("version-2.json"));
}

#[test]
fn unreadable_baseline_exits_2_and_is_not_overwritten() {
    let repository = create_repository_with_size_variable();
    assert_contains(
        &repository.run_poolint(&["--baseline", "missing.json"]).stderr,
        "cannot read the baseline missing.json",
    );
    let invalid_baselines = [
        ("{\"version\": 3, \"other\": 1}", "upgrade poolint"),
        ("{\"version\": 1,\n<<<<<<< ours", "line 2"),
        ("{\"version\": 1, \"findings\": []}", "`entries`"),
    ];
    for (content, expected_error) in invalid_baselines {
        repository.write_file("baseline.json", content);
        for option in ["--baseline", "--write-baseline"] {
            let output = repository.run_poolint(&[option, "baseline.json"]);
            assert_eq!(output.exit_code, 2, "{}", output.stderr);
            assert_contains(&output.stderr, expected_error);
        }
        assert_eq!(repository.read_file("baseline.json"), content);
    }
}

#[test]
fn baseline_still_matches_after_adding_environment_and_moving_block() {
    let repository = create_repository_with_size_variable();
    repository.write_file("dev.tfvars", "size = \"Standard_D4s_v5\"");
    repository.write_file("pools.tf", format!("\n\n{}", repository.read_file("main.tf")));
    repository.write_file("main.tf", "");
    let report = run_with_baseline(&repository, &[]);
    assert_eq!(report["findings"], json!([]), "{report}");
    assert!(list_stale_entry_roots(&report).is_empty(), "{report}");
    assert_eq!(report["summary"]["suppressed"], 2);
}

#[test]
fn same_invalid_value_at_new_location_is_reported() {
    let repository = create_repository_with_size_variable();
    repository.write_file("dev.tfvars", repository.read_file("prod.tfvars"));
    for arguments in [&[][..], &["--env", "dev"]] {
        assert_eq!(collect_field(&run_with_baseline(&repository, arguments)["findings"], "file"), ["dev.tfvars"]);
    }
    let conditional_size = "vm_size = var.unknown ? \"m5.large\" : \"Standard_D4s_v5\"";
    let repository = create_baselined_repository(&[("main.tf", format_aks_pool("a", conditional_size))]);
    let duplicated_sizes = "locals { sizes = { dev = \"m5.large\", prod = \"m5.large\" } }\nvariable \"stage\" {}\n";
    repository
        .write_file("main.tf", duplicated_sizes.to_owned() + &format_aks_pool("a", "vm_size = local.sizes[var.stage]"));
    for stage in ["dev", "prod"] {
        repository.write_file(&format!("{stage}.tfvars"), format!("stage = \"{stage}\""));
    }
    assert_eq!(collect_field(&run_with_baseline(&repository, &[])["findings"], "rule"), ["vm-size-unknown"]);
    repository.run_poolint(&["--write-baseline", "baseline.json"]);
    assert_eq!(run_with_baseline(&repository, &[])["summary"]["suppressed"], 2);
}

#[test]
fn only_new_pool_is_reported_for_shared_invalid_value() {
    let format_pools =
        |names| format_aks_pool("p", &format!("for_each = toset({names})\n  name = each.key\n  {INVALID_TAINTS}"));
    let repository = create_baselined_repository(&[("main.tf", format_pools(r#"["old"]"#))]);
    repository.write_file("main.tf", format_pools(r#"["old", "added"]"#));
    let finding = &run_with_baseline(&repository, &[])["findings"][0];
    assert_contains(expect_str(&finding["message"]), "`added`");
    assert_eq!(finding["addresses"].as_array().unwrap().len(), 1);
}

#[test]
fn finding_with_increased_severity_is_reported() {
    let repository = create_repository_with_size_variable();
    repository.write_file("baseline.json", repository.read_file("baseline.json").replace("\"error\"", "\"warning\""));
    let report = run_with_baseline(&repository, &[]);
    assert_eq!(collect_field(&report["findings"], "rule"), ["taint-invalid"]);
    assert!(list_stale_entry_roots(&report).is_empty());
}

#[test]
fn entry_is_stale_only_if_run_covers_its_root_rule_and_environments() {
    let repository = create_repository_with_two_roots();
    for path in ["a", "b/main.tf", "pool"] {
        let report = run_with_baseline(&repository, &[path]);
        assert_eq!(report["summary"]["errors"], 0, "{path}");
        assert!(list_stale_entry_roots(&report).is_empty(), "{path}");
    }
    let subdirectory_output = CommandOutput::capture_output(
        repository.create_command(&["--baseline", "../baseline.json"]).current_dir(repository.dir.join("a")),
    );
    assert_eq!(subdirectory_output.exit_code, 0);
    repository.write_file("pool/main.tf", format_aks_pool("p", ""));
    assert_eq!(list_stale_entry_roots(&run_with_baseline(&repository, &["a/main.tf"])), ["a"]);
    for partial_run_arguments in [["--select", "cidr-size"], ["--ignore", "taint-invalid"], ["--env", "default"]] {
        assert!(list_stale_entry_roots(&run_with_baseline(&repository, &partial_run_arguments)).is_empty());
    }
    std::fs::remove_dir_all(repository.dir.join("b")).unwrap();
    assert_eq!(list_stale_entry_roots(&run_with_baseline(&repository, &[])), ["a", "b"]);
    let output = repository.run_poolint(&["--baseline", "baseline.json"]);
    assert_eq!(output.exit_code, 0, "{}", output.stdout);
    assert_contains(&output.stdout, "stale baseline entry, which matches no finding: taint-effect");
}

#[test]
fn writing_baseline_for_one_root_keeps_entries_of_other_roots() {
    let repository = create_repository_with_two_roots();
    repository.write_file("pool/main.tf", format_aks_pool("p", ""));
    repository.run_poolint(&["--write-baseline", "baseline.json", "a"]);
    assert_eq!(list_stale_entry_roots(&run_with_baseline(&repository, &[])), ["b"]);
}

#[test]
fn finding_in_shared_module_stays_suppressed_for_caller_without_instances() {
    let format_call = |count| format!("module \"pool\" {{\n  source = \"../pool\"\n  pool_count = {count}\n}}");
    let module = "variable \"pool_count\" {}\n".to_owned()
        + &format_aks_pool("p", "count = var.pool_count\n  node_labels = { a = 1, a = 2 }");
    let repository = create_baselined_repository(&[
        ("a/main.tf", format_call(1)),
        ("b/main.tf", format_call(0)),
        ("pool/main.tf", module),
    ]);
    for path in [".", "a", "b"] {
        let report = run_with_baseline(&repository, &[path]);
        assert_eq!(report["summary"]["suppressed"], 1, "{path}: {report}");
        assert_eq!(report["summary"]["warnings"], 0, "{path}: {report}");
    }
}

#[test]
fn every_case_stays_baselined_after_reordering_blocks() {
    // These rules depend on block order: if two spellings of a label are equally common, they report the later
    // spelling.
    const ORDER_DEPENDENT_RULES: [&str; 2] = ["label-near-miss", "classification-unknown"];
    let mut reported_again = Vec::new();
    for case in load_cases().iter().filter(|case| !case.expected_findings.is_empty()) {
        let repository = case.create_repository();
        repository.run_poolint(&["--write-baseline", "baseline.json"]);
        let has_syntax_error = case.expected_findings.iter().any(|expected| expected.rule == "syntax-error");
        for (path, content) in case.files.iter().filter(|(path, _)| !path.contains("json")) {
            let normalized_content = format!("{}\n", content.trim_start_matches('\u{feff}'));
            let mut blocks: Vec<_> = normalized_content.split_inclusive("\n}\n").collect();
            // With a heredoc or a syntax error, an unindented `}` may not end a block.
            if path.ends_with(".tf") && !content.contains("<<") && !has_syntax_error {
                blocks.reverse();
            }
            repository.write_file(path, format!("\n\n{}", blocks.concat()));
        }
        for rule in collect_field(&run_with_baseline(&repository, &[])["findings"], "rule") {
            if !ORDER_DEPENDENT_RULES.contains(&rule) {
                reported_again.push(format!("{}: {rule}", case.name));
            }
        }
    }
    assert!(reported_again.is_empty(), "{reported_again:#?}");
}

#[test]
fn violation_that_exceeds_baselined_value_is_reported() {
    let write_pool = |repository: &TestRepository, node_count: u32| {
        repository.write_file(
            "main.tf",
            format_aks_pool("a", &format!("vm_size = \"Standard_D4s_v5\"\n  node_count = {node_count}")),
        );
    };
    // A smaller `node_count` stays suppressed under `max_total_vcpus`. For a custom check, poolint cannot tell whether
    // a smaller value is an improvement, so it reports any change.
    for (policy, error_count_after_decrease) in
        [("vm_sizes \"budget\" { max_total_vcpus = 40 }", 0), ("check \"small\" { assert = pool.max_nodes <= 10 }", 1)]
    {
        let repository = TestRepository::with_files(&[(".poolint.hcl", policy)]);
        write_pool(&repository, 20);
        repository.run_poolint(&["--write-baseline", "baseline.json"]);
        for (node_count, error_count) in [(20, 0), (900, 1), (15, error_count_after_decrease)] {
            write_pool(&repository, node_count);
            assert_eq!(run_with_baseline(&repository, &[])["summary"]["errors"], error_count, "{policy}: {node_count}");
        }
    }
}

/// Creates a baselined repository in which only the environment `dev`, defined by `dev_var_file`, lacks a required
/// label.
fn create_repository_with_missing_label(dev_var_file: &str) -> TestRepository {
    let variables = "variable \"labels\" { default = {} }\nvariable \"stage\" {}\n";
    create_baselined_repository(&[
        ("main.tf", variables.to_owned() + &format_aks_pool("a", "node_labels = var.labels")),
        (".poolint.hcl", "label \"team\" { required = true }".into()),
        ("dev.tfvars", dev_var_file.into()),
        ("prod.tfvars", "labels = { team = \"payments\" }".into()),
    ])
}

#[test]
fn label_missing_from_another_var_file_is_reported() {
    let repository = create_repository_with_missing_label("labels = {}");
    assert_eq!(run_with_baseline(&repository, &[])["findings"], json!([]));
    repository.write_file("prod.tfvars", "labels = {}");
    repository.write_file("staging.tfvars", "labels = {}");
    assert_eq!(run_with_baseline(&repository, &[])["findings"][0]["environments"], json!(["prod", "staging"]));
    assert_eq!(run_with_baseline(&repository, &["--env", "staging"])["summary"]["errors"], 1);
}

#[test]
fn shared_violation_is_suppressed_in_new_environment_and_reported_in_previously_passing_one() {
    let repository = create_repository_with_missing_label("stage = \"dev\"");
    repository.run_poolint(&["--write-baseline", "baseline.json", "--env", "dev"]);
    repository.write_file("prod.tfvars", "stage = \"prod\"");
    repository.write_file("staging.tfvars", "stage = \"staging\"");
    assert_eq!(run_with_baseline(&repository, &[])["findings"][0]["environments"], json!(["prod"]));
    repository.run_poolint(&["--write-baseline", "baseline.json", "--env", "prod"]);
    assert_eq!(run_with_baseline(&repository, &[])["findings"], json!([]));
}

#[test]
fn concurrent_writes_keep_every_entry() {
    let roots = ["a", "b", "c", "d", "e", "f"];
    let repository = TestRepository::with_files(&[("README.md", "")]);
    for root in roots {
        repository.write_file(&format!("{root}/main.tf"), format_aks_pool("p", INVALID_TAINTS));
    }
    std::thread::scope(|scope| {
        for root in roots {
            let repository = &repository;
            scope.spawn(move || {
                assert_eq!(repository.run_poolint(&["--write-baseline", "baseline.json", root]).exit_code, 0)
            });
        }
    });
    let baseline: Json = serde_json::from_str(&repository.read_file("baseline.json")).unwrap();
    assert_eq!(collect_field(&baseline["entries"], "root"), roots);
}

#[test]
fn configured_baseline_applies_only_to_its_project() {
    let code = format_aks_pool("p", INVALID_TAINTS);
    let repository = TestRepository::with_files(&[
        ("a/main.tf", &*code),
        ("b/main.tf", &code),
        ("a/.poolint.hcl", "baseline = \"../baseline.json\""),
    ]);
    let missing_baseline_output = repository.run_poolint(&["a"]);
    assert_eq!(missing_baseline_output.exit_code, 2);
    assert_contains(&missing_baseline_output.stderr, "--write-baseline");
    assert_eq!(repository.run_poolint(&["b"]).exit_code, 1);
    assert_eq!(repository.run_poolint(&["--write-baseline", "baseline.json"]).exit_code, 0);
    assert_eq!(repository.run_poolint(&["a/main.tf"]).exit_code, 0);
    assert_eq!(
        CommandOutput::capture_output(repository.create_command(&[]).current_dir(repository.dir.join("a"))).exit_code,
        0
    );
    assert_eq!(repository.run_poolint(&["a", "--no-baseline"]).exit_code, 1);
    let report = repository.run_poolint(&["--format", "json"]).to_json();
    assert_eq!(collect_field(&report["findings"], "root"), ["b"]);
    assert_eq!(list_stale_entry_roots(&report), Vec::<&str>::new());
}

/// The files under `fixtures/baseline/format-1` were written by the last release that used that format.
#[test]
fn format_1_baseline_suppresses_findings_of_its_case() {
    let mut file_count = 0;
    let mut reported_again = Vec::new();
    for case in load_cases() {
        let Ok(baseline) = std::fs::read_to_string(get_fixture_path(&format!("baseline/format-1/{}.json", case.name)))
        else {
            continue;
        };
        file_count += 1;
        let repository = case.create_repository();
        repository.write_file("baseline.json", &baseline);
        let baseline: Json = serde_json::from_str(&baseline).unwrap();
        for finding in run_with_baseline(&repository, &["--today", TODAY])["findings"].as_array().unwrap() {
            // The entry of a finding about two resources has the address `A and B`.
            let matches_finding = |entry: &Json| {
                entry["rule"] == finding["rule"]
                    && expect_str(&entry["address"]).split(" and ").any(|address| finding["address"] == address)
            };
            if baseline["entries"].as_array().unwrap().iter().any(matches_finding) {
                reported_again.push(format!("{}: {} {}", case.name, finding["check"], finding["message"]));
            }
        }
    }
    let entries = walkdir::WalkDir::new(get_fixture_path("baseline/format-1")).min_depth(2).into_iter();
    assert_eq!(file_count, entries.count(), "every format 1 baseline has a case with its name");
    assert!(reported_again.is_empty(), "{reported_again:#?}");
}

#[test]
fn format_1_entry_does_not_suppress_other_constraint_of_its_rule() {
    let spot_system_pool = "priority = \"Spot\"\n  mode = \"System\"";
    let repository = TestRepository::with_files(&[("main.tf", format_aks_pool("a", spot_system_pool))]);
    let entry = json!({
        "root": ".", "address": "azurerm_kubernetes_cluster_node_pool.a", "rule": "pool-settings-conflict",
        "value": "is a System pool, which cannot be Spot", "file": "main.tf", "severity": "error", "count": 1,
    });
    repository.write_file("baseline.json", json!({ "version": 1, "entries": [entry] }).to_string());
    assert_eq!(run_with_baseline(&repository, &[])["summary"]["errors"], 0);
    // With `--select`, `--write-baseline` does not run the rule of the format 1 entry, so it keeps that entry.
    repository.run_poolint(&["--write-baseline", "baseline.json", "--select", "cidr-size"]);
    assert_eq!(run_with_baseline(&repository, &[])["summary"]["errors"], 0);
    repository.write_file(
        "main.tf",
        format_aks_pool("a", "os_disk_type = \"Ephemeral\"\n  scale_down_mode = \"Deallocate\""),
    );
    assert_eq!(collect_field(&run_with_baseline(&repository, &[])["findings"], "rule"), ["pool-settings-conflict"]);
}

/// If two findings are about the same mistake, poolint normally reports only one, which "supersedes" the other. A
/// finding that the baseline suppresses must not hide a new finding in this way.
#[test]
fn baselined_finding_does_not_supersede_new_finding() {
    let format_oversized_pool = |arguments: &str| format_aks_pool("a", &format!("node_count = 2000\n  {arguments}"));
    let repository = create_baselined_repository(&[("main.tf", format_oversized_pool(""))]);
    repository.write_file("main.tf", format_oversized_pool("min_count = 1"));
    assert_eq!(collect_field(&run_with_baseline(&repository, &[])["findings"], "rule"), ["pool-count"]);
    // Both findings are recorded, although a run without the baseline reports only the first.
    repository.run_poolint(&["--write-baseline", "baseline.json"]);
    let report = run_with_baseline(&repository, &[]);
    assert_eq!(report["findings"], json!([]));
    assert_eq!(list_stale_entry_roots(&report), Vec::<&str>::new());
}

#[test]
fn karpenter_node_pool_added_to_baselined_file_is_reported() {
    let node_pool = "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {}\n";
    let repository = create_baselined_repository(&[("pools.yaml", node_pool.into())]);
    assert_eq!(run_with_baseline(&repository, &[])["findings"], json!([]));
    repository.write_file("pools.yaml", node_pool.repeat(2));
    assert_eq!(collect_field(&run_with_baseline(&repository, &[])["findings"], "rule"), ["pools-unchecked"]);
}
