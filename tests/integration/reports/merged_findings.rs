//! How a finding reports the environments that share it, and the origin of its values.

use serde_json::json;

use crate::support::{TestRepository, assert_contains, assert_not_contains, expect_str, format_aks_pool};

/// Returns `variables`, followed by a node pool that scales from `min_count` to `var.max`.
fn format_autoscaled_pool(variables: &str, min_count: &str) -> String {
    variables.to_owned()
        + &format_aks_pool(
            "a",
            &format!("auto_scaling_enabled = true\n  min_count = {min_count}\n  max_count = var.max"),
        )
}

#[test]
fn message_shows_values_of_each_environment() {
    let repository = TestRepository::with_files(&[
        ("main.tf", format_autoscaled_pool("variable \"max\" {}\n", "9")),
        ("dev.tfvars", "max = 3".into()),
        ("prod.tfvars", "max = 7".into()),
        ("test.tfvars", "max = 3".into()),
    ]);
    let report = repository.run_poolint(&["--format", "json"]).to_json();
    assert_eq!(report["findings"][0]["environments"], json!(["dev", "prod", "test"]));
    let concise_report = repository.run_poolint(&["--format", "concise"]).stdout;
    for message in [expect_str(&report["findings"][0]["message"]), &concise_report] {
        let (dev_and_test_part, prod_part) = message.split_once("also in environment prod: ").expect(message);
        assert!(dev_and_test_part.contains("`max_count = 3` (in environments dev, test; "), "{message}");
        assert!(prod_part.contains("`max_count = 7`"), "{message}");
    }
}

#[test]
fn command_line_value_is_not_described_as_default() {
    let variables = "provider \"azurerm\" {}\nvariable \"max\" { default = 2 }\n";
    let repository = TestRepository::with_files(&[("main.tf", format_autoscaled_pool(variables, "9"))]);
    assert_contains(&repository.run_poolint(&["--format", "concise"]).stdout, "`max_count = 2` (the default)");
    let output = repository.run_poolint(&["--format", "concise", "--var", "max=4"]).stdout;
    assert_contains(&output, "`max_count = 4`");
    assert_not_contains(&output, "default");
}
