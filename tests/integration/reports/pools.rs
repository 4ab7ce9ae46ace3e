//! The table, Markdown and CSV output of `poolint pools`.

use poolint::Terminal;

use crate::support::cases::load_cases;
use crate::support::{
    AnalyzedRepository, CommandOutput, TestRepository, assert_contains, assert_not_contains, read_project_file,
};

/// Analyzes `fixtures/inventory` after applying each `(old, new)` of `replacements`.
fn analyze_inventory_fixture(replacements: &[(&str, &str)]) -> AnalyzedRepository {
    TestRepository::from_inventory_fixture(replacements).run_analysis()
}

fn render_table(analyzed: &AnalyzedRepository, width: usize) -> String {
    analyzed.render_with(|report, writer| report.write_pools_table(writer, Terminal { width, has_color: false }))
}

fn render_markdown(analyzed: &AnalyzedRepository) -> String {
    analyzed.render_with(|report, writer| report.write_pools_markdown(writer))
}

fn render_csv(analyzed: &AnalyzedRepository) -> String {
    analyzed.render_with(|report, writer| report.write_pools_csv(writer))
}

#[test]
fn inventory_fixture_matches_snapshots() {
    let repository = TestRepository::from_inventory_fixture(&[]);
    insta::assert_snapshot!("wide", render_table(&repository.run_analysis(), 160));
    for format in ["markdown", "csv"] {
        let CommandOutput { exit_code, stdout, stderr } = repository.run_poolint(&["pools", "--format", format]);
        assert_eq!(exit_code, 0);
        assert_eq!(stderr.as_str(), "5 node pools in 1 cluster, 1 environment\n");
        insta::assert_snapshot!(format, stdout);
    }
}

#[test]
fn documentation_contains_narrow_table() {
    let table = render_table(&analyze_inventory_fixture(&[]), 80);
    assert!(read_project_file("docs/inventory.md").contains(&table), "{table}");
}

#[test]
fn every_case_fits_terminal_width_and_has_one_csv_row_per_pool() {
    for case in load_cases() {
        let analyzed = case.create_repository().run_analysis();
        assert!(render_table(&analyzed, 80).lines().all(|line| line.chars().count() <= 80), "{}", case.name);
        assert_eq!(render_csv(&analyzed).lines().count(), 1 + analyzed.list_pools().len(), "{}", case.name);
    }
}

#[test]
fn total_is_exact_only_if_every_node_count_and_vm_size_is_known() {
    let get_total = |replacements| {
        render_table(&analyze_inventory_fixture(replacements), 120)
            .lines()
            .find_map(|line| Some(line.split_once("At maximum node count: ")?.1.to_owned()))
    };
    assert_eq!(get_total(&[("var.batch_nodes", "1")]).unwrap(), "40 nodes, 476 vCPUs, 3,136 GiB");
    let uncataloged_size = [("var.batch_nodes", "1"), ("Standard_F16s_v2", "Standard_Zz16_v1")];
    assert_eq!(get_total(&uncataloged_size).unwrap(), "40 nodes, at least 460 vCPUs, at least 3,104 GiB");
    assert_eq!(
        get_total(&[("each.value.max", "var.most"), ("node_count     = 3", "node_count = var.n")]).unwrap(),
        "unknown"
    );
}

#[test]
fn cluster_without_known_pools_is_listed() {
    let cluster = "resource \"aws_eks_cluster\" \"main\" {\n  name = \"main\"\n}\n";
    let unresolved_call =
        "module \"node_groups\" {\n  source = \"acme/eks-node-group/aws\"\n  instance_types = [\"m5.large\"]\n}\n";
    let render_code = |code: &str| render_table(&TestRepository::with_files(&[("main.tf", code)]).run_analysis(), 80);
    assert_contains(&render_code(cluster), "cluster main (EKS)\n  No node pools");
    assert_contains(
        &render_code(&format!("{cluster}{unresolved_call}")),
        "cluster main (EKS)\n  The node pools are unknown",
    );
}

#[test]
fn markdown_and_svg_mention_unresolved_modules() {
    let repository = TestRepository::from_inventory_fixture(&[]);
    repository.write_file("more.tf", "module \"more\" {\n  source = \"acme/aks/azurerm\"\n}\n");
    for arguments in [["pools", "--format", "markdown"], ["networks", "--format", "svg"]] {
        assert_contains(&repository.run_poolint(&arguments).stdout, "1 remote module could not be loaded");
    }
}

#[test]
fn classification_column_uses_label_key_of_policy() {
    let repository = TestRepository::from_inventory_fixture(&[]);
    repository.write_file(".poolint.hcl", "classification {\n  key = \"use\"\n  level \"gpu\" {}\n}\n");
    assert_contains(&render_csv(&repository.run_analysis()), ",4,gpu,classification=protected use=gpu,");
}

#[test]
fn output_does_not_depend_on_sensitive_values() {
    let render_all_formats = |size: &str, count: &str, level: &str| {
        let analyzed = analyze_inventory_fixture(&[
            ("\"Standard_D8s_v5\"", &format!("sensitive(\"{size}\")")),
            ("max = 12", &format!("max = sensitive({count})")),
            ("classification = each.value.level", &format!("classification = sensitive(\"{level}\")")),
            ("\"use=${each.value.use}:NoSchedule\"", &format!("sensitive(\"{level}=x:NoSchedule\")")),
        ]);
        [render_table(&analyzed, 160), render_markdown(&analyzed), render_csv(&analyzed)]
    };
    assert_eq!(
        render_all_formats("Standard_D8s_v5", "12", "one"),
        render_all_formats("Standard_Zz96_v1", "1", "other")
    );
}

#[test]
fn conditional_branches_with_same_display_text_are_shown_once() {
    let name = r#"name = var.flag ? "${var.one}sys" : "${var.other}sys""#;
    let table = render_table(&analyze_inventory_fixture(&[("name           = \"system\"", name)]), 160);
    assert_contains(&table, "…sys");
    assert_not_contains(&table, "…sys or");
}

#[test]
fn names_are_escaped_in_markdown_and_csv() {
    let analyze_with_pool_name =
        |name: &str| analyze_inventory_fixture(&[("name           = \"system\"", &format!("name = {name:?}"))]);
    assert_contains(&render_markdown(&analyze_with_pool_name("a|`<b>")), "| <code>a&#124;&#96;&#60;b&#62;</code> |");
    assert_contains(&render_markdown(&analyze_with_pool_name("@team <b>\n#1")), r"| `@team <b>\n#1` |");
    for (name, expected_cell) in [("=1+1", ",'=1+1,"), (" @A1", ",' @A1,"), ("a;-1", ",a;'-1,"), ("\t+1", r",\t+1,")] {
        assert!(render_csv(&analyze_with_pool_name(name)).contains(expected_cell), "{name}");
    }
}
