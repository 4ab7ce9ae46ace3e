//! Runs the `poolint` binary to test its arguments, exit codes and standard streams.

use crate::support::{
    AKS_CLUSTER, CommandOutput, TODAY, TestRepository, assert_contains, assert_not_contains, format_aks_pool,
    get_fixture_path, get_project_path, read_project_file,
};

/// Creates a repository with an AKS cluster and a node pool `apps` that has `arguments`.
fn create_repository_with_pool(arguments: &str) -> TestRepository {
    TestRepository::with_files(&[("main.tf", format!("{AKS_CLUSTER}{}", format_aks_pool("apps", arguments)))])
}

#[test]
fn exit_code_depends_on_highest_severity() {
    let without_findings = create_repository_with_pool("name = \"a\"");
    let with_warning = create_repository_with_pool("vm_size = \"m5.large\"");
    let with_error = create_repository_with_pool("name = \"A\"");
    assert_eq!(
        [&without_findings, &with_warning, &with_error].map(|repository| repository.run_poolint(&[]).exit_code),
        [0, 1, 1]
    );
    assert_eq!(
        [&with_warning, &with_error].map(|repository| repository.run_poolint(&["--fail-on", "error"]).exit_code),
        [0, 1]
    );
    assert_eq!(with_error.run_poolint(&["check", "--fail-on", "never"]).exit_code, 0);
    assert_eq!(with_error.run_poolint(&["--ignore", "pool-name-invalid"]).exit_code, 0);
    assert_eq!(with_error.run_poolint(&["--select", "cidr-size,cidr-overlap"]).exit_code, 0);
}

#[test]
fn invalid_invocation_exits_2_with_error_message() {
    let repository = create_repository_with_pool("name = var.name");
    let invalid_invocations: [(&[&str], &str); 11] = [
        (&["--color", "never", "pools"], "the command `pools` must come before the options"),
        (&["network"], "did you mean `poolint networks`?"),
        (&["--baseline", "missing.json"], "create it with --write-baseline"),
        (&["missing.tf"], "cannot read missing.tf"),
        (&["--var-file", "missing.tfvars"], "cannot read the var file missing.tfvars"),
        (&["--var", "name"], "NAME=VALUE"),
        (&["--var", "nmae=a"], "no root module declares the variable `nmae`"),
        (&["--env", "defualt"], "did you mean `default`?"),
        (&["--select", "cidr-overlaps"], "did you mean `cidr-overlap`?"),
        (&["explain", "nothing"], "there is no rule `nothing`"),
        (&["--today", "soon"], "--today"),
    ];
    for (arguments, expected_error) in invalid_invocations {
        let output = repository.run_poolint(arguments);
        assert_eq!(output.exit_code, 2, "{arguments:?}: {}", output.stderr);
        assert!(output.stdout.is_empty(), "{arguments:?}: {}", output.stderr);
        assert!(output.stderr.contains(expected_error), "{arguments:?}: {}", output.stderr);
    }
}

#[test]
fn example_reports_match_snapshots() {
    let repository = TestRepository::new();
    let run_on_example = |arguments: &[&str]| {
        CommandOutput::capture_output(
            repository.create_command(arguments).args(["--today", TODAY]).current_dir(get_fixture_path("example")),
        )
    };
    insta::assert_snapshot!("concise", run_on_example(&["--format", "concise"]).stdout);
    insta::assert_snapshot!(
        "json",
        run_on_example(&["--format", "json", "--select", "classification-mismatch"]).stdout
    );
    insta::assert_snapshot!("pools_json", run_on_example(&["pools", "--format", "json", "--env", "prod"]).stdout);
}

#[test]
fn readme_contains_output_of_example() {
    let mut command = TestRepository::new().create_command(&["fixtures/example", "--today", TODAY]);
    let output = CommandOutput::capture_output(command.current_dir(get_project_path("")));
    assert!(read_project_file("README.md").contains(&output.stdout), "README.md should contain:\n{}", output.stdout);
}

#[test]
fn fingerprint_depends_on_value_but_not_on_line_number() {
    let repository = create_repository_with_pool("name = \"A\"");
    let get_fingerprint = || repository.run_analysis().list_errors_and_warnings()[0]["fingerprint"].clone();
    let original_fingerprint = get_fingerprint();
    repository.write_file("main.tf", format!("\n\n{}", repository.read_file("main.tf")));
    assert_eq!(get_fingerprint(), original_fingerprint);
    repository.write_file("main.tf", repository.read_file("main.tf").replace("\"A\"", "\"B\""));
    assert_ne!(get_fingerprint(), original_fingerprint);
}

