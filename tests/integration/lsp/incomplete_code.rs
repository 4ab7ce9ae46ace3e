//! Partly typed code keeps the findings of the remaining code, and its missing part causes no false positive.

use std::collections::BTreeSet;

use poolint::AnalysisSession;
use poolint::testing::format_relative_path;

use super::{create_session, run_session};
use crate::support::cases::load_cases;
use crate::support::{AKS_CLUSTER, TestRepository, format_aks_pool};

/// The properties of a finding that do not change while text is inserted above it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct FindingKey {
    rule: String,
    path: String,
    /// The first line of the source text at the primary location.
    source_text: String,
}

/// Sets `content` as the overlay of `path` in `repository`, and returns the findings of `session`. An overlay is the
/// unsaved content of an editor buffer, which replaces the file on disk.
fn analyze_overlay(
    session: &mut AnalysisSession,
    repository: &TestRepository,
    path: &str,
    content: &str,
) -> BTreeSet<FindingKey> {
    session.set_overlay(&repository.dir.join(path), Some(content.into()));
    let analysis = run_session(session);
    let keys = analysis.findings.iter().map(|merged| {
        let span = merged.finding.primary.span;
        let file = session.workspace().sources.get(span.file);
        FindingKey {
            rule: merged.finding.rule.to_string(),
            path: format_relative_path(&file.path, &repository.dir),
            source_text: file.get_text(span.to_range()).lines().next().unwrap_or_default().into(),
        }
    });
    keys.collect()
}

fn has_rule(findings: &BTreeSet<FindingKey>, rule: &str) -> bool {
    findings.iter().any(|finding| finding.rule == rule)
}

/// Returns the byte range of each top-level block and attribute in `content`, which must be formatted.
fn find_top_level_items(content: &str) -> Vec<std::ops::Range<usize>> {
    let starts_item = |offset: &usize| content[*offset..].starts_with(|character: char| character.is_ascii_lowercase());
    let starts: Vec<_> =
        [0].into_iter().chain(content.match_indices('\n').map(|(offset, _)| offset + 1)).filter(starts_item).collect();
    let ends = starts.iter().skip(1).copied().chain([content.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..start + content[start..end].trim_end().len()).collect()
}

/// Truncates random top-level blocks and attributes of each fixture case. If that causes a syntax error, poolint must
/// not report a rule that the complete file does not violate.
///
/// This compares rules rather than locations, because a finding may move, for example from an unparsable network to its
/// subnet. `POOLINT_PREFIXES` sets the number of truncations for each case.
#[test]
fn truncated_code_violates_no_additional_rule() {
    let truncations_per_case = std::env::var("POOLINT_PREFIXES").map_or(3, |count| count.parse().unwrap());
    let mut syntax_error_count = 0;
    let mut false_positives = BTreeSet::new();
    for case in load_cases() {
        // Each case has its own seed, so adding a case does not change what the others test.
        let mut rng = fastrand::Rng::with_seed(case.name.bytes().map(u64::from).sum());
        let repository = case.create_repository();
        let mut session = create_session(&repository);
        let files: Vec<_> =
            case.files.iter().filter(|(path, _)| path.ends_with(".tf") || path.ends_with(".tfvars")).collect();
        let Some((first_path, first_content)) = files.first() else { continue };
        let original_findings = analyze_overlay(&mut session, &repository, first_path, first_content);
        if has_rule(&original_findings, "syntax-error") {
            continue;
        }
        for _ in 0..truncations_per_case {
            let (path, content) = rng.choice(&files).unwrap();
            let Some(item) = rng.choice(find_top_level_items(content)) else { continue };
            let cursor = content.floor_char_boundary(rng.usize(item.start + 1..=item.end));
            // Remove either the rest of the item or only the rest of the line.
            let line_end = content[cursor..].find('\n').map_or(content.len(), |length| cursor + length);
            let (removed_end, truncated_unit) = if rng.bool() { (item.end, "item") } else { (line_end, "line") };
            let truncated_content = format!("{}{}", &content[..cursor], &content[removed_end..]);
            let findings = analyze_overlay(&mut session, &repository, path, &truncated_content);
            session.set_overlay(&repository.dir.join(path), None);
            if !has_rule(&findings, "syntax-error") {
                continue;
            }
            syntax_error_count += 1;
            let typed_line = content[..cursor].lines().last().unwrap_or_default();
            // A truncated ignore comment is invalid, so the findings that it causes are correct.
            if typed_line.contains('#') {
                continue;
            }
            for finding in &findings {
                let reports_unreadable_code = matches!(finding.rule.as_str(), "syntax-error" | "policy-undecided");
                if !reports_unreadable_code && !has_rule(&original_findings, &finding.rule) {
                    false_positives.insert(format!(
                        "{} {path} {finding:?}: the {truncated_unit} ends at `{typed_line}`",
                        case.name
                    ));
                }
            }
        }
    }
    assert!(syntax_error_count > 300, "only {syntax_error_count} truncations caused a syntax error");
    assert!(false_positives.is_empty(), "in {syntax_error_count} truncations: {false_positives:#?}");
}

const NEW_POOL: &str = r#"resource "azurerm_kubernetes_cluster_node_pool" "batch" {
  name                  = "batch"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_D8s_v5" /* for now */
  auto_scaling_enabled  = true
  min_count             = 0
  max_count             = 4
  node_labels           = { use = "batch-${lower("A")}" }
  node_taints           = ["use=batch-a:NoSchedule"]
  upgrade_settings {
    max_surge = "10%"
  }
}"#;

