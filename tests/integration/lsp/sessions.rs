//! An incremental analysis session re-evaluates only what a change affects, and matches an analysis from scratch.
//!
//! An overlay is the unsaved content of an editor buffer, which replaces the file on disk.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use poolint::{Analysis, AnalysisSession, Report};
use serde_json::Value as Json;

use super::{create_session, format_root_with_name_variable, run_session};
use crate::support::{AKS_CLUSTER, TestRepository, format_aks_pool};

fn render_json_report(session: &AnalysisSession, analysis: &Analysis) -> Json {
    let mut buffer = Vec::new();
    let working_dir = &session.options().working_dir;
    Report::new(analysis, &session.workspace().sources, working_dir).write_json(&mut buffer, true).unwrap();
    serde_json::from_slice(&buffer).unwrap()
}

/// Returns the path of each file with the contents that it may have. The first is its initial content.
fn list_file_variants() -> Vec<(&'static str, Vec<String>)> {
    let to_strings = |contents: &[&str]| contents.iter().map(ToString::to_string).collect::<Vec<_>>();
    let format_call = |source: &str, name: &str| format!("module \"m\" {{\n  source = {source}\n  name = {name}\n}}\n");
    let calls = vec![
        format_call("\"../shared\"", "\"Shared-1\""),
        format_call("\"../shared\"", "var.name"),
        format_call("\"../b\"", "\"Called-1\""),
        format_call("local.source", "\"ok\"") + "locals {\n  source = \"../shared\"\n}\n",
        format_call("\"../shared\"", "yamldecode(file(\"../data/names.yaml\")).name"),
        format_call("\"../shared\"", "join(\"\", fileset(\"../data\", \"*.yaml\"))"),
        String::new(),
    ];
    let root_modules = vec![
        format_root_with_name_variable(),
        format_root_with_name_variable().replace("\"name\" {}", "\"other\" {}"),
        format_root_with_name_variable().replace("var.name", "\"${var.name}-X\""),
        format_root_with_name_variable() + "terraform {\n  backend \"local\" {}\n}\n",
        format_root_with_name_variable() + "resource \"x\" {",
        AKS_CLUSTER.into(),
    ];
    let configs = to_strings(&[
        "",
        "exclude = [\"c/**\"]\n",
        "rule \"pool-name-invalid\" {\n  severity = \"note\"\n}\n",
        "label \"team\" {\n  required = true\n  when = pool.name == \"ok\"\n}\nnetwork {\n  disjoint = true\n}\n",
    ]);
    let var_files = to_strings(&[
        "# poolint: ignore[pool-name-invalid] old\nname = \"Old-1\"\n",
        "name = \"Bad-1\"\n",
        "name = \"ok\"\n",
        "other = 1\n",
        "name = \"",
        "",
    ]);
    vec![
        ("a/main.tf", root_modules.clone()),
        ("a/call.tf", calls.clone()),
        ("b/main.tf", root_modules.clone()),
        ("c/deep/main.tf", root_modules.clone()),
        ("d/call.tf", calls),
        ("shared/main.tf", root_modules),
        ("shared/x_override.tf", vec![String::new(), format_aks_pool("apps", "name = \"Over-1\"")]),
        ("shared/main.tofu", vec![format_root_with_name_variable(), String::new()]),
        ("envs/prod.tfvars", var_files.clone()),
        ("a/terraform.tfvars", var_files.clone()),
        ("b/envs/test.tfvars", var_files),
        ("data/names.yaml", to_strings(&["name: Data-1", "name: ok", "{"])),
        (".poolint.hcl", configs),
        ("b/.poolint.hcl", to_strings(&["", "vm_sizes \"small\" {\n  max_vcpus = 2\n}\n"])),
        ("data/x.yaml", to_strings(&[""])),
    ]
}

/// Like [`list_file_variants`], for Terragrunt units.
fn list_terragrunt_file_variants() -> Vec<(&'static str, Vec<String>)> {
    let to_strings = |contents: &[&str]| contents.iter().map(ToString::to_string).collect::<Vec<_>>();
    let include = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    let units = ["", "inputs = { name = \"Unit-1\" }\n", "inputs = { name = \"ok\" }\n", "inputs = {"];
    let units = units.map(|inputs| format!("{include}{inputs}")).to_vec();
    let root_files = [
        "inputs = read_terragrunt_config(\"../env.hcl\", { locals = {} }).locals\n",
        "inputs = yamldecode(file(\"names.yaml\"))\n",
        "generate \"a\" {\n  path = \"a.auto.tfvars\"\n  contents = \"name = \\\"Generated-1\\\"\"\n}\n",
    ];
    let module = format_root_with_name_variable();
    vec![
        ("live/a/terragrunt.hcl", units.clone()),
        ("live/b/terragrunt.hcl", units),
        (
            "live/root.hcl",
            root_files.map(|text| format!("terraform {{\n  source = \"../../aks\"\n}}\n{text}")).to_vec(),
        ),
        ("live/env.hcl", to_strings(&["locals {\n  name = \"Env-1\"\n}\n", "locals {\n  name = \"Env-2\"\n}\n"])),
        ("live/names.yaml", to_strings(&["name: Data-1", "name: Data-2"])),
        ("live/a/terraform.tfvars", to_strings(&["", "name = \"File-1\"\n"])),
        ("aks/main.tf", vec![module.clone(), module.replace("var.name", "\"${var.name}-X\"")]),
    ]
}