#[test]
fn var_file_snippet_shows_only_lines_of_finding() {
    let repository = create_repository_with_pool("name = var.name");
    repository.write_file("terraform.tfvars", "token = \"hunter\"\nname = \"Bad\"\npassword = \"hunter\"\n");
    let report = repository.run_analysis().render_pretty();
    assert_contains(&report, "name = \"Bad\"");
    assert_not_contains(&report, "hunter");
    repository.write_file("terraform.tfvars", "name = \"a\"\npassword = \"hunter\n");
    let report = repository.run_analysis().render_pretty();
    assert_contains(&report, "syntax-error");
    assert_not_contains(&report, "hunter");
}

#[test]
fn pool_name_cannot_inject_newline_or_escape_sequence() {
    let repository = create_repository_with_pool("name = \"a\\n\\u001b[2J\" # \u{1b}[2J");
    assert_eq!(repository.run_analysis().render_concise().lines().count(), 1);
    for command in [&[][..], &["--format", "concise"], &["pools"]] {
        assert!(!repository.run_poolint(command).stdout.contains('\u{1b}'), "{command:?}");
    }
}

#[test]
fn rules_are_listed_and_explained() {
    let repository = TestRepository::new();
    assert_eq!(repository.run_poolint(&["rules"]).stdout.lines().count(), poolint::RuleId::BUILT_IN.len());
    assert!(repository.run_poolint(&["explain", "cidr-overlap"]).stdout.starts_with("# cidr-overlap\n"));
}

#[test]
fn stdin_replaces_content_of_stdin_filename() {
    let valid_pool = format_aks_pool("a", "name = var.name");
    let repository = TestRepository::with_files(&[
        ("main.tf", format!("{AKS_CLUSTER}variable \"name\" {{}}\n{valid_pool}")),
        ("prod.tfvars", "name = \"a\"\n".into()),
    ]);
    let run_with_stdin = |path: &str, content: &str| {
        repository.write_file(".input", content);
        let stdin = std::fs::File::open(repository.dir.join(".input")).unwrap();
        CommandOutput::capture_output(
            repository.create_command(&["--format", "concise", "--stdin-filename", path]).stdin(stdin),
        )
    };
    for (path, content, expected_location) in [
        ("prod.tfvars", "\nname = \"A-1\"\n", "prod.tfvars:2:8"),
        ("new.tf", &format_aks_pool("b", "name = \"B-1\""), "new.tf:3:10"),
        ("new directory/test.tfvars", "name = \"A-1\"\n", "new directory/test.tfvars:1:8"),
    ] {
        let output = run_with_stdin(path, content);
        assert!(
            output.stdout.starts_with(&format!("{expected_location}: error[pool-name-invalid]")),
            "{}",
            output.stdout
        );
        assert_eq!(output.exit_code, 1);
    }
    assert_eq!(run_with_stdin("prod.tfvars", "name = \"b\"\n").exit_code, 0);
    assert_eq!(run_with_stdin(".", "").exit_code, 2);
}

#[test]
#[cfg(target_os = "linux")]
fn output_to_stream_device_does_not_truncate_redirected_file() {
    let repository = create_repository_with_pool("name = \"a\"");
    for stream in ["/dev/stderr", "/dev/fd/2"] {
        repository.write_file("log", "earlier\n");
        let log = std::fs::File::options().append(true).open(repository.dir.join("log")).unwrap();
        CommandOutput::capture_output(repository.create_command(&["--format", "json", "--output", stream]).stderr(log));
        assert!(repository.read_file("log").starts_with("earlier\n{"), "{stream}");
    }
}

#[test]
fn diff_header_terminates_path_containing_space_with_tab() {
    let repository = TestRepository::with_files(&[(
        "my pools/main.tf",
        format_aks_pool("a", "node_taints = [\"a=b:NO_SCHEDULE\"]"),
    )]);
    assert!(
        repository.run_poolint(&["--diff"]).stdout.starts_with("--- a/my pools/main.tf\t\n+++ b/my pools/main.tf\t\n")
    );
}
