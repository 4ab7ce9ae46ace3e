//! Every rule page has the required sections, and its examples produce the findings that it describes.

use poolint::RuleId;

use crate::support::{AnalyzedRepository, TestRepository, expect_str, extract_hcl_examples};

const HEADINGS: [&str; 4] = ["Bad", "Good", "When to ignore it", "Source"];

/// Returns the text under `heading` on the page of `rule`.
fn get_section(rule: &RuleId, heading: &str) -> &'static str {
    let body = rule
        .get_documentation()
        .unwrap()
        .split("\n## ")
        .find_map(|section| section.strip_prefix(heading)?.strip_prefix('\n'));
    body.unwrap_or_else(|| panic!("rules/{}.md has no `## {heading}`", rule.as_str()))
}

/// Analyzes the example under `heading` on the page of `rule`. Enables `rule` if it is off by default.
fn analyze_example(rule: &RuleId, heading: &str) -> AnalyzedRepository {
    let files = extract_hcl_examples(get_section(rule, heading));
    assert!(!files.is_empty(), "rules/{}.md has no example under `## {heading}`", rule.as_str());
    TestRepository::with_files(&files).run_analysis_with_options(|options| {
        if rule.get_default_severity().is_none() {
            let enabled_rules = RuleId::BUILT_IN
                .iter()
                .filter(|candidate| candidate.get_default_severity().is_some() || candidate.as_str() == rule.as_str());
            options.selected_rules = enabled_rules.map(|rule| rule.as_str().into()).collect();
        }
    })
}

#[test]
fn page_has_title_summary_and_every_section() {
    for rule in RuleId::BUILT_IN.iter() {
        let name = rule.as_str();
        let summary = rule.get_summary().unwrap();
        assert!(rule.get_documentation().unwrap().starts_with(&format!("# {name}\n\n{summary}\n\n")), "{name}");
        assert!(summary.ends_with('.'), "{name}");
        for heading in HEADINGS {
            assert!(!get_section(rule, heading).trim().is_empty(), "{name}: {heading}");
        }
    }
}

#[test]
fn bad_example_violates_only_its_rule() {
    for rule in RuleId::BUILT_IN.iter() {
        let analyzed = analyze_example(rule, "Bad");
        let violates_rule = analyzed
            .analysis
            .findings
            .iter()
            .any(|merged_finding| merged_finding.finding.rule.as_str() == rule.as_str());
        let violates_no_other_rule =
            analyzed.list_errors_and_warnings().iter().all(|finding| expect_str(&finding["rule"]) == rule.as_str());
        assert!(
            violates_rule,
            "the bad example of {} has the findings {:?}",
            rule.as_str(),
            analyzed.list_finding_locations()
        );
        assert!(
            violates_no_other_rule,
            "the bad example of {} has the findings {:?}",
            rule.as_str(),
            analyzed.list_finding_locations()
        );
        insta::assert_snapshot!(rule.as_str(), analyzed.render_pretty(), &format!("rules/{}.md", rule.as_str()));
    }
}

#[test]
fn good_example_has_no_findings() {
    let results =
        RuleId::BUILT_IN.iter().map(|rule| (rule.as_str(), analyze_example(rule, "Good").list_finding_locations()));
    let failures: Vec<_> = results.filter(|(_, findings)| !findings.is_empty()).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}
