//! The edits that `--fix`, `--unsafe-fixes` and `--diff` make, and the fixes that poolint withholds. A withheld fix is
//! neither offered nor applied.

use serde_json::Value as Json;

use crate::support::cases::{Case, load_cases};
use crate::support::{
    TODAY, TestRepository, assert_contains, assert_not_contains, format_aks_pool, get_findings, get_fixture_path,
};

const INVALID_TAINTS: &str = "node_taints = [\"a=b:NO_SCHEDULE\"]";

/// Runs poolint in `repository` with `arguments`, and returns the JSON report.
fn run_check(repository: &TestRepository, arguments: &[&str]) -> Json {
    repository.run_for_json_report(&[&["--today", TODAY], arguments].concat())
}

fn apply_all_fixes(repository: &TestRepository) -> Json {
    run_check(repository, &["--fix", "--unsafe-fixes"])
}

/// Returns the current content in `repository` of each file of `case`.
fn read_case_files(case: &Case, repository: &TestRepository) -> Vec<String> {
    case.files.iter().map(|(path, _)| repository.read_file(path)).collect()
}

fn load_fix_fixtures() -> Vec<Case> {
    let dirs = std::fs::read_dir(get_fixture_path("fixes")).unwrap().map(|entry| entry.unwrap().path());
    dirs.filter(|dir| dir.is_dir()).map(|dir| Case::from_directory(&dir, &get_fixture_path("fixes"))).collect()
}

/// Asserts that a run on `files` with `arguments` has findings, but neither offers nor applies a fix.
#[track_caller]
fn assert_fixes_are_withheld(files: &[(&str, String)], arguments: &[&str]) {
    let repository = TestRepository::with_files(files);
    let report = run_check(&repository, arguments);
    assert!(!get_findings(&report).is_empty(), "{report:#}");
    assert!(get_findings(&report).iter().all(|finding| finding["fix"].is_null()), "{report:#}");
    assert_eq!(run_check(&repository, &[&["--fix", "--unsafe-fixes"], arguments].concat())["summary"]["fixed"], 0);
    assert!(files.iter().all(|(path, content)| repository.read_file(path) == *content));
}

/// Returns an EKS node group with a taint whose effect is the expression `effect`.
fn format_eks_node_group(effect: &str) -> String {
    format!("resource \"aws_eks_node_group\" \"b\" {{\n  taint {{\n    key = \"a\"\n    effect = {effect}\n  }}\n}}\n")
}

#[test]
fn fixture_diffs_match_snapshots_and_fix_every_finding() {
    for case in load_fix_fixtures() {
        let repository = case.create_repository();
        let diff = repository.run_poolint(&["--diff", "--unsafe-fixes"]);
        assert_eq!(diff.exit_code, 1);
        assert_eq!(read_case_files(&case, &repository), read_case_files(&case, &case.create_repository()));
        insta::assert_snapshot!(case.name.as_str(), diff.stdout);
        let report = apply_all_fixes(&repository);
        assert!(get_findings(&report).is_empty(), "{}: {report:#}", case.name);
    }
}

/// Returns the rule and resource address of each of `findings` that is an error or a warning.
fn list_finding_keys<'a>(findings: impl IntoIterator<Item = &'a Json>) -> Vec<String> {
    findings
        .into_iter()
        .filter(|finding| finding["severity"] != "note")
        .map(|finding| format!("{} {}", finding["rule"], finding["address"]))
        .collect()
}

#[test]
fn fix_removes_its_finding_adds_no_finding_and_is_idempotent() {
    let mut fixed_case_count = 0;
    for case in load_cases().into_iter().chain(load_fix_fixtures()) {
        let repository = case.create_repository();
        if repository
            .run_analysis()
            .analysis
            .findings
            .iter()
            .all(|merged_finding| merged_finding.finding.fix_suggestion.is_none())
        {
            continue;
        }
        let report_before = run_check(&repository, &[]);
        let fix_summary = apply_all_fixes(&repository)["summary"].take();
        let report_after = run_check(&repository, &[]);

        let original = list_finding_keys(get_findings(&report_before));
        let fixable =
            list_finding_keys(get_findings(&report_before).iter().filter(|finding| !finding["fix"].is_null()));
        let remaining = list_finding_keys(get_findings(&report_after));
        assert!(remaining.iter().all(|key| original.contains(key)), "{}: {report_after:#}", case.name);
        let withheld_count = fix_summary["fixes_withheld"].as_u64().unwrap() as usize;
        assert!(remaining.len() <= original.len() - fixable.len() + withheld_count, "{}: {report_after:#}", case.name);

        let fixed_files = read_case_files(&case, &repository);
        assert_eq!(apply_all_fixes(&repository)["summary"]["fixed"], 0, "{}", case.name);
        assert_eq!(read_case_files(&case, &repository), fixed_files, "{}", case.name);
        if fix_summary["fixed"] != 0 {
            fixed_case_count += 1;
        }
    }
    assert!(fixed_case_count > 15, "only {fixed_case_count} cases were fixed");
}

