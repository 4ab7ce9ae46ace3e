//! Two tests for each case under `fixtures/cases`: its findings match its annotations and its snapshot, and they do
//! not depend on byte order marks, line endings or indentation.

#[expect(dead_code, unused_imports, reason = "the `integration` binary uses the rest, and reports what is unused")]
mod support;

use std::fmt::Write;
use std::path::Path;

use serde_json::Value as Json;
use support::cases::{Case, ExpectedFinding};
use support::{CommandOutput, TODAY, expect_str, get_findings};

/// The maximum number of lines for which a finding's location matches an `# expect:` annotation on any of its lines.
/// For a longer location, the annotation must be on the first line.
const MAX_SPAN_LINES: u64 = 12;

datatest_stable::harness! {
    { test = check_findings, root = "fixtures/cases", pattern = "/CASE$" },
    { test = check_bom_crlf_and_tabs, root = "fixtures/cases", pattern = "/CASE$" },
}

/// Returns whether `finding`, from the JSON report, satisfies `expected`.
fn is_match(expected: &ExpectedFinding, finding: &Json) -> bool {
    let is_expected_location = |location: &Json| {
        let first_line = location["line"].as_u64().unwrap();
        let last_line = location["end_line"].as_u64().unwrap();
        let covers_line = (first_line..=last_line).contains(&expected.line) && last_line - first_line < MAX_SPAN_LINES;
        location["file"] == expected.file && (first_line == expected.line || covers_line)
    };
    let has_rule = finding["rule"] == expected.rule || finding["check"] == expected.rule;
    let has_severity = !expected.must_be_warning || finding["severity"] == "warning";
    let has_location = is_expected_location(finding)
        || (!expected.must_be_primary && finding["related"].as_array().unwrap().iter().any(is_expected_location));
    has_rule && has_severity && has_location
}

/// A bipartite matching of expected and actual findings.
struct Matching<'a> {
    expected_findings: &'a [ExpectedFinding],
    actual_findings: &'a [&'a Json],
    /// For each actual finding, the index of the expected finding that it is assigned to.
    assignments: Vec<Option<usize>>,
}

impl Matching<'_> {
    /// Assigns a matching actual finding to the expected finding at `expected_index`, and returns whether that
    /// succeeded. Earlier assignments are changed if necessary (an augmenting path search).
    ///
    /// `visited` holds the indices of the actual findings that the search has tried.
    fn assign_finding(&mut self, expected_index: usize, visited: &mut Vec<usize>) -> bool {
        for (actual_index, finding) in self.actual_findings.iter().enumerate() {
            if !visited.contains(&actual_index) && is_match(&self.expected_findings[expected_index], finding) {
                visited.push(actual_index);
                if self.assignments[actual_index].is_none_or(|displaced| self.assign_finding(displaced, visited)) {
                    self.assignments[actual_index] = Some(expected_index);
                    return true;
                }
            }
        }
        false
    }
}

fn format_finding(finding: &Json) -> String {
    let [file, severity, check, message] =
        ["file", "severity", "check", "message"].map(|key| expect_str(&finding[key]));
    format!("{file}:{}:{}: {severity}[{check}] {message}", finding["line"], finding["column"])
}

/// Describes each finding that `case` expects and `findings` lacks, and each error or warning that it does not expect.
fn collect_mismatches(case: &Case, findings: &[Json]) -> Vec<String> {
    let actual_findings: Vec<_> = findings.iter().filter(|finding| finding["severity"] != "note").collect();
    let mut matching = Matching {
        expected_findings: &case.expected_findings,
        actual_findings: &actual_findings,
        assignments: vec![None; actual_findings.len()],
    };
    let mut mismatches = Vec::new();
    for (index, expected) in case.expected_findings.iter().enumerate() {
        if !matching.assign_finding(index, &mut Vec::new()) {
            mismatches.push(format!("missing {expected:?}"));
        }
    }
    for (finding, assignment) in actual_findings.iter().zip(matching.assignments) {
        if assignment.is_none() && !case.allowed_rules.iter().any(|rule| finding["rule"] == *rule) {
            mismatches.push(format!("unexpected {}", format_finding(finding)));
        }
    }
    mismatches
}

/// Checks the case whose `CASE` file is at `settings_path` against its annotations, its settings and its snapshot.
fn check_findings(settings_path: &Path) -> datatest_stable::Result<()> {
    let case = Case::from_settings_file(&std::path::absolute(settings_path)?);
    let settings = std::fs::read_to_string(settings_path)?;
    let find_setting = |prefix| settings.lines().find_map(|line| line.strip_prefix(prefix));

    let repository = case.create_repository();
    let mut command = repository.create_command(&["--format", "json", "--today", TODAY]);
    let output =
        CommandOutput::capture_output(command.args(find_setting("args: ").unwrap_or_default().split_whitespace()));
    assert!(output.exit_code <= 1, "{}", output.stderr);
    let report = output.to_json();
    let findings = get_findings(&report);
    assert_eq!(collect_mismatches(&case, findings), Vec::<String>::new());
    if let Some(pool_count) = find_setting("pools: ") {
        assert_eq!(report["summary"]["pools"], pool_count.parse::<usize>()?);
    }

    let mut messages = String::new();
    for finding in findings {
        writeln!(messages, "{}\n  help: {}", format_finding(finding), expect_str(&finding["help"]))?;
    }
    messages += output.stderr.lines().last().unwrap_or_default();
    insta::with_settings!({ snapshot_path => "snapshots/cases", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(case.name.as_str(), messages);
    });
    Ok(())
}

/// Checks that the case at `settings_path` has the same findings with byte order marks, CRLF and tab indentation.
fn check_bom_crlf_and_tabs(settings_path: &Path) -> datatest_stable::Result<()> {
    let case = Case::from_settings_file(&std::path::absolute(settings_path)?);
    let mut converted_case = case.clone();
    for (path, content) in &mut converted_case.files {
        let is_terraform = [".tf", ".tofu", ".tfvars", ".hcl", ".json"].iter().any(|suffix| path.ends_with(suffix));
        // A file with a heredoc (`<<`) is not converted, because line endings and tabs are part of the heredoc's value.
        if is_terraform && !content.contains('\r') && !content.contains("<<") {
            *content = format!("\u{feff}{}", content.trim_end().replace("\n  ", "\n\t").replace('\n', "\r\n"));
        }
    }
    let actual = converted_case.create_repository().run_analysis().list_finding_locations();
    let expected = case.create_repository().run_analysis().list_finding_locations();
    assert_eq!(actual, expected);
    Ok(())
}
