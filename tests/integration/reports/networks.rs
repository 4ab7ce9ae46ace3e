//! The tree, SVG and JSON output of `poolint networks`.

use poolint::Terminal;
use serde_json::{Value as Json, json};

use crate::support::cases::load_cases;
use crate::support::{
    AnalyzedRepository, CommandOutput, TestRepository, assert_contains, expect_str, get_project_path, read_project_file,
};

/// Analyzes `fixtures/inventory` after applying each `(old, new)` of `replacements`.
fn analyze_inventory_fixture(replacements: &[(&str, &str)]) -> AnalyzedRepository {
    TestRepository::from_inventory_fixture(replacements).run_analysis()
}

fn render_tree(analyzed: &AnalyzedRepository, width: usize) -> String {
    analyzed.render_with(|report, writer| report.write_networks_tree(writer, Terminal { width, has_color: false }))
}

fn render_svg(analyzed: &AnalyzedRepository) -> String {
    analyzed.render_with(|report, writer| report.write_networks_svg(writer))
}

/// Returns every node of the JSON output for `analyzed`, in breadth-first order.
fn list_tree_nodes(analyzed: &AnalyzedRepository) -> Vec<Json> {
    let output = analyzed.render_with(|report, writer| report.write_networks_json(writer));
    let document: Json = serde_json::from_str(&output).unwrap();
    // `plans` holds one tree for each root module and environment.
    let mut nodes = document["plans"].as_array().unwrap().clone();
    let mut index = 0;
    while let Some(node) = nodes.get(index) {
        nodes.extend(node["children"].as_array().cloned().unwrap_or_default());
        index += 1;
    }
    nodes
}

fn find_tree_node(analyzed: &AnalyzedRepository, name: &str) -> Json {
    list_tree_nodes(analyzed).into_iter().find(|node| node["name"] == name).unwrap()
}

#[test]
fn tree_shows_ip_usage_overlaps_and_free_cidr_blocks() {
    insta::assert_snapshot!(render_tree(&analyze_inventory_fixture(&[]), 80));
}

#[test]
fn readme_image_matches_output_of_documented_command() {
    let arguments = ["networks", "fixtures/inventory", "--format", "svg"];
    let command_line = format!("poolint {} > docs/networks.svg", arguments.join(" "));
    assert_contains(&read_project_file("README.md"), &command_line);
    let output = CommandOutput::capture_output(
        TestRepository::new().create_command(&arguments).current_dir(get_project_path("")),
    );
    let is_up_to_date = output.stdout == read_project_file("docs/networks.svg");
    assert!(is_up_to_date, "docs/networks.svg is out of date; run `{command_line}`");
}

#[test]
fn tree_of_every_case_matches_findings_and_fits_terminal_width() {
    let capacity_pattern = regex::Regex::new(
        r"has (\d+) usable IP addresses, but (\d+) are needed (?:during an upgrade )?at the maximum node count:",
    )
    .unwrap();
    let mut compared_count = 0;
    for case in load_cases() {
        let analyzed = case.create_repository().run_analysis();
        let nodes = list_tree_nodes(&analyzed);
        let findings = analyzed.list_errors_and_warnings();
        // Like the tree, an `ip-capacity` warning includes any surge nodes in its total. An error excludes them.
        for finding in findings.iter().filter(|finding| finding["severity"] == "warning") {
            let Some(captures) = capacity_pattern.captures(expect_str(&finding["message"])) else { continue };
            let (_, [usable_count, required_count]) = captures.extract();
            // `without_module_defaults` is the number of IP addresses in use, ignoring maximum node counts that are
            // only the default of a public module.
            let format_counts =
                |node: &Json| format!("{} {}", node["use"]["usable"], node["use"]["without_module_defaults"]);
            assert!(
                nodes.iter().any(|node| format_counts(node) == format!("{usable_count} {required_count}")),
                "{}",
                case.name
            );
            compared_count += 1;
        }
        let mut ranges = nodes.iter().filter_map(|node| node["ranges"].as_array()).flatten();
        let has_overlap_finding = findings.iter().any(|finding| finding["rule"] == "cidr-overlap");
        assert!(has_overlap_finding || ranges.all(|range| range["overlaps"] == json!([])), "{}", case.name);
        assert!(render_tree(&analyzed, 60).lines().all(|line| line.chars().count() <= 60), "{}", case.name);
    }
    assert!(compared_count > 7, "only {compared_count} messages match `{capacity_pattern}`");
}

