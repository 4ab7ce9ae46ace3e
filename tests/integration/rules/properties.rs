//! Property tests that mutate a seeded random sample of the literals in every fixture case.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use poolint::testing::{AcceptAllFindings, Expr, ExprKind, ParsedFile, SourceKind, SourceMap};
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

use crate::support::cases::{Case, load_cases};
use crate::support::{AnalyzedRepository, expect_str, get_findings, join_fields};

/// poolint does not implement this function, so its result is unknown, even in a var file.
const UNKNOWN_EXPRESSION: &str = "provider::test::unknown()";

/// Returns a random sample of `items`. The seed is the name of `case`, so adding a case does not change the samples of
/// the others. `POOLINT_SAMPLE` sets the sample size.
fn choose_sample<T>(case: &Case, items: impl IntoIterator<Item = T>) -> Vec<T> {
    let sample_size = std::env::var("POOLINT_SAMPLE").map_or(4, |sample_size| sample_size.parse().unwrap());
    fastrand::Rng::with_seed(FxBuildHasher.hash_one(&case.name)).choose_multiple(items, sample_size)
}

/// The location of a string, number or boolean literal in a case.
#[derive(Clone)]
struct Literal {
    /// An index into [`Case::files`].
    file_index: usize,
    byte_range: Range<usize>,
    /// The kind of the enclosing top-level block, or an empty string in a var file.
    block_kind: String,
}

/// Returns the scalar literals of `case`, except for heredocs and Terraform's own settings, such as a module's
/// `source`.
fn collect_literals(case: &Case) -> Vec<Literal> {
    let mut literals = Vec::new();
    for (file_index, (path, content)) in case.files.iter().enumerate() {
        if !path.ends_with(".tf") && !path.ends_with(".tfvars") {
            continue;
        }
        let parsed_file =
            ParsedFile::parse_hcl(SourceMap::default().add_file(path.into(), content.clone().into(), SourceKind::User));
        let mut add_if_literal = |block_kind: &str, expr: &Expr| {
            let is_quoted_string = expr.as_str().is_some() && content[expr.span.to_range()].starts_with('"');
            if is_quoted_string || matches!(expr.kind, ExprKind::Number(_) | ExprKind::Bool(_)) {
                literals.push(Literal { file_index, byte_range: expr.span.to_range(), block_kind: block_kind.into() });
            }
        };
        for attribute in &parsed_file.body.attributes {
            attribute.value().visit_expressions(&mut |expr| add_if_literal("", expr));
        }
        for block in &parsed_file.body.blocks {
            let Some(body) = block.body() else { continue };
            match block.kind.as_str() {
                "terraform" | "provider" => {}
                kind @ ("variable" | "module") => {
                    let is_input_value = |name: &str| {
                        if kind == "variable" { name == "default" } else { !matches!(name, "source" | "version") }
                    };
                    for attribute in body.attributes.iter().filter(|attribute| is_input_value(&attribute.name)) {
                        attribute.value().visit_expressions(&mut |expr| add_if_literal(kind, expr));
                    }
                }
                kind => block.visit_expressions(&mut |expr| add_if_literal(kind, expr)),
            }
        }
    }
    literals
}

/// Returns the source text of `literal` in `case`.
fn get_literal_text<'a>(case: &'a Case, literal: &Literal) -> &'a str {
    &case.files[literal.file_index].1[literal.byte_range.clone()]
}

/// Returns a copy of `case` in which `expression` replaces `literal`.
fn replace_literal(case: &Case, literal: &Literal, expression: &str) -> Case {
    let mut mutated_case = case.clone();
    mutated_case.files[literal.file_index].1.replace_range(literal.byte_range.clone(), &format!("({expression})"));
    mutated_case
}

/// Returns the name of `case` with the text and location of `literal`, for a failure message.
fn describe_literal(case: &Case, literal: &Literal) -> String {
    let (path, content) = &case.files[literal.file_index];
    let line = content[..literal.byte_range.start].lines().count();
    format!("{}: {} at {path}:{line}", case.name, get_literal_text(case, literal))
}

/// Returns the cases that have no `.poolint.hcl`. Under a policy, an undecided check is a finding by design.
fn load_cases_without_policy() -> impl Iterator<Item = Case> {
    load_cases().into_iter().filter(|case| case.files.iter().all(|(path, _)| !path.ends_with(".poolint.hcl")))
}

