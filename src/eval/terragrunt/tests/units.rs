//! The blocks and references of a single unit.

use super::TestProject;
use crate::value::Marks;

fn evaluate_unit_file(content: &str) -> TestProject {
    TestProject::new(&[("unit/terragrunt.hcl", content)])
}

#[test]
fn dependency_outputs_are_unknown_despite_mocks() {
    let project = evaluate_unit_file(
        r#"dependency "vpc" {
          config_path  = "../vpc"
          mock_outputs = { ids = ["mock"] }
        }
        inputs = { a = dependency.vpc.outputs.ids[0], b = try(dependency.vpc.outputs.name, "x") }"#,
    );
    assert_eq!(
        project.format_inputs("unit"),
        "{a=Dependency(dependency.vpc.outputs.ids) b=Dependency(dependency.vpc.outputs.name)}"
    );
}

#[test]
fn try_catches_missing_local() {
    let project = evaluate_unit_file("locals { a = [1] }\ninputs = { a = [\"${local.a}\"], b = try(local.b, 2) }");
    assert_eq!(project.format_inputs("unit"), "{a=[[1]] b=2}");
}

#[test]
fn conditional_inputs_become_conditional_values() {
    let project = evaluate_unit_file(r#"inputs = get_env("A") == "x" ? { a = 1, b = 1 } : { a = 2 }"#);
    assert_eq!(project.format_inputs("unit"), "{a=1|2 b=EnvVar(A)}");
}

#[test]
fn values_file_sets_values() {
    let project = TestProject::new(&[
        ("a/terragrunt.hcl", "inputs = { size = values.size, zone = try(values.zone, 1) }"),
        ("a/terragrunt.values.hcl", "size = 3"),
        ("b/terragrunt.hcl", "inputs = { size = values.size, zone = try(values.zone, 1) }"),
    ]);
    assert_eq!(project.format_inputs("a"), "{size=3 zone=1}");
    assert_eq!(project.format_inputs("b"), "{size=NotModeled zone=1}");
}

#[test]
fn only_no_run_for_apply_excludes_unit() {
    for (condition, actions, no_run, expected) in [
        ("true", "all", true, true),
        ("true", "apply", true, true),
        ("true", "destroy", true, false),
        ("true", "all", false, false),
        ("false", "all", true, false),
        (r#"get_env("A") == "x""#, "all", true, false),
    ] {
        let content = format!("exclude {{\n if = {condition}\n actions = [\"{actions}\"]\n no_run = {no_run}\n}}");
        assert_eq!(evaluate_unit_file(&content).units[0].is_excluded, expected, "{content}");
    }
}

#[test]
fn extra_arguments_for_other_commands_are_omitted() {
    let project = evaluate_unit_file(
        r#"terraform {
          extra_arguments "destroy" { commands = ["destroy"] }
          extra_arguments "vars" { commands = get_terraform_commands_that_need_vars() }
          extra_arguments "unknown" { commands = [get_terraform_command()] }
        }"#,
    );
    let blocks = project.units[0].extra_arguments.iter();
    let blocks: Vec<_> = blocks.map(|block| block.unknown_commands.is_some()).collect();
    assert_eq!(blocks, [false, true]);
}

#[test]
fn generate_attribute_takes_blocks_of_read_file() {
    let blocks = "generate \"a\" {\n path = \"a.tf\"\n contents = \"x\"\n if_exists = \"skip\"\n}\n\
                  generate \"b\" {\n path = \"b.tf\"\n contents = \"x\"\n disable = true\n}";
    let project = TestProject::new(&[
        ("common.hcl", blocks),
        ("unit/terragrunt.hcl", r#"generate = read_terragrunt_config("../common.hcl").generate"#),
    ]);
    let [file] = project.units[0].generated_files.as_slice() else { panic!("expected one generated file") };
    assert_eq!((project.format_value(&file.path).as_str(), file.if_exists.as_deref()), ("a.tf", Some("skip")));
}

#[test]
fn read_of_directory_gives_merged_unit() {
    let project = TestProject::new(&[
        ("root.hcl", "inputs = { dir = path_relative_to_include() }"),
        ("a/terragrunt.hcl", "include { path = \"../root.hcl\" }\ninputs = { size = 1 }"),
        ("b/terragrunt.hcl", r#"inputs = read_terragrunt_config("../a").inputs"#),
    ]);
    assert_eq!(project.format_inputs("b"), "{dir=a size=1}");
    assert_eq!(project.get_unit("b").parsed_files.len(), 3);
}

#[test]
fn json_unit_has_labeled_blocks() {
    let unit = r#"{
      "include": { "root": { "path": "${find_in_parent_folders(\"root.hcl\")}", "expose": true } },
      "locals": { "size": 2 },
      "feature": { "spot": { "default": true } },
      "terraform": { "source": "../module", "extra_arguments": { "vars": { "commands": ["plan"] } } },
      "generate": { "a": { "path": "a.tf", "contents": "x", "if_exists": "skip" } },
      "inputs": { "b": "${local.size}", "c": "${include.root.inputs.a}", "d": "${feature.spot.value}" }
    }"#;
    let project = TestProject::new(&[("root.hcl", "inputs = { a = 1 }"), ("unit/terragrunt.hcl.json", unit)]);
    assert_eq!(project.format_inputs("unit"), "{a=1 b=2 c=1 d=true}");
    let unit = project.get_unit("unit");
    assert_eq!(project.format_value(&unit.source.as_ref().unwrap().address), "../module");
    assert_eq!((unit.extra_arguments.len(), unit.generated_files[0].label.as_str()), (1, "a"));
}

#[test]
fn sensitive_text_is_located_in_every_file() {
    let project = TestProject::new(&[
        ("root.hcl", "locals {\n token = \"secret\"\n}\ninputs = { token = sensitive(local.token) }"),
        ("unit/terragrunt.hcl", "include { path = \"../root.hcl\" }"),
    ]);
    assert!(project.get_input("unit", "token").origin.has_any_mark(Marks::SENSITIVE));
    assert!(project.units[0].sensitive_spans.iter().any(|span| project.format_location(*span) == "root.hcl:2"));
}

#[test]
fn files_read_include_missing_candidates() {
    let project = TestProject::new(&[
        ("root.hcl", ""),
        ("dev/unit/terragrunt.hcl", r#"include { path = find_in_parent_folders("root.hcl") }"#),
    ]);
    assert_eq!(project.units[0].files_read, [project.root.join("dev/root.hcl"), project.root.join("root.hcl")]);
}