#[test]
fn unknown_cidr_makes_capacity_and_free_cidr_blocks_unknown() {
    let analyzed = analyze_inventory_fixture(&[("\"10.40.0.0/24\"", "var.system_range")]);
    let subnet = find_tree_node(&analyzed, "snet-system");
    let network = find_tree_node(&analyzed, "vnet-records");
    assert_eq!(subnet["use"]["usable"], Json::Null);
    // `least` is the lower bound on the number of IP addresses in use.
    assert_eq!(subnet["use"]["least"], json!(124));
    assert_eq!(subnet["ranges"][0]["text"], "unknown (var.system_range)");
    assert_eq!(network.get("free"), Some(&Json::Null));
}

#[test]
fn pools_in_external_subnet_are_grouped_under_that_subnet() {
    let analyzed =
        analyze_inventory_fixture(&[("azurerm_subnet.this[each.value.level].id", "data.azurerm_subnet.shared.id")]);
    let subnet = find_tree_node(&analyzed, "data.azurerm_subnet.shared");
    assert_eq!(subnet["remarks"], json!(["declared elsewhere"]));
    assert_eq!(subnet["children"].as_array().unwrap().len(), 4);
}

#[test]
fn output_does_not_depend_on_sensitive_values() {
    let render_all_formats = |cidr: &str, node_count: &str| {
        let cidr = format!("sensitive(\"{cidr}\")");
        let node_count = format!("max = sensitive({node_count})");
        let analyzed = analyze_inventory_fixture(&[
            ("\"10.40.26.0/24\"", &cidr),
            ("\"10.40.0.0/24\"", &cidr),
            ("max = 12", &node_count),
        ]);
        (render_tree(&analyzed, 100), render_svg(&analyzed), list_tree_nodes(&analyzed))
    };
    assert_eq!(render_all_formats("10.40.26.0/24", "12"), render_all_formats("10.40.48.0/22", "1"));
}

#[test]
fn names_are_escaped() {
    let analyzed = analyze_inventory_fixture(&[("\"vnet-records\"", r#""</text><script>&\n\u001b[2J""#)]);
    assert_contains(&render_tree(&analyzed, 120), r"network </text><script>&\n\u{1b}[2J");
    assert_contains(&render_svg(&analyzed), r">network &lt;/text&gt;&lt;script&gt;&amp;\n\u{1b}[2J</text>");
}

#[test]
fn disjoint_policy_marks_overlap_in_both_root_modules() {
    let format_network =
        |cidr: &str| format!("resource \"azurerm_virtual_network\" \"a\" {{\n  address_space = [{cidr}]\n}}\n");
    let repository = TestRepository::with_files(&[
        ("east/main.tf", format_network("\"10.0.0.0/16\"")),
        ("secret/main.tf", format_network("sensitive(\"10.0.9.0/24\")")),
        ("west/main.tf", format_network("\"10.0.4.0/24\"")),
    ]);
    let collect_overlaps = || {
        list_tree_nodes(&repository.run_analysis())
            .iter()
            .filter_map(|node| node["ranges"][0].get("overlaps").cloned())
            .collect::<Json>()
    };
    assert_eq!(collect_overlaps(), json!([[], [], []]));
    repository.write_file(".poolint.hcl", "network { disjoint = true }");
    let make_overlap = |root, cidr| json!([{"address": "azurerm_virtual_network.a", "cidr": cidr, "root": root, "environment": "default"}]);
    assert_eq!(
        collect_overlaps(),
        json!([make_overlap("west", "10.0.4.0/24"), [], make_overlap("east", "10.0.0.0/16")])
    );
    assert_contains(&render_tree(&repository.run_analysis(), 200), " in root module west\n");
}