/// The errors, warnings and node pools of a case.
struct CaseResult {
    /// The rule and resource address of each violation.
    violations: BTreeSet<(String, String)>,
    pool_addresses: Vec<String>,
}

fn analyze_case(case: &Case) -> CaseResult {
    // If two findings are about the same mistake, poolint normally hides one of them. A mutation that removes the
    // visible finding would then seem to add the hidden finding. `AcceptAllFindings` makes poolint always report both
    // findings.
    let analyzed = case
        .create_repository()
        .run_analysis_with_options(|options| options.accepted_findings = Some(Arc::new(AcceptAllFindings)));
    let mut violations = BTreeSet::new();
    for finding in analyzed.list_errors_and_warnings() {
        for address in finding["addresses"].as_array().unwrap() {
            violations.insert((expect_str(&finding["rule"]).to_owned(), expect_str(address).to_owned()));
        }
    }
    CaseResult { violations, pool_addresses: join_fields(&analyzed.list_pools(), &["address"]) }
}

/// Returns whether `literal` is a boolean whose negation makes `case` have `violation`.
///
/// If a boolean condition becomes unknown, poolint checks both branches. A violation in the previously unused branch is
/// real, so the test must allow it.
fn is_violated_after_negation(case: &Case, literal: &Literal, violation: &(String, String)) -> bool {
    let Ok(value) = get_literal_text(case, literal).parse::<bool>() else { return false };
    analyze_case(&replace_literal(case, literal, &(!value).to_string())).violations.contains(violation)
}

/// Returns whether `address` ends in `[*]`, and `original` has a violation of `rule` at an instance of the same
/// resource, such as `[0]`.
///
/// Self-managed nodes form one node pool whatever their `count`. Making `count` unknown therefore only changes the
/// address of an existing violation from `[0]` to `[*]`.
fn is_violated_by_an_instance(original: &CaseResult, (rule, address): &(String, String)) -> bool {
    let Some(prefix) = address.strip_suffix("*]") else { return false };
    original
        .violations
        .iter()
        .any(|(original_rule, original_address)| original_rule == rule && original_address.starts_with(prefix))
}