#[test]
fn fix_preserves_byte_order_mark_crlf_and_tabs() {
    let convert_to_bom_crlf_and_tabs = |path: &str, content: &str| {
        let indented = if path.ends_with(".yaml") {
            content.into()
        } else {
            content.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t")
        };
        format!("\u{feff}{}", indented.replace('\n', "\r\n"))
    };
    for mut case in load_fix_fixtures() {
        let original_repository = case.create_repository();
        for (path, content) in &mut case.files {
            *content = convert_to_bom_crlf_and_tabs(path, content);
        }
        let converted_repository = case.create_repository();
        assert_eq!(
            apply_all_fixes(&converted_repository)["summary"]["fixed"],
            apply_all_fixes(&original_repository)["summary"]["fixed"]
        );
        for (path, _) in &case.files {
            assert_eq!(
                converted_repository.read_file(path),
                convert_to_bom_crlf_and_tabs(path, &original_repository.read_file(path))
            );
        }
    }
}

#[test]
fn unsafe_fixes_require_unsafe_fixes_flag() {
    let repository = TestRepository::with_files(&[(
        "main.tf",
        format_aks_pool("a", &format!("{INVALID_TAINTS}\n  vm_size = \"Standard_DS4_v5\"")),
    )]);
    let report = repository.run_poolint(&[]).stdout;
    assert_contains(&report, "1 finding fixable with --fix\n1 finding fixable with --fix --unsafe-fixes");
    let sarif = repository.run_poolint(&["--format", "sarif"]).to_json();
    let replacement = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "NoSchedule");
    assert_eq!(replacement["deletedRegion"]["startColumn"], 23);
    let output = repository.run_poolint(&["--fix"]);
    assert_eq!(output.exit_code, 1);
    assert_contains(&output.stdout, "1 finding fixed\n1 finding fixable with --fix --unsafe-fixes");
    assert_contains(&repository.read_file("main.tf"), "NoSchedule");
    assert_contains(&repository.read_file("main.tf"), "DS4");
    assert_eq!(repository.run_poolint(&["--fix", "--unsafe-fixes"]).exit_code, 0);
}

#[test]
fn fix_is_withheld_if_valid_pool_shares_the_literal() {
    let format_pool_with_effect = |effect| format_aks_pool("a", &format!("node_taints = [\"a=b:${{{effect}}}\"]"));
    let locals_block = "locals { effect = \"NO_SCHEDULE\" }\n".to_owned();
    assert_fixes_are_withheld(
        &[(
            "main.tf",
            format!(
                "{locals_block}{}{}",
                format_pool_with_effect("local.effect"),
                format_eks_node_group("local.effect")
            ),
        )],
        &[],
    );

    let effect_from_file = "yamldecode(file(\"../shared.yaml\")).effect";
    let roots = [
        ("a/main.tf", format_pool_with_effect(effect_from_file)),
        ("b/main.tf", format_eks_node_group(effect_from_file)),
        ("shared.yaml", "effect: NO_SCHEDULE".into()),
    ];
    assert_fixes_are_withheld(&roots, &["a"]);
    let projects = [("a/.poolint.hcl", String::new()), ("b/.poolint.hcl", String::new())];
    assert_fixes_are_withheld(&[&roots[..], &projects].concat(), &["a"]);

    let tagged_pool = format_aks_pool("b", "count = var.has_tags ? 1 : 0\n  tags = { effect = local.effect }");
    let main =
        format!("variable \"has_tags\" {{}}\n{locals_block}{}{tagged_pool}", format_pool_with_effect("local.effect"));
    let environments =
        [("main.tf", main), ("dev.tfvars", "has_tags = false".into()), ("prod.tfvars", "has_tags = true".into())];
    assert_fixes_are_withheld(&environments, &["--env", "dev"]);
    assert_fixes_are_withheld(&environments, &["--var-file", "dev.tfvars"]);
}

#[test]
fn fix_is_withheld_if_pools_need_different_replacements() {
    let pools =
        format_aks_pool("a", "node_taints = [\"a=b:${local.effect}\"]") + &format_eks_node_group("local.effect");
    assert_fixes_are_withheld(&[("main.tf", format!("locals {{ effect = \"noschedule\" }}\n{pools}"))], &[]);
}

#[test]
fn literal_that_all_pools_share_is_fixed_once() {
    let call = "module \"pool\" { source = \"../pool\" }".to_owned();
    let repository = TestRepository::with_files(&[
        ("a/main.tf", call.clone()),
        ("b/main.tf", call),
        ("pool/main.tf", format_aks_pool("p", INVALID_TAINTS)),
    ]);
    assert_eq!(run_check(&repository, &["--fix", "a"])["summary"]["fixed"], 1);
    assert_eq!(
        repository.read_file("pool/main.tf"),
        format_aks_pool("p", &INVALID_TAINTS.replace("NO_SCHEDULE", "NoSchedule"))
    );
}

