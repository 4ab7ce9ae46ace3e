//! The path functions in a unit, an included file and a read file, and the other Terragrunt functions.

use super::TestProject;

/// Asserts that `expression` gives `expected` in the unit `live/dev/eks`, in the file `live/root.hcl` that it includes,
/// and in the file `shared/data/read.hcl` that it reads.
#[track_caller]
fn assert_in_each_context(expression: &str, expected: [&str; 3]) {
    let unit = format!(
        r#"include "root" {{ path = find_in_parent_folders("root.hcl") }}
        inputs = {{
          unit = {expression}
          read = read_terragrunt_config("../../../shared/data/read.hcl").locals.result
        }}"#
    );
    let included_file = format!("inputs = {{ included = {expression} }}");
    let read_file = format!("locals {{ result = {expression} }}");
    let mut files = vec![
        ("live/dev/eks/terragrunt.hcl".to_string(), unit),
        ("live/root.hcl".into(), included_file),
        ("shared/data/read.hcl".into(), read_file),
    ];
    for (dir, name) in [("live/dev/eks", "U"), ("live/dev", "P"), ("live", "I"), ("shared/data", "R"), ("shared", "S")]
    {
        files.push((format!("{dir}/name.txt"), name.into()));
        files.push((format!("{dir}/{name}.marker"), String::new()));
        files.push((format!("{dir}/name.hcl"), format!("locals {{ name = \"{name}\" }}")));
        files.push((format!("{dir}/name.tfvars"), format!("name = \"{name}\"")));
    }
    let files: Vec<_> = files.iter().map(|(path, content)| (path.as_str(), content.as_str())).collect();
    let project = TestProject::new(&files);
    let actual = ["unit", "included", "read"].map(|name| project.format_value(project.get_input("live/dev/eks", name)));
    assert_eq!(actual, expected, "{expression}");
}

/// Returns the formatted value of `expression` in a unit.
fn evaluate_in_unit(expression: &str, reads_env_vars: bool) -> String {
    let unit = format!("inputs = {{ result = {expression} }}");
    let project = TestProject::with_env_var_access(&[("a/b/terragrunt.hcl", &unit)], reads_env_vars);
    project.format_value(project.get_input("a/b", "result"))
}

#[test]
fn directory_functions_depend_on_calling_file() {
    let unit_dir = "ROOT/live/dev/eks";
    assert_in_each_context("get_terragrunt_dir()", [unit_dir, unit_dir, "ROOT/shared/data"]);
    assert_in_each_context("get_original_terragrunt_dir()", [unit_dir; 3]);
    assert_in_each_context(r#"abspath(".")"#, [unit_dir; 3]);
    assert_in_each_context("get_parent_terragrunt_dir()", ["ROOT/live", "ROOT/live", "ROOT/shared/data"]);
    assert_in_each_context("get_repo_root()", ["ROOT"; 3]);
}

#[test]
fn relative_path_functions_depend_on_calling_file() {
    assert_in_each_context("path_relative_to_include()", ["dev/eks", "dev/eks", "."]);
    assert_in_each_context("path_relative_from_include()", ["../..", "../..", "."]);
    assert_in_each_context("get_path_from_repo_root()", ["live/dev/eks", "live/dev/eks", "shared/data"]);
    assert_in_each_context("get_path_to_repo_root()", ["../../..", "../../..", "../.."]);
}

#[test]
fn find_in_parent_folders_starts_at_parent_of_terragrunt_dir() {
    assert_in_each_context(r#"file(find_in_parent_folders("name.txt"))"#, ["P", "P", "S"]);
    assert_in_each_context(r#"find_in_parent_folders("shared/data")"#, ["ROOT/shared/data"; 3]);
    assert_in_each_context(r#"find_in_parent_folders("missing.hcl", "fallback")"#, ["fallback"; 3]);
}

#[test]
fn terragrunt_file_functions_start_at_unit_in_included_file() {
    assert_in_each_context(r#"read_terragrunt_config("name.hcl").locals.name"#, ["U", "U", "R"]);
    assert_in_each_context(r#"jsondecode(read_tfvars_file("name.tfvars")).name"#, ["U", "U", "R"]);
}

#[test]
fn terraform_file_functions_start_at_included_file() {
    assert_in_each_context(r#"file("name.txt")"#, ["U", "I", "R"]);
    assert_in_each_context(r#"templatefile("name.txt", {})"#, ["U", "I", "R"]);
    assert_in_each_context(r#"join("", fileset(".", "*.marker"))"#, ["U.marker", "I.marker", "R.marker"]);
}

#[test]
fn missing_file_is_unknown_unless_code_has_fallback() {
    for (expression, expected) in [
        (r#"find_in_parent_folders("env.hcl")"#, "File(env.hcl)"),
        (r#"read_terragrunt_config("env.hcl").locals.name"#, "File(env.hcl)"),
        (r#"read_terragrunt_config("env.hcl", { locals = { name = "x" } }).locals.name"#, "x"),
        (r#"try(read_terragrunt_config(find_in_parent_folders("env.hcl")), "x")"#, "x"),
        (r#"try(file("env.yaml"), "x")"#, "x"),
    ] {
        assert_eq!(evaluate_in_unit(expression, false), expected, "{expression}");
    }
}

#[test]
fn pure_functions_are_evaluated() {
    for (expression, expected) in [
        (r#"mark_as_read("x")"#, "x"),
        (r#"constraint_check("1.2.3", ">= 1.2, < 2")"#, "true"),
        (r#"constraint_check("2.0.0", "~> 1.2")"#, "false"),
        (r#"constraint_check("2.0.0", "~> 1")"#, "Function(constraint_check)"),
        (r#"contains(get_terraform_commands_that_need_vars(), "plan")"#, "true"),
    ] {
        assert_eq!(evaluate_in_unit(expression, false), expected, "{expression}");
    }
}

#[test]
fn impure_functions_are_unknown() {
    for (expression, expected) in [
        (r#"run_cmd("echo", "x")"#, "Function(run_cmd)"),
        (r#"try(sops_decrypt_file("x"), "y")"#, "Function(sops_decrypt_file)"),
        ("get_aws_account_id()", "Function(get_aws_account_id)"),
        (r#"get_env("CARGO_PKG_NAME", "x")"#, "EnvVar(CARGO_PKG_NAME)"),
    ] {
        assert_eq!(evaluate_in_unit(expression, false), expected, "{expression}");
    }
}

#[test]
fn get_env_reads_environment_on_request() {
    assert_eq!(evaluate_in_unit(r#"nonsensitive(get_env("CARGO_PKG_NAME", "x"))"#, true), "poolint");
    assert_eq!(evaluate_in_unit(r#"get_env("POOLINT_UNSET", "x")"#, true), "x");
    assert_eq!(evaluate_in_unit(r#"get_env("POOLINT_UNSET")"#, true), "EnvVar(POOLINT_UNSET)");
}

#[test]
fn read_tfvars_file_keeps_origins() {
    let project = TestProject::new(&[
        ("a/terragrunt.hcl", r#"inputs = jsondecode(read_tfvars_file("x.tfvars"))"#),
        ("a/x.tfvars", "name = \"x\"\nsize = 3\n"),
    ]);
    assert_eq!(project.format_location(project.get_input("a", "size").origin.span), "a/x.tfvars:2");
}