#[test]
fn making_literal_unknown_adds_no_finding() {
    let mut mutation_count = 0;
    let mut failures = Vec::new();
    for case in load_cases_without_policy() {
        let original = analyze_case(&case);
        for literal in choose_sample(&case, collect_literals(&case)) {
            let mutated = analyze_case(&replace_literal(&case, &literal, UNKNOWN_EXPRESSION));
            // The property does not hold for a literal that determines which node pools exist.
            if mutated.pool_addresses != original.pool_addresses {
                continue;
            }
            mutation_count += 1;
            for violation in mutated.violations.difference(&original.violations) {
                if !is_violated_after_negation(&case, &literal, violation)
                    && !is_violated_by_an_instance(&original, violation)
                {
                    failures.push(format!("{} adds {violation:?}", describe_literal(&case, &literal)));
                }
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    assert!(mutation_count > 250, "only {mutation_count} literals were made unknown");
    println!("{mutation_count} literals were made unknown");
}

/// Where [`move_literal`] defines the value of a literal.
#[derive(Clone, Copy, Debug)]
enum Destination {
    Local,
    VariableDefault,
    VarFile,
    ModuleInput,
}

/// Moves `literal` to `destination` in a copy of `case`. Returns the copy, and the path of the file that now has the
/// literal on line 2.
fn move_literal(case: &Case, literal: &Literal, destination: Destination) -> (Case, &'static str) {
    let value = get_literal_text(case, literal);
    let mut mutated_case =
        replace_literal(case, literal, if let Destination::Local = destination { "local.moved" } else { "var.moved" });
    if let Destination::VarFile | Destination::ModuleInput = destination {
        mutated_case.files.push(("moved_variable.tf".into(), "variable \"moved\" {}\n".into()));
    }
    let (destination_path, content) = match destination {
        Destination::Local => ("moved.tf", format!("locals {{\n  moved = {value}\n}}\n")),
        // The provider block marks the root module as deployed with its defaults, rather than reusable.
        Destination::VariableDefault => {
            ("moved.tf", format!("variable \"moved\" {{\n  default = {value}\n}}\nprovider \"null\" {{}}\n"))
        }
        Destination::VarFile => ("moved.auto.tfvars", format!("\nmoved = {value}\n")),
        Destination::ModuleInput => {
            for (path, _) in &mut mutated_case.files {
                path.insert_str(0, "inner/");
            }
            ("moved.tf", format!("module \"inner\" {{\n  moved  = {value}\n  source = \"./inner\"\n}}\n"))
        }
    };
    mutated_case.files.push((destination_path.into(), content));
    (mutated_case, destination_path)
}

/// Returns each literal of `case` that is the primary location of a finding in `analyzed`, with that finding's rule.
fn collect_reported_literals(case: &Case, analyzed: &AnalyzedRepository) -> Vec<(Literal, String)> {
    let mut reported_literals = Vec::new();
    for literal in collect_literals(case) {
        if literal.block_kind == "variable" || literal.byte_range.len() <= 2 {
            continue;
        }
        let (path, _) = &case.files[literal.file_index];
        let finding = analyzed.analysis.findings.iter().map(|merged_finding| &merged_finding.finding).find(|finding| {
            let span = finding.primary.span;
            let is_at_literal =
                span.to_range() == literal.byte_range && analyzed.workspace.sources.get(span.file).path.ends_with(path);
            // Two kinds of finding do not follow a moved literal. `duplicate-key` is about the syntax of an object. A
            // coverage finding, which says that code went unchecked, is about a block.
            let is_about_value = finding.rule.as_str() != "duplicate-key" && !finding.is_coverage_finding();
            is_at_literal && is_about_value
        });
        if let Some(finding) = finding {
            reported_literals.push((literal, finding.rule.to_string()));
        }
    }
    reported_literals
}

/// Returns the rules of the errors and warnings in `analyzed`, and the number of violations other than syntax errors.
///
/// poolint merges violations with the same primary location into one finding, so the count is that of the `addresses`
/// of the findings.
fn summarize_violations(analyzed: &AnalyzedRepository) -> (BTreeSet<String>, usize) {
    let findings = analyzed.list_errors_and_warnings();
    let violation_count = findings
        .iter()
        .filter(|finding| finding["rule"] != "syntax-error")
        .map(|finding| finding["addresses"].as_array().unwrap().len().max(1))
        .sum();
    (join_fields(&findings, &["rule"]).into_iter().collect(), violation_count)
}

/// Returns whether `finding` points at a literal that [`move_literal`] moved to `destination` in the file at `path`.
fn is_at_moved_literal(finding: &Json, destination: Destination, path: &str) -> bool {
    let is_new_location = |location: &Json| location["file"] == path && location["line"] == 2;
    // If a default conflicts with an explicit value, the explicit value is the primary location.
    let may_be_related_location = matches!(destination, Destination::VariableDefault);
    is_new_location(finding)
        || (may_be_related_location && finding["related"].as_array().unwrap().iter().any(is_new_location))
}

#[test]
fn finding_location_follows_moved_literal() {
    let mut mutation_count = 0;
    let mut failures = Vec::new();
    for case in load_cases_without_policy() {
        let is_single_module = case.files.iter().all(|(path, _)| path.ends_with(".tf") && !path.contains('/'));
        if !is_single_module {
            continue;
        }
        let original = case.create_repository().run_analysis();
        let expected_summary = summarize_violations(&original);
        for (literal, rule) in choose_sample(&case, collect_reported_literals(&case, &original)) {
            for destination in
                [Destination::Local, Destination::VariableDefault, Destination::VarFile, Destination::ModuleInput]
            {
                let (mutated_case, path) = move_literal(&case, &literal, destination);
                let mutated = mutated_case.create_repository().run_analysis();
                let has_moved = get_findings(&mutated.to_json())
                    .iter()
                    .any(|finding| finding["rule"] == rule && is_at_moved_literal(finding, destination, path));
                if !has_moved || summarize_violations(&mutated) != expected_summary {
                    let description = describe_literal(&case, &literal);
                    failures.push(format!(
                        "{description} moved to {destination:?}: {:?}",
                        mutated.list_finding_locations()
                    ));
                }
                mutation_count += 1;
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    assert!(mutation_count > 150, "only {mutation_count} literals were moved");
    println!("{mutation_count} literals were moved");
}
