//! Every cloud constraint has a stable id, a source, a case that violates it, and a row on its rule's page.
//!
//! A constraint is one requirement of a cloud, such as `aks-spot-system-pool`. A case is a directory in
//! `fixtures/cases`.

use std::collections::BTreeSet;

use poolint::{Constraint, RuleId, iter_constraints};
use regex::Regex;

use crate::support::cases::load_cases;
use crate::support::get_project_path;

const TABLE_HEADING: &str = "## Checks\n";

#[test]
fn every_constraint_has_unique_id_summary_sources_and_date() {
    let id_pattern = Regex::new("^[a-z][a-z0-9]*(-[a-z0-9]+)+$").unwrap();
    let mut names = BTreeSet::new();
    for name in RuleId::BUILT_IN.iter().map(RuleId::as_str).chain(iter_constraints().map(|constraint| constraint.id)) {
        assert!(names.insert(name), "`{name}` is declared twice");
    }
    for constraint in iter_constraints() {
        let id = constraint.id;
        assert!(id_pattern.is_match(id), "{id}");
        assert!(constraint.summary.ends_with('.'), "{id}");
        assert!(constraint.sources.iter().all(|url| url.starts_with("https://")), "{id}");
        assert!(constraint.verified_on.parse::<jiff::civil::Date>().is_ok(), "{id}");
    }
}

#[test]
fn every_constraint_is_violated_by_a_case() {
    let mut unreported_ids: BTreeSet<_> = iter_constraints().map(|constraint| constraint.id).collect();
    for case in load_cases() {
        for merged in case.create_repository().run_analysis().analysis.findings {
            unreported_ids.remove(merged.finding.check_id.as_str());
        }
    }
    assert!(unreported_ids.is_empty(), "{unreported_ids:#?}");
}

/// Returns the `## Checks` section of the page of `rule`, or an empty string if `rule` has no constraints.
fn format_check_table(rule: &RuleId) -> String {
    let format_row = |constraint: &Constraint| {
        let links: Vec<_> = (1..).zip(constraint.sources).map(|(number, url)| format!("[{number}]({url})")).collect();
        format!(
            "| `{}` | {} | {} | {} |\n",
            constraint.id,
            constraint.severity.as_str(),
            constraint.summary,
            links.join(" ")
        )
    };
    let rows: String = iter_constraints().filter(|constraint| constraint.rule == *rule).map(format_row).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("{TABLE_HEADING}\n| id | severity | requirement | sources |\n|---|---|---|---|\n{rows}\n")
}

/// With `INSTA_UPDATE=always`, this rewrites the tables instead of comparing them.
#[test]
fn rule_page_lists_its_constraints() {
    for rule in RuleId::BUILT_IN.iter() {
        let (before_examples, examples) = rule.get_documentation().unwrap().split_once("## Bad\n").unwrap();
        let introduction = before_examples.split(TABLE_HEADING).next().unwrap();
        let expected = format!("{introduction}{}## Bad\n{examples}", format_check_table(rule));
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            if rule.get_documentation().unwrap() != expected {
                std::fs::write(get_project_path(&format!("rules/{}.md", rule.as_str())), expected).unwrap();
            }
        } else {
            assert_eq!(rule.get_documentation().unwrap(), expected, "rules/{}.md is out of date", rule.as_str());
        }
    }
}
