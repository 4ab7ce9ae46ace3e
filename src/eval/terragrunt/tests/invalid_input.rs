//! Cycles, syntax errors, missing files and files outside the repository.

use super::TestProject;
use crate::workspace::TerragruntConfig;

#[track_caller]
fn locate_missing_config(project: &TestProject, unit: &TerragruntConfig) -> String {
    project.format_location(unit.missing_config.as_ref().unwrap().origin.span)
}

#[test]
fn include_cycle_is_reported_in_both_units() {
    let project = TestProject::new(&[
        ("a/terragrunt.hcl", r#"include { path = "../b/terragrunt.hcl" }"#),
        ("b/terragrunt.hcl", r#"include { path = "../a/terragrunt.hcl" }"#),
    ]);
    assert_eq!(project.list_unit_dirs(), ["a", "b"]);
    assert_eq!(
        project.format_diagnostics(&project.units[0]),
        ["a/terragrunt.hcl:1 only one level of includes is allowed: `../b/terragrunt.hcl` has an `include` block too"]
    );
    assert_eq!(locate_missing_config(&project, &project.units[1]), "b/terragrunt.hcl:1");
}

#[test]
fn read_cycle_makes_only_dependent_input_unknown() {
    let project = TestProject::new(&[
        ("a.hcl", r#"locals { size = read_terragrunt_config("b.hcl").locals.size }"#),
        ("b.hcl", r#"locals { size = read_terragrunt_config("a.hcl").locals.size }"#),
        (
            "unit/terragrunt.hcl",
            "locals { a = read_terragrunt_config(\"../a.hcl\") }\ninputs = { a = local.a.locals.size, b = 1 }",
        ),
    ]);
    assert_eq!(project.format_inputs("unit"), "{a=CodeError b=1}");
    assert_eq!(
        project.format_diagnostics(&project.units[0]),
        ["b.hcl:1 dependency cycle: this expression refers to a value that depends on it"]
    );
}

#[test]
fn missing_include_may_set_other_inputs() {
    let project =
        TestProject::new(&[("unit/terragrunt.hcl", "inputs = { a = 1 }\ninclude { path = \"../root.hcl\" }")]);
    assert_eq!(project.format_inputs("unit"), "{a=1 ...}");
    assert_eq!(locate_missing_config(&project, &project.units[0]), "unit/terragrunt.hcl:2");
}

#[test]
fn syntax_error_hides_inputs() {
    let project = TestProject::new(&[
        ("root.hcl", "inputs = { a = 1 }"),
        ("unit/terragrunt.hcl", "include { path = \"../root.hcl\" }\ninputs { = {"),
    ]);
    assert_eq!(project.format_inputs("unit"), "{a=CodeError ...}");
    assert_eq!(locate_missing_config(&project, &project.units[0]), "unit/terragrunt.hcl:2");
    assert_eq!(project.units[0].diagnostics.len(), 1);
}

#[test]
fn failing_input_does_not_hide_other_inputs() {
    let project = TestProject::new(&[(
        "unit/terragrunt.hcl",
        "locals { unused = 1 + \"x\" }\ninputs = {\n a = local.missing\n b = 1\n}",
    )]);
    assert_eq!(project.format_inputs("unit"), "{a=CodeError b=1}");
    assert_eq!(
        project.format_diagnostics(&project.units[0]),
        ["unit/terragrunt.hcl:3 unsupported attribute: there is no local value named `missing`"]
    );
}

#[test]
fn inputs_must_be_object() {
    let project = TestProject::new(&[("unit/terragrunt.hcl", "inputs = 1")]);
    assert_eq!(
        project.format_diagnostics(&project.units[0]),
        ["unit/terragrunt.hcl:1 `inputs` must be an object, but the value is the number 1"]
    );
}

#[test]
fn files_outside_repository_are_not_read() {
    let unit = r#"include { path = "../../outer.hcl" }
    inputs = {
      b = read_terragrunt_config("../../outer.hcl", {}).inputs.a
      c = find_in_parent_folders("outer.hcl")
      d = read_tfvars_file("../../outer.hcl")
    }"#;
    let project = TestProject::new(&[("../outer.hcl", "inputs = { a = 1 }"), ("unit/terragrunt.hcl", unit)]);
    assert_eq!(
        project.format_inputs("unit"),
        "{b=File(../../outer.hcl) c=File(outer.hcl) d=File(../../outer.hcl) ...}"
    );
}
