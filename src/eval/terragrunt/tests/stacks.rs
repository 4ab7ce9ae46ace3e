//! The expansion of stack files.

use super::TestProject;

const UNIT: &str = r#"include { path = find_in_parent_folders("root.hcl") }
inputs = { size = values.size, name = file("name.txt") }"#;

/// Returns a block of type `kind` that copies `source` to `path`, with the further `arguments`.
fn format_block(kind: &str, source: &str, path: &str, arguments: &str) -> String {
    format!("{kind} \"{path}\" {{\n source = \"{source}\"\n path = \"{path}\"\n {arguments}\n}}\n")
}

/// Evaluates the stack file `live/terragrunt.stack.hcl` with `content`, in a repository that also has `other_files`.
fn evaluate_stack(content: &str, other_files: &[(&str, &str)]) -> TestProject {
    let files = [
        ("live/root.hcl", "inputs = { dir = path_relative_to_include() }"),
        ("live/terragrunt.stack.hcl", content),
        ("units/pool/terragrunt.hcl", UNIT),
        ("units/pool/terragrunt.values.hcl", "size = 0"),
        ("units/pool/name.txt", "pool"),
    ];
    TestProject::new(&[&files, other_files].concat())
}

#[test]
fn unit_is_evaluated_in_generated_directory() {
    let stack = format_block("unit", "../units/pool", "a", "values = { size = 1 }")
        + &format_block("unit", "../units//pool", "b", "no_dot_terragrunt_stack = true");
    let project = evaluate_stack(&stack, &[]);
    assert_eq!(project.list_unit_dirs(), ["live/.terragrunt-stack/a", "live/b"]);
    assert_eq!(project.format_inputs("live/.terragrunt-stack/a"), "{dir=.terragrunt-stack/a name=pool size=1}");
    assert_eq!(project.format_inputs("live/b"), "{dir=b name=pool size=0}");
    assert_eq!(project.units[0].files_directory, project.root.join("units/pool"));
    let size = project.get_input("live/.terragrunt-stack/a", "size");
    assert_eq!(project.format_location(size.origin.span), "live/terragrunt.stack.hcl:4");
}

#[test]
fn nested_stack_passes_values() {
    let nested_stack = format_block("unit", "../../units/pool", "a", "values = { size = values.size + 1 }");
    let stack = format_block("stack", "../stacks/cluster", "dev", "values = { size = 1 }");
    let project = evaluate_stack(&stack, &[("stacks/cluster/terragrunt.stack.hcl", &nested_stack)]);
    let dir = "live/.terragrunt-stack/dev/.terragrunt-stack/a";
    assert_eq!(project.list_unit_dirs(), [dir]);
    assert_eq!(project.format_value(project.get_input(dir, "size")), "2");
}

#[test]
fn autoinclude_overrides_inputs() {
    let stack = format_block("unit", "../units/pool", "a", "autoinclude {\n inputs = { size = 5 }\n }");
    let project = evaluate_stack(&stack, &[]);
    assert_eq!(project.format_value(project.get_input("live/.terragrunt-stack/a", "size")), "5");
}

#[test]
fn remote_source_gives_unit_with_missing_config() {
    let stack = format_block("unit", "git::https://example.com/catalog.git//eks", "a", "")
        + &format_block("unit", "../units/pool", "b", "");
    let project = evaluate_stack(&stack, &[]);
    let missing_configs: Vec<_> = project.units.iter().map(|unit| unit.missing_config.is_some()).collect();
    assert_eq!(missing_configs, [true, false]);
    assert_eq!(project.format_location(project.units[0].stack_block_span.unwrap()), "live/terragrunt.stack.hcl:1");
}

#[test]
fn stack_cycle_is_reported() {
    let project = TestProject::new(&[("a/terragrunt.stack.hcl", &format_block("stack", "../a", "x", ""))]);
    assert_eq!(
        project.format_diagnostics(&project.units[0]),
        ["a/terragrunt.stack.hcl:1 recursive stack: this stack is its own source, directly or indirectly"]
    );
}
