//! Hover, completion and code actions.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::start_server;
use crate::support::cases::load_cases;
use crate::support::lsp_client::LspClient;
use crate::support::{
    AKS_CLUSTER, TestRepository, assert_contains, assert_not_contains, expect_str, format_aks_pool, join_fields,
};

const SUBNET: &str = r#"resource "azurerm_subnet" "nodes" {
  virtual_network_name = "main"
  address_prefixes     = ["10.8.0.0/24"]
}
"#;
const POLICY: &str = r#"vm_sizes "outside-prod" {
  when      = pool.environment != "prod"
  allow     = ["Standard_D*s_v5", "Standard_D4s_v99"]
  max_vcpus = 4
}
vm_size "Standard_D4s_v99" {
  vcpus      = 4
  memory_gib = 20
}
"#;

/// Creates a repository with a subnet, a node pool, a policy and the environments `dev` and `prod`.
fn create_repository() -> TestRepository {
    let arguments = "name = \"apps\"\n  vm_size = var.size\n  node_count = var.nodes\n  \
                     vnet_subnet_id = azurerm_subnet.nodes.id\n  node_labels = { use = var.use }";
    let variables = "variable \"size\" {}\nvariable \"nodes\" {}\nvariable \"use\" {}\n";
    TestRepository::with_files(&[
        ("main.tf", format!("{AKS_CLUSTER}{SUBNET}{variables}{}", format_aks_pool("apps", arguments))),
        ("dev.tfvars", "size = \"Standard_NC24ads_A100_v4\"\nnodes = 1\n".into()),
        ("prod.tfvars", "size = \"Standard_D8s_v5\"\nnodes = 30\nuse = \"web\"\n".into()),
        (".poolint.hcl", POLICY.into()),
    ])
}

/// Returns the zero-based line and column after the first occurrence of `search_text` in the ASCII `content`.
fn find_position_after(content: &str, search_text: &str) -> [u32; 2] {
    let prefix = &content[..content.find(search_text).unwrap() + search_text.len()];
    [prefix.matches('\n').count() as u32, prefix.rsplit('\n').next().unwrap().len() as u32]
}

/// Returns the hover text at the end of the first occurrence of `search_text` in the file at `path`.
fn request_hover(client: &mut LspClient, repository: &TestRepository, path: &str, search_text: &str) -> String {
    let response = client.request_at_position(
        "textDocument/hover",
        path,
        find_position_after(&repository.read_file(path), search_text),
    );
    response["contents"]["value"].as_str().unwrap_or_default().into()
}

#[test]
fn hover_describes_vm_size_cidr_and_pool_in_each_environment() {
    let repository = create_repository();
    let mut client = start_server(&repository);
    let search_texts = ["= var.si", "\"10.8", "node_pool\" \"ap", "variable \"us"];
    let sections = search_texts.map(|search_text| {
        format!("# {search_text}\n{}\n", request_hover(&mut client, &repository, "main.tf", search_text))
    });
    insta::assert_snapshot!(sections.join("\n"));
    assert!(request_hover(&mut client, &repository, "prod.tfvars", "\"Stan").starts_with("**`Standard_D8s_v5`**"));
}

#[test]
fn hover_shows_retirement_date() {
    let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER.replace("Standard_D4s_v5", "Standard_NC6"))]);
    let hover_text = request_hover(&mut start_server(&repository), &repository, "main.tf", "\"Stan");
    assert_contains(&hover_text, "- retired on 2023-");
    assert_not_contains(&hover_text, "policy");
}

