//! The report formats for CI services, `--output`, color and shell completions.

use std::collections::HashSet;
use std::process::Stdio;

use quick_xml::events::Event;

use crate::support::{
    AKS_CLUSTER, CommandOutput, REPORT_FORMATS, TestRepository, assert_contains, expect_str, format_aks_pool,
};

/// Creates a repository with one error in `infra/prod.tfvars` and one warning in `infra/main.tf`.
fn create_repository() -> TestRepository {
    let main = format!(
        "variable \"name\" {{}}\n{AKS_CLUSTER}{}",
        format_aks_pool("apps", "name = var.name\n  vm_size = \"m5.large\"")
    );
    TestRepository::with_files(&[("infra/main.tf", main.as_str()), ("infra/prod.tfvars", "name = \"Apps\"\n")])
}

#[test]
fn ci_report_paths_are_relative_to_repository_root() {
    let repository = create_repository();
    let run_with_format = |format| {
        CommandOutput::capture_output(
            repository.create_command(&["--format", format]).current_dir(repository.dir.join("infra")),
        )
    };
    for format in ["github", "gitlab", "junit"] {
        let output = run_with_format(format);
        assert_eq!(output.exit_code, 1, "{}", output.stderr);
        assert_contains(&output.stderr, "1 error, 1 warning");
        insta::assert_snapshot!(format, output.stdout);
    }
    let sarif = &run_with_format("sarif").to_json()["runs"][0];
    let result = &sarif["results"][1];
    let rule = &sarif["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], result["ruleId"]);
    assert!(expect_str(&rule["help"]["markdown"]).starts_with("# pool-name-invalid"));
    insta::assert_snapshot!("sarif_result", format!("{result:#}"));
}

#[test]
fn output_file_gets_selected_format_and_stdout_gets_pretty_report() {
    let repository = create_repository();
    for format in REPORT_FORMATS {
        let output = repository.run_poolint(&["--format", format, "--output", "reports/out"]);
        assert_eq!(output.exit_code, 1);
        assert_eq!(output.stdout, repository.run_poolint(&[]).stdout);
        assert_eq!(repository.read_file("reports/out"), repository.run_poolint(&["--format", format]).stdout);
    }
    assert_eq!(std::fs::read_dir(repository.dir.join("reports")).unwrap().count(), 1);
    for arguments in [["--output", "infra"], ["--output", "infra/main.tf/out"], ["--format", "xml"]] {
        let output = repository.run_poolint(&arguments);
        assert_eq!(output.exit_code, 2, "{}", output.stderr);
        assert_contains(&output.stderr, arguments[1]);
    }
}

#[test]
fn repeated_finding_gets_distinct_gitlab_fingerprint() {
    let repository = create_repository();
    repository.write_file("infra/dev.tfvars", "name = \"Apps\"\n");
    let issues = repository.run_poolint(&["--format", "gitlab"]).to_json();
    let fingerprints: HashSet<_> = issues.as_array().unwrap().iter().map(|issue| &issue["fingerprint"]).collect();
    assert_eq!(fingerprints.len(), 3);
}

#[test]
fn junit_failures_are_findings_that_reach_fail_on() {
    let report = create_repository().run_poolint(&["--format", "junit", "--fail-on", "error"]).stdout;
    assert_contains(&report, r#"tests="3" failures="1" errors="0" skipped="1""#);
}

#[cfg(unix)]
#[test]
fn names_and_paths_are_escaped_in_every_format() {
    let name_argument = r#"name = "a\n::error::%0A</failure>]]>\"'\u001b[2J\uffff{0}[x](y)""#;
    let file_name = "a,b::%\n<\"\u{1b}.tf";
    let repository =
        TestRepository::with_files(&[(file_name, format!("{AKS_CLUSTER}{}", format_aks_pool("apps", name_argument)))]);
    let run_with_format = |format| repository.run_poolint(&["--format", format]);
    for format in REPORT_FORMATS {
        assert!(!run_with_format(format).stdout.contains('\u{1b}'), "{format}");
    }

    let github = run_with_format("github").stdout;
    assert_eq!(github.lines().count(), 1);
    assert_contains(&github, r#",file=a%2Cb%3A%3A%25%0A<"\u{1b}.tf,"#);
    assert_contains(&github, "::error::%250A");

    assert_eq!(run_with_format("gitlab").to_json()[0]["location"]["path"], file_name);

    let result = &run_with_format("sarif").to_json()["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%3A%3A%25%0A%3C%22%1B.tf");
    assert!(expect_str(&result["message"]["text"]).contains(r"{{0}}\[x\](y)"), "{result}");

    let junit = run_with_format("junit").stdout;
    let mut reader = quick_xml::Reader::from_str(&junit);
    let events = std::iter::repeat_with(|| reader.read_event().unwrap()).take_while(|event| *event != Event::Eof);
    assert_eq!(events.filter(|event| matches!(event, Event::Start(_))).count(), 6);
    assert!(!junit.contains('\u{ffff}'));
}

#[test]
fn color_respects_color_option_and_no_color() {
    let repository = create_repository();
    let has_color = |arguments: &[&str], no_color| {
        let mut command = repository.create_command(arguments);
        CommandOutput::capture_output(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
            .stdout
            .contains('\u{1b}')
    };
    assert!(has_color(&[], ""));
    assert!(!has_color(&[], "1"));
    assert!(has_color(&["--color", "always", "--output", "out"], "1"));
    assert!(!repository.read_file("out").contains('\u{1b}'));
}

#[test]
fn closed_stdout_pipe_is_not_error() {
    let repository = create_repository();
    let commands = REPORT_FORMATS.map(|format| (["--format", format], 1));
    for (arguments, expected_exit_code) in commands.into_iter().chain([(["completions", "bash"], 0)]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = CommandOutput::capture_output(repository.create_command(&arguments).stdout(Stdio::from(writer)));
        assert_eq!(output.exit_code, expected_exit_code, "{arguments:?}: {}", output.stderr);
        assert!(!output.stderr.contains("pipe"), "{arguments:?}: {}", output.stderr);
    }
}

#[test]
fn completions_are_generated_for_every_shell() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(create_repository().run_poolint(&["completions", shell]).stdout.contains("fail-on"), "{shell}");
    }
}