#[test]
fn every_prefix_of_new_pool_keeps_other_findings() {
    let code_above = format!("{AKS_CLUSTER}{}", format_aks_pool("above", "name = \"Above-1\""));
    let code_below = format!("{}locals {{\n  name = \"Below-1\"\n}}\n", format_aks_pool("below", "name = local.name"));
    let repository = TestRepository::with_files(&[("main.tf", "")]);
    let mut session = create_session(&repository);
    let expected = analyze_overlay(&mut session, &repository, "main.tf", &format!("{code_above}{code_below}"));
    assert_eq!(expected.len(), 2);
    for prefix_length in 0..=NEW_POOL.len() {
        let mut actual = analyze_overlay(
            &mut session,
            &repository,
            "main.tf",
            &format!("{code_above}{}\n{code_below}", &NEW_POOL[..prefix_length]),
        );
        actual.retain(|finding| finding.rule != "syntax-error");
        assert_eq!(actual, expected, "after {:?}", &NEW_POOL[..prefix_length]);
    }
}

#[test]
fn code_skipped_after_syntax_error_causes_no_other_finding() {
    let boolean_variable = "variable \"old\" {\n  default = |false\n}\n";
    let object_variable =
        "variable \"p\" {\n  type = object({\n    a =| optional(string, \"a\")\n    b = optional(string)\n  })\n}\n";
    let name_override = "resource \"azurerm_kubernetes_cluster_node_pool\" \"|a\" {\n  name = \"a\"\n}\n";
    let ignored_pool =
        format!("locals |{{\n}}\n# poolint: ignore[pool-name-invalid]\n{}", format_aks_pool("a", "name = \"A-1\""));
    // `|` marks the cursor. Each file is valid until the rest of that line is removed.
    for (path, content, main) in [
        (
            "v.tf",
            boolean_variable.to_owned(),
            AKS_CLUSTER.replace("\"Standard_D4s_v5\"", "var.old ? \"Standard_B1s\" : \"Standard_D4s_v5\""),
        ),
        ("v.tf", boolean_variable.to_owned(), format_aks_pool("a", "count = var.old ? 1 : 0\n  name = \"A-1\"")),
        ("v.tf", object_variable.into(), format_aks_pool("a", "name = var.p.a")),
        (
            "v.tf",
            object_variable.replace('|', "").replace("variable", "vari|able"),
            format_aks_pool("a", "name = var.p.a"),
        ),
        ("override.tf", name_override.into(), format_aks_pool("a", "name = \"A-1\"")),
        (
            "override.tf",
            "locals {\n  name |= \"a\"\n}\n".into(),
            format_aks_pool("a", "name = local.name") + "locals {\n  name = \"A-1\"\n}\n",
        ),
        (
            "v.tf",
            format_aks_pool("a", "min_count = 1\n  tags = |{\n  }\n  auto_scaling_enabled = true\n  max_count = 2"),
            AKS_CLUSTER.into(),
        ),
        ("v.tf", ignored_pool, AKS_CLUSTER.into()),
    ] {
        let repository = TestRepository::with_files(&[("main.tf", main.as_str()), ("terraform.tfvars", "p = {}\n")]);
        let mut session = create_session(&repository);
        let (before_cursor, after_cursor) = content.split_once('|').unwrap();
        assert_eq!(
            analyze_overlay(&mut session, &repository, path, &format!("{before_cursor}{after_cursor}")),
            BTreeSet::new()
        );
        let findings = analyze_overlay(
            &mut session,
            &repository,
            path,
            &format!("{before_cursor}\n{}", after_cursor.split_once('\n').unwrap().1),
        );
        assert_eq!(
            findings.iter().map(|finding| finding.rule.as_str()).collect::<Vec<_>>(),
            ["syntax-error"],
            "{content}"
        );
    }
}