#[test]
fn hover_escapes_markdown_and_omits_sensitive_values() {
    let repository = create_repository();
    repository.write_file("prod.tfvars", "size = \"Standard_D8s_v5\"\nnodes = 31\nuse = \"`` [a](b)\\n# <img>\"\n");
    let hover_text = request_hover(&mut start_server(&repository), &repository, "main.tf", "node_pool\" \"ap");
    assert_contains(&hover_text, r#"- labels: ``` {"use":"`` [a](b)\n# <img>"} ```"#);
    repository.write_file("main.tf", repository.read_file("main.tf").replace(" {}", " {\n  sensitive = true\n}"));
    let mut client = start_server(&repository);
    let hover_texts = ["= var.si", "\"10.8", "node_pool\" \"ap"]
        .map(|search_text| request_hover(&mut client, &repository, "main.tf", search_text))
        .concat();
    assert_contains(&hover_texts, "apps");
    for secret in ["D8s", "A100", "31", "img"] {
        assert_not_contains(&hover_texts, secret);
    }
}

#[test]
fn completion_offers_vm_sizes_that_policy_allows_in_environment() {
    let repository = create_repository();
    let mut client = start_server(&repository);
    let mut request_completions = |path: &str, line: &str, text_before_cursor: &str| {
        let content = format!("nodes = 1\n{line}\n");
        let items = client.open_document(path, &content).request_at_position(
            "textDocument/completion",
            path,
            find_position_after(&content, text_before_cursor),
        );
        let diagnostics_before = client.wait_until_idle().list_diagnostics();
        assert_eq!(
            client.close_document(path).open_document(path, &content).wait_until_idle().list_diagnostics(),
            diagnostics_before
        );
        client.close_document(path);
        items.as_array().unwrap().clone()
    };
    let collect_labels = |items: &[Json]| join_fields(items, &["label"]);
    let dev_items = request_completions("dev.tfvars", "size = \"Standard_E\"", "Stan");
    let dev_labels = collect_labels(&dev_items);
    for expected in ["Standard_D2s_v5", "Standard_D4as_v5", "Standard_D4s_v99"] {
        assert!(dev_labels.contains(&expected.into()), "{dev_labels:?}");
    }
    for label in &dev_labels {
        assert!(label.starts_with("Standard_D"), "{label}");
        assert!(!label.contains('8'), "{label}");
    }
    let range = &dev_items[0]["textEdit"]["range"];
    assert_eq!([&range["start"]["character"], &range["end"]["character"]], [8, 18]);
    for (line, text_before_cursor) in [("size = \"Sta", "Sta"), ("size = \"", "\""), ("size = \"\"", "\"")] {
        assert_eq!(collect_labels(&request_completions("dev.tfvars", line, text_before_cursor)), dev_labels, "{line}");
    }
    let prod_labels = collect_labels(&request_completions("prod.tfvars", "size = \"Sta\"", "Sta"));
    assert!(prod_labels.contains(&"Standard_E64s_v5".into()));
    assert!(!prod_labels.contains(&"Standard_NC6".into()));
    assert!(request_completions("prod.tfvars", "use = \"Sta\"", "Sta").is_empty());
}

/// Returns the code action that adds an ignore comment for `diagnostic`, which is in the file at `path`.
fn find_ignore_action(client: &mut LspClient, path: &str, diagnostic: &Json) -> Json {
    let title_prefix = format!("Ignore {} ", expect_str(&diagnostic["code"]));
    let mut actions = client.request_code_actions(path, diagnostic["range"]["start"]["line"].as_u64().unwrap());
    actions.retain(|action| expect_str(&action["title"]).starts_with(&title_prefix));
    // If one ignore comment would suppress several findings, they share one action, whose first diagnostic may not be
    // `diagnostic`. `actions.first()` is the fallback for that case.
    let action = actions.iter().find(|action| action["diagnostics"][0] == *diagnostic).or(actions.first());
    action.unwrap_or_else(|| panic!("no ignore action in {path} for {diagnostic}")).clone()
}

#[test]
fn ignore_action_avoids_json_files_and_heredocs() {
    let pool_with_heredoc =
        format_aks_pool("a", "name = trimspace(<<-END\n    ${var.name}\n    END\n  )").replace('\n', "\r\n");
    let repository = TestRepository::with_files(&[
        ("main.tf", format!("{AKS_CLUSTER}variable \"name\" {{}}\n")),
        ("pool.tf", pool_with_heredoc),
        ("terraform.tfvars.json", "{\"name\": \"A-1\"}".into()),
    ]);
    let check_id = repository.run_analysis().analysis.findings[0].finding.check_id.clone();
    let mut client = start_server(&repository);
    let (path, diagnostics) =
        client.diagnostics.first_key_value().map(|(path, diagnostics)| (path.clone(), diagnostics.clone())).unwrap();
    let action = find_ignore_action(&mut client, &path, &diagnostics[0]);
    let (path, new_content) = client.apply_code_action(&action);
    assert!(
        new_content.contains(&format!("# poolint: ignore[{check_id}] TODO: give the reason\r\n")),
        "{path}: {new_content}"
    );
    assert!(client.list_diagnostics().is_empty(), "{new_content}");
}

/// Returns how many of `diagnostics_by_path` have `value` in the field `key`.
fn count_diagnostics(diagnostics_by_path: &BTreeMap<String, Vec<Json>>, key: &str, value: &str) -> usize {
    diagnostics_by_path.values().flatten().filter(|diagnostic| diagnostic[key] == value).count()
}

#[test]
fn ignore_action_suppresses_finding_with_valid_comment() {
    let mut action_count = 0;
    for case in load_cases().iter().step_by(4) {
        let repository = case.create_repository();
        let mut client = start_server(&repository);
        let original_diagnostics = client.diagnostics.clone();
        for (path, diagnostics) in &original_diagnostics {
            for diagnostic in diagnostics {
                let rule = expect_str(&diagnostic["code"]);
                if matches!(rule, "syntax-error" | "ignore-invalid") {
                    continue;
                }
                let message = expect_str(&diagnostic["message"]);
                let line = diagnostic["range"]["start"]["line"].as_u64().unwrap();
                let context = format!("{}: {rule} {path}:{line}", case.name);
                // A comment cannot be inserted into an encrypted file.
                if message.contains("is encrypted") {
                    assert_eq!(client.request_code_actions(path, line), Vec::<Json>::new(), "{context}");
                    continue;
                }
                let action = find_ignore_action(&mut client, path, diagnostic);
                let (edited_path, _) = client.apply_code_action(&action);
                let count_before = |key, value| count_diagnostics(&original_diagnostics, key, value);
                let count_after = |key, value| count_diagnostics(&client.diagnostics, key, value);
                // Counting by rule would fail, because ignoring one check may reveal another check of the same rule.
                assert!(count_after("message", message) < count_before("message", message), "{context}");
                assert!(count_after("code", "ignore-invalid") <= count_before("code", "ignore-invalid"), "{context}");
                client.close_document(&edited_path);
                action_count += 1;
            }
        }
    }
    assert!(action_count > 30, "only {action_count} actions were applied");
}

#[test]
fn quick_fix_edits_file_that_defines_value() {
    let main =
        format!("{AKS_CLUSTER}variable \"taints\" {{}}\n{}", format_aks_pool("apps", "node_taints = var.taints"));
    let var_file = "\u{feff}# ✓\r\n/* 😀 */ taints = [\"c=b:NoSchedule\", \"a=b:NO_SCHEDULE\"]\r\n".to_owned();
    let repository = TestRepository::with_files(&[("main.tf", &main), ("my envs/prod.tfvars", &var_file)]);
    let mut client = start_server(&repository);
    assert!(client.request_code_actions("my envs/prod.tfvars", 0).is_empty());
    let actions = client.request_code_actions("my envs/prod.tfvars", 1);
    assert!(expect_str(&actions[0]["title"]).starts_with("Fix taint-invalid: "));
    assert_eq!(actions[0]["isPreferred"], true);
    let (_, new_content) = client.apply_code_action(&actions[0]);
    assert_eq!(new_content, var_file.trim_start_matches('\u{feff}').replace("NO_SCHEDULE", "NoSchedule"));
    assert!(client.list_diagnostics().is_empty());
}
