//! Test support that the `integration` and `cases` test binaries share.

pub(crate) mod cases;
pub(crate) mod lsp_client;
mod repository;

use std::path::{Path, PathBuf};

pub(crate) use repository::{AnalyzedRepository, CommandOutput, TestRepository};
use serde_json::Value as Json;

/// The value of `--today`, which keeps date-dependent checks reproducible.
pub(crate) const TODAY: &str = "2027-01-02";

/// The expected value of an empty list of findings.
pub(crate) const NO_FINDINGS: [&str; 0] = [];

/// Every value of `poolint check --format`.
pub(crate) const REPORT_FORMATS: [&str; 7] = ["pretty", "concise", "json", "sarif", "github", "gitlab", "junit"];

/// A valid AKS cluster, `azurerm_kubernetes_cluster.main`, with a default node pool.
pub(crate) const AKS_CLUSTER: &str = r#"resource "azurerm_kubernetes_cluster" "main" {
  name = "main"
  default_node_pool {
    name    = "system"
    vm_size = "Standard_D4s_v5"
  }
}
"#;

/// The YAML manifest of a Karpenter NodePool, with `kind` on line 2.
pub(crate) const KARPENTER_NODE_POOL: &str =
    "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: gpu\nspec:\n  limits: {cpu: 8}\n";

/// Returns a node pool resource of [`AKS_CLUSTER`] named `label`. `arguments` start on its third line.
pub(crate) fn format_aks_pool(label: &str, arguments: &str) -> String {
    let header = format!("resource \"azurerm_kubernetes_cluster_node_pool\" \"{label}\" {{");
    format!("{header}\n  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id\n  {arguments}\n}}\n")
}

/// Returns a `module` block named `label` that calls `source`. `arguments` start on its third line.
pub(crate) fn format_module_call(label: &str, source: &str, arguments: &str) -> String {
    format!("module \"{label}\" {{\n  source = \"{source}\"\n  {arguments}\n}}\n")
}

/// Returns the file name and content of each fenced `hcl` block in `markdown`.
///
/// The file name is `main.tf`, unless the block starts with a comment such as `# file: prod.tfvars`.
pub(crate) fn extract_hcl_examples(markdown: &str) -> Vec<(&str, &str)> {
    let blocks = markdown.split("```hcl\n").skip(1).filter_map(|rest| rest.split("```").next());
    let split_file_name = |block| str::strip_prefix(block, "# file: ")?.split_once('\n');
    blocks.map(|block| split_file_name(block).unwrap_or(("main.tf", block))).collect()
}

/// Returns the absolute form of `path`, which is relative to the directory of poolint's `Cargo.toml`.
pub(crate) fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Returns the content of the file at `path`, which is relative to the directory of poolint's `Cargo.toml`.
pub(crate) fn read_project_file(path: &str) -> String {
    std::fs::read_to_string(get_project_path(path)).unwrap()
}

/// Returns the absolute form of `path`, which is relative to `fixtures/`.
pub(crate) fn get_fixture_path(path: &str) -> PathBuf {
    get_project_path("fixtures").join(path)
}

/// Returns the content of `json`, and panics if it is not a string.
#[track_caller]
pub(crate) fn expect_str(json: &Json) -> &str {
    json.as_str().unwrap()
}

/// Returns the `findings` array of the JSON `report`.
#[track_caller]
pub(crate) fn get_findings(report: &Json) -> &[Json] {
    report["findings"].as_array().unwrap()
}

/// Returns one string for each of `objects`: the values of its string fields `keys`, separated by spaces.
pub(crate) fn join_fields(objects: &[Json], keys: &[&str]) -> Vec<String> {
    let join_values = |object: &Json| keys.iter().map(|&key| expect_str(&object[key])).collect::<Vec<_>>().join(" ");
    objects.iter().map(join_values).collect()
}

/// Asserts that `text` contains `substring`, and prints both if it does not.
#[track_caller]
pub(crate) fn assert_contains(text: &str, substring: &str) {
    assert!(text.contains(substring), "expected {substring:?} in:\n{text}");
}

/// Asserts that `text` does not contain `substring`, and prints both if it does.
#[track_caller]
pub(crate) fn assert_not_contains(text: &str, substring: &str) {
    assert!(!text.contains(substring), "unexpected {substring:?} in:\n{text}");
}
