//! Tests that secrets in Terragrunt files are not printed, and that fixes and ignore comments apply to the right text.

use crate::support::{
    AKS_CLUSTER, CommandOutput, REPORT_FORMATS, TestRepository, assert_contains, assert_not_contains, format_aks_pool,
};

const UNIT_PATH: &str = "live/aks/terragrunt.hcl";
const SOURCE_BLOCK: &str = "terraform {\n  source = \"${get_repo_root()}/modules/aks\"\n}\n";

/// Returns a repository with `files` and the module `modules/aks`, which has the variables `taint` and `size`.
fn create_repository(files: &[(&str, &str)]) -> TestRepository {
    let repository = TestRepository::with_files(files);
    let variables = "variable \"taint\" { default = \"a=b:NoSchedule\" }\nvariable \"size\" { default = null }\n";
    let pool = format_aks_pool("a", "name = \"a\"\n  vm_size = var.size\n  node_taints = [var.taint]");
    repository.write_file("modules/aks/main.tf", format!("{variables}{AKS_CLUSTER}{pool}"));
    repository
}

/// Returns a unit of `modules/aks` that generates the file `path`, with the heredoc body `contents`.
fn format_generating_unit(path: &str, contents: &str) -> String {
    let arguments = format!("path = \"{path}\"\n  if_exists = \"overwrite\"\n  contents = <<-EOT\n{contents}\n  EOT");
    format!("{SOURCE_BLOCK}generate \"file\" {{\n  {arguments}\n}}\n")
}

/// Runs poolint with `arguments` and `--env-vars`, where the environment variable `SECRET` is `secret`.
fn run_with_secret(repository: &TestRepository, arguments: &[&str], secret: &str) -> String {
    let mut command = repository.create_command(&[arguments, &["--env-vars"]].concat());
    let output = CommandOutput::capture_output(command.env("SECRET", secret));
    output.stdout + &output.stderr
}

#[test]
fn secrets_are_not_printed() {
    let pool = format_aks_pool("b", "name = \"${get_env(\"SECRET\")}\"");
    for (unit, expected_rule) in [
        (
            format!("{SOURCE_BLOCK}inputs = {{ taint = get_env(\"SECRET\"), env = get_env(\"SECRET\") }}"),
            "taint-invalid",
        ),
        (format!("{SOURCE_BLOCK}inputs = {{ size = tonumber(get_env(\"SECRET\")) }}"), "invalid-expression"),
        (format!("{SOURCE_BLOCK}include {{\n  path = get_env(\"SECRET\")\n}}"), "pools-unchecked"),
        (
            format_generating_unit("a.auto.tfvars", "size = \"${sensitive(\"canary\")}\"\ntaint = \"a\""),
            "taint-invalid",
        ),
        (
            format_generating_unit(
                "a.auto.tfvars",
                "size = \"${get_env(\"SECRET\")}\"\ntaint = \"a\"\nb = \"${run_cmd(\"b\")}\"",
            ),
            "taint-invalid",
        ),
        (format_generating_unit("b.tf", &pool) + "inputs = { taint = \"a\" }", "taint-invalid"),
        ("terraform {\n  source = \"../${get_env(\"SECRET\")}/aks\"\n}".into(), "pools-unchecked"),
        (
            "terraform {\n  source = \"git::https://${get_env(\"SECRET\")}@example.com/aks.git\"\n}".into(),
            "pools-unchecked",
        ),
        (
            "terraform {\n  source = \"s3::https://example.com/aks-node-pool.zip?aws_access_key_secret=canary\"\n}"
                .into(),
            "pools-unchecked",
        ),
    ] {
        let repository = create_repository(&[(UNIT_PATH, &unit)]);
        let report = run_with_secret(&repository, &["--show-undecided"], "canary");
        assert_contains(&report, expected_rule);
        assert_not_contains(&report, "canary");
        for format in REPORT_FORMATS {
            assert_not_contains(&run_with_secret(&repository, &["--format", format], "canary"), "canary");
        }
        assert_not_contains(&run_with_secret(&repository, &["pools", "--format", "json"], "canary"), "canary");
    }
}

#[test]
fn sensitive_stack_path_is_not_printed() {
    let stack = "unit \"aks\" {\n  source = \"../units/aks\"\n  path = get_env(\"SECRET\")\n}\n";
    let repository =
        create_repository(&[("live/terragrunt.stack.hcl", stack), ("units/aks/terragrunt.hcl", SOURCE_BLOCK)]);
    let report = run_with_secret(&repository, &["--format", "json"], "canary");
    assert_contains(&report, "pools-unchecked");
    assert_not_contains(&report, "canary");
}

#[test]
fn environment_variable_selects_local_source() {
    let unit = "terraform {\n  source = \"../../modules/${get_env(\"SECRET\")}\"\n}\ninputs = { taint = \"a\" }";
    assert_contains(&run_with_secret(&create_repository(&[(UNIT_PATH, unit)]), &[], "aks"), "taint-invalid");
}

#[test]
fn ignore_comment_applies_in_generated_contents() {
    let taint = "taint = \"a=b:Bogus\"";
    let comment = "# poolint: ignore[taint-invalid] reason";
    let pool = format_aks_pool("b", "name = \"b\"\n  node_taints = [\"a=b:Bogus\"]");
    for (path, contents, is_reported) in [
        ("a.auto.tfvars", format!("{comment}\n{taint}"), false),
        ("a.auto.tfvars", format!("%{{ if true }}\nb = ${{1}}\n%{{ endif }}\n{taint} {comment}"), false),
        ("b.tf", format!("{comment}\n{pool}"), false),
        ("a.auto.tfvars", format!("{comment}\nb = 1\n{taint}"), true),
    ] {
        let repository = create_repository(&[(UNIT_PATH, &format_generating_unit(path, &contents))]);
        let report = repository.run_poolint(&["--format", "concise"]).stdout;
        assert_eq!(report.contains("error[taint-invalid]"), is_reported, "{contents}\n{report}");
    }
}

#[test]
fn fix_edits_values_of_stack_unit() {
    let stack = "unit \"aks\" {\n  source = \"../units/aks\"\n  path = \"aks\"\n  values = { taint = \"a=b:NO_SCHEDULE\" }\n}\n";
    let unit = format!("{SOURCE_BLOCK}inputs = values\n");
    let repository = create_repository(&[("live/terragrunt.stack.hcl", stack), ("units/aks/terragrunt.hcl", &unit)]);
    repository.run_poolint(&["--fix"]);
    assert_eq!(repository.read_file("live/terragrunt.stack.hcl"), stack.replace("NO_SCHEDULE", "NoSchedule"));
}

#[test]
fn unexpanded_stack_block_is_reported_with_its_cause() {
    for (kind, arguments, expected) in [
        ("unit", "source = \"../../outside\"", "cannot be read from the repository"),
        ("stack", "source = \"../live\"", "recursive stack"),
        ("unit", "source = \"../units/aks\"\n  autoinclude {\n    exclude {}\n  }", "`exclude` block in `autoinclude`"),
        ("unit", "source = \"git::https://example.com/a.git//b\"\n  values = { node_groups = {} }", "pools-unchecked"),
    ] {
        let stack = format!("{kind} \"a\" {{\n  path = \"a\"\n  {arguments}\n}}\n");
        let repository = create_repository(&[("live/terragrunt.stack.hcl", &stack), ("units/aks/terragrunt.hcl", "")]);
        let report = repository.run_poolint(&["--format", "concise"]).stdout;
        assert_contains(&report, expected);
        assert_not_contains(&report, "where there is no module");
    }
}
