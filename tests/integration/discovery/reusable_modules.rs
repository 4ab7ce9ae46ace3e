//! An error that depends on the variable defaults of a reusable module is a note.
//!
//! A reusable module has no backend, `provider` block, var file, `root` block or caller in the repository. Its callers
//! are elsewhere, and may override its defaults.

use crate::support::{TestRepository, format_aks_pool, get_findings, join_fields};

/// Analyzes `other_file` with a module whose node pool is named `name_expression`. Returns each finding as `severity
/// rule`.
fn list_findings(name_expression: &str, other_file: (&str, &str)) -> Vec<String> {
    let code = "variable \"name\" { default = \"A\" }\nvariable \"size\" {}\n".to_owned()
        + &format_aks_pool("a", &format!("name = {name_expression}\n  vm_size = var.size"));
    let report = TestRepository::with_files(&[("modules/pool/main.tf", &*code), other_file]).run_analysis().to_json();
    join_fields(get_findings(&report), &["severity", "rule"])
}

#[test]
fn error_is_downgraded_to_note_only_if_no_file_shows_that_module_is_deployed() {
    assert_eq!(list_findings("var.name", ("README.md", "")), ["note pool-name-invalid"]);
    for deployment_file in [
        ("modules/pool/backend.tf", "terraform {\n  backend \"local\" {}\n}"),
        ("modules/pool/providers.tf", "provider \"azurerm\" {}"),
        ("modules/pool/prod.tfvars", "size = \"Standard_D4s_v5\""),
        (".poolint.hcl", "root \"modules/pool\" {}"),
        ("live/main.tf", "module \"pool\" { source = \"../modules/pool\" }"),
    ] {
        assert_eq!(list_findings("var.name", deployment_file), ["error pool-name-invalid"], "{deployment_file:?}");
    }
}

#[test]
fn error_independent_of_defaults_is_not_downgraded() {
    assert_eq!(list_findings("\"pool-${var.name}\"", ("README.md", "")), ["error pool-name-invalid"]);
}

#[test]
fn policy_finding_is_not_downgraded() {
    let name_policy = (".poolint.hcl", "check \"named\" { assert = pool.name == \"b\" }");
    assert_eq!(list_findings("lower(var.name)", name_policy), ["error named"]);
    let policy = (".poolint.hcl", "vm_sizes \"approved\" { allow = [\"Standard_D*\"] }");
    assert_eq!(list_findings("var.name", policy), ["note pool-name-invalid", "error policy-undecided"]);
}

#[test]
fn missing_file_is_note_only_if_its_path_depends_on_variable() {
    assert_eq!(list_findings("file(var.name)", ("README.md", "")), ["note invalid-expression"]);
    assert_eq!(list_findings("file(\"name.txt\")", ("README.md", "")), ["error invalid-expression"]);
}
