//! The output of `--show-undecided`, which lists the checks that neither pass nor fail because an input is unknown.

use crate::support::{TestRepository, assert_contains, assert_not_contains};

/// Returns the stdout of `poolint --show-undecided` for a root module with `code`.
fn run_show_undecided(code: &str) -> String {
    TestRepository::with_files(&[("main.tf", code)]).run_poolint(&["--show-undecided"]).stdout
}

#[test]
fn pools_omitted_because_of_empty_default_are_listed() {
    let main = r#"
        variable "groups" { default = {} }
        resource "aws_eks_cluster" "this" { name = "shop" }
        resource "aws_eks_node_group" "this" {
          for_each     = var.groups
          cluster_name = aws_eks_cluster.this.name
        }"#;
    let output = run_show_undecided(main);
    assert_contains(&output, "with the empty defaults of its variables, this root module has no node pool");
    assert_contains(&output, "aws_eks_node_group.this[*]");
    assert_not_contains(&run_show_undecided(&main.replace("var.groups", "{}")), "undecided");
}

#[test]
fn external_subnet_is_distinguished_from_unknown_subnet_reference() {
    let output = run_show_undecided(
        r#"
        data "aws_subnet" "shared" {}
        resource "aws_eks_node_group" "this" { subnet_ids = [data.aws_subnet.shared.id, local.ids[var.zone]] }
        locals { ids = { a = "subnet-0a", b = "subnet-0b" } }"#,
    );
    assert_contains(&output, "the subnet `data.aws_subnet.shared` is not managed by this root module");
    assert_contains(&output, "the subnet depends on `var.zone`");
}

#[test]
fn uncataloged_linode_type_is_undecided_only_if_it_may_have_gpu() {
    let output = run_show_undecided(
        r#"
        resource "linode_lke_cluster" "this" {
          pool { type = "g6-standard-2" }
          pool { type = "g1-gpu-rtx6000-1" }
        }"#,
    );
    assert_contains(&output, "`g1-gpu-rtx6000-1`");
    assert_not_contains(&output, "`g6-standard-2`");
}

#[test]
fn module_with_elasticache_num_node_groups_argument_is_not_assumed_to_declare_node_pools() {
    let format_call = |argument| format!("module \"m\" {{\n  source = \"acme/store/aws\"\n  {argument} = 2\n}}\n");
    assert_contains(&run_show_undecided(&format_call("extra_node_groups")), "module-unresolved");
    assert_not_contains(&run_show_undecided(&format_call("num_node_groups")), "module-unresolved");
}