#[test]
fn fix_requires_plain_literal_and_unambiguous_replacement() {
    let unfixable_arguments = [
        "node_taints = [upper(\"a=b:no_schedule\")]",
        "node_taints = [\"a=b:NO\\u005fSCHEDULE\"]",
        "node_taints = [\"a=b:Never\"]",
        "node_taints = [\"a=b:NoSchedule\", \"a=c:NoSchedule\"]",
        "node_taints = [for n in [1, 2] : \"a=b:NoSchedule\"]",
        "node_taints = [sensitive(\"a=b:NO_SCHEDULE\")]",
        "orchestrator_version = 1.3",
        "vm_size = \"m5.large\"",
    ];
    for arguments in unfixable_arguments {
        assert_fixes_are_withheld(&[("main.tf", format_aks_pool("a", arguments))], &[]);
    }
}

#[test]
fn file_outside_repository_is_not_edited() {
    let other_repository = TestRepository::with_files(&[("prod.tfvars", "taint = \"a=b:NO_SCHEDULE\"")]);
    let main = "variable \"taint\" {}\n".to_owned() + &format_aks_pool("a", "node_taints = [var.taint]");
    assert_fixes_are_withheld(
        &[("main.tf", main)],
        &["--var-file", other_repository.dir.join("prod.tfvars").to_str().unwrap()],
    );
}

#[test]
fn fix_that_changes_another_pool_fails_verification_and_other_fixes_apply() {
    let dependent_pool = format_aks_pool("b", "node_count = local.taint == \"a=b:NoSchedule\" ? 1 : 2");
    let main = format!(
        "locals {{ taint = \"a=b:NO_SCHEDULE\" }}\n{}{dependent_pool}",
        format_aks_pool("a", "node_taints = [local.taint]")
    );
    let repository =
        TestRepository::with_files(&[("main.tf", &main), ("other.tf", &format_aks_pool("c", INVALID_TAINTS))]);
    let diff_output = repository.run_poolint(&["--diff"]);
    assert!(!diff_output.stdout.contains("main.tf"), "{}", diff_output.stderr);
    assert_contains(&diff_output.stderr, "1 finding fixable");
    let summary = &apply_all_fixes(&repository)["summary"];
    assert_eq!(summary["fixed"], 1, "{summary}");
    assert_eq!(summary["fixes_withheld"], 1, "{summary}");
    assert_eq!(repository.read_file("main.tf"), main, "{summary}");
}

#[test]
fn baselined_or_ignored_finding_is_not_fixed() {
    let ignored_pool = format_aks_pool("b", &format!("{INVALID_TAINTS} # poolint: ignore[taint-invalid] on purpose"));
    let repository = TestRepository::with_files(&[("main.tf", format_aks_pool("a", INVALID_TAINTS) + &ignored_pool)]);
    repository.run_poolint(&["--write-baseline", "baseline.json"]);
    repository.write_file("new.tf", format_aks_pool("c", INVALID_TAINTS));
    assert_eq!(run_check(&repository, &["--fix", "--baseline", "baseline.json"])["summary"]["fixed"], 1);
    assert_not_contains(&repository.read_file("main.tf"), "NoSchedule");
}

#[test]
fn diff_omits_secrets_and_escape_sequences() {
    let main = "variable \"word\" { sensitive = true }\nvariable \"taint\" {}\n".to_owned()
        + &format_aks_pool("a", "node_taints = [var.taint]");
    let repository = TestRepository::with_files(&[("main.tf", main.as_str())]);
    for secret_variable in ["word", "password"] {
        repository.write_file(
            "terraform.tfvars",
            format!("{secret_variable} = \"hunter\"\ntaint = \"a=b:NO_SCHEDULE\" # \u{1b}[2J\n"),
        );
        let diff = repository.run_poolint(&["--diff"]).stdout;
        assert_contains(&diff, "+taint");
        assert_not_contains(&diff, "hunter");
        assert!(!diff.contains('\u{1b}'), "{diff}");
    }
    let single_line_json = r#"{"word": "hunter", "taint": "a=b:NO_SCHEDULE"}"#;
    assert_fixes_are_withheld(&[("main.tf", main), ("terraform.tfvars.json", single_line_json.into())], &[]);
}

#[cfg(unix)]
#[test]
fn fix_preserves_file_mode_symlink_and_non_utf8_bytes() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let format_latin1_file = |taints| [b"# caf\xe9\n", format_aks_pool("a", taints).as_bytes()].concat();
    let repository = TestRepository::with_files(&[("real/pool.hcl", format_latin1_file(INVALID_TAINTS))]);
    let target = repository.dir.join("real/pool.hcl");
    let link = repository.dir.join("main.tf");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    assert_eq!(repository.run_poolint(&["--fix"]).exit_code, 0);
    assert!(link.is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(std::fs::read(&target).unwrap(), format_latin1_file("node_taints = [\"a=b:NoSchedule\"]"));
}