#[test]
fn random_sequence_of_changes_matches_analysis_from_scratch() {
    let distinct_count = compare_session_with_full_analyses(&list_file_variants());
    assert!(distinct_count > 50, "only {distinct_count} distinct results");
}

#[test]
fn random_sequence_of_terragrunt_changes_matches_analysis_from_scratch() {
    let distinct_count = compare_session_with_full_analyses(&list_terragrunt_file_variants());
    assert!(distinct_count > 20, "only {distinct_count} distinct results");
}

/// Applies random changes from `file_variants` to a session, and asserts after each that its report is that of an
/// analysis from scratch. Returns the number of distinct lists of findings.
fn compare_session_with_full_analyses(file_variants: &[(&str, Vec<String>)]) -> usize {
    let mut rng = fastrand::Rng::with_seed(7);
    let initial_files: Vec<_> = file_variants.iter().map(|(path, contents)| (*path, &contents[0])).collect();
    let repository = TestRepository::with_files(&initial_files);
    // The files of `mirror` always equal those of `repository` with the overlays applied.
    let mirror = TestRepository::with_files(&initial_files);
    let mut session = create_session(&repository);
    let mut overlays = BTreeMap::new();
    let mut latest_report = Json::Null;
    let mut distinct_findings = HashSet::new();
    for step in 0..300 {
        let (path, contents) = rng.choice(file_variants).unwrap();
        let absolute_path = repository.dir.join(path);
        let content = rng.choice(contents).unwrap();
        match rng.u8(..10) {
            0..5 => _ = overlays.insert(path, content),
            5..7 => _ = overlays.remove(path),
            7..9 => repository.write_file(path, content),
            _ => _ = fs::remove_file(&absolute_path),
        }
        session.handle_disk_change(&absolute_path);
        session.set_overlay(&absolute_path, overlays.get(path).map(|content| content.as_bytes().into()));
        match overlays.get(path).map(ToString::to_string).or_else(|| fs::read_to_string(&absolute_path).ok()) {
            Some(content) => mirror.write_file(path, content),
            None => _ = fs::remove_file(mirror.dir.join(path)),
        }
        // `fileset` lists only files on disk, so an empty file is created for an overlay under `data/`.
        if path.starts_with("data/") && !absolute_path.exists() && overlays.contains_key(path) {
            repository.write_file(path, "");
            session.invalidate_all();
        }
        // Cancel one analysis in five, at its third call of `is_canceled`.
        if rng.u8(..5) == 0 && session.has_changes() {
            let poll_count = AtomicU8::new(0);
            let is_canceled = || poll_count.fetch_add(1, Ordering::Relaxed) > 1;
            if let Some(result) = session.run_analysis(&is_canceled) {
                latest_report = render_json_report(&session, &result.unwrap());
            }
            continue;
        }
        if session.has_changes() {
            let analysis = run_session(&mut session);
            latest_report = render_json_report(&session, &analysis);
        }
        assert_eq!(latest_report, mirror.run_analysis().to_json(), "step {step}, which changed {path}");
        distinct_findings.insert(latest_report["findings"].to_string());
    }
    distinct_findings.len()
}

/// A root instance is one root module in one environment.
#[test]
fn edit_reevaluates_only_root_instances_that_read_file() {
    let call = "module \"m\" {\n  source = \"../shared\"\n  name = \"a\"\n}\n";
    let main = format_root_with_name_variable();
    let var_file = "name = \"a\"\n";
    let files = [("a/main.tf", call), ("b/main.tf", call), ("c/main.tf", &main), ("shared/main.tf", &main)];
    let repository =
        TestRepository::with_files(&[&files[..], &[("c/prod.tfvars", var_file), ("c/test.tfvars", var_file)]].concat());
    let mut session = create_session(&repository);
    let mut previous_analysis = run_session(&mut session);
    for (path, expected) in [
        ("a/main.tf", &["a default"][..]),
        ("shared/main.tf", &["a default", "b default"]),
        ("c/test.tfvars", &["c test"]),
    ] {
        session.set_overlay(&repository.dir.join(path), Some((repository.read_file(path) + "\n").into()));
        let analysis = run_session(&mut session);
        let reevaluated = analysis.models.iter().filter(|current| {
            !previous_analysis.models.iter().any(|previous| Arc::ptr_eq(&previous.model, &current.model))
        });
        let actual = reevaluated.map(|evaluated| {
            format!(
                "{} {}",
                evaluated.root_instance.relative_root_path,
                evaluated.root_instance.environment.as_ref().unwrap()
            )
        });
        assert_eq!(actual.collect::<Vec<_>>(), expected);
        previous_analysis = analysis;
    }
    repository.write_file("c/README.md", "");
    session.handle_disk_change(&repository.dir.join("c/README.md"));
    session.set_overlay(&repository.dir.join("c/main.tf"), Some(main.into()));
    assert!(!session.has_changes());
}
