//! User-controlled text in a CI log never forms a GitHub Actions workflow command.
#![cfg(unix)]

use crate::support::{TestRepository, assert_contains, format_aks_pool};

const INJECTED_DIRECTORY_NAME: &str = "::warning::injected";

fn create_repository() -> TestRepository {
    let main = "variable \"labels\" {}\n".to_owned()
        + "module \"node_pool\" { source = \"git::https://example.com/##[error]injected\" }\n"
        + &format_aks_pool("a", "node_labels = var.labels\n  node_taints = [\"a=b:NO_SCHEDULE\"] # ##[error]injected")
        + &format_aks_pool("b", "name = \"##[error]injected\"");
    TestRepository::with_files(&[(format!("{INJECTED_DIRECTORY_NAME}/main.tf").as_str(), main)])
}

#[test]
fn user_text_forms_no_workflow_command() {
    let repository = create_repository();
    let commands: [&[&str]; 8] = [
        &["--format", "github", "--show-undecided"],
        &["--format", "github", "--show-undecided", "--output", "report.txt"],
        &["--format", "sarif", "--show-undecided", "--output", "report.sarif"],
        &["--format", "concise"],
        &["--format", "github", "--diff"],
        &["--format", "github", "./##[error]injected"],
        &["--format", "github", "--##[error]injected"],
        &["--format", "github", "--fail-on", "\n::error::injected"],
    ];
    for arguments in commands {
        let output = repository.run_poolint(arguments);
        let log = output.stdout + &output.stderr;
        assert!(log.contains("injected"), "{arguments:?}: {log}");
        assert!(!log.contains("##["), "{arguments:?}: {log}");
        let mut workflow_commands = log.lines().map(str::trim_start).filter(|line| line.starts_with("::"));
        assert!(workflow_commands.all(|line| line.contains(" title=poolint (")), "{arguments:?}: {log}");
    }
}

#[test]
fn github_annotations_and_json_report_are_not_escaped() {
    let repository = create_repository();
    assert!(
        repository.run_poolint(&["--format", "github"]).stdout.lines().any(|line| line.starts_with("::error title="))
    );
    assert_contains(&repository.run_poolint(&["--format", "json"]).stdout, "##[error]injected");
}
