//! Document synchronization, file watching, workspace folders, position encodings and invalid messages.

use std::fs;

use serde_json::json;

use super::{format_root_with_name_variable, spawn_server, start_server};
use crate::support::lsp_client::LspClient;
use crate::support::{AKS_CLUSTER, NO_FINDINGS, TestRepository, assert_contains, format_aks_pool};

const VALID_NAME: &str = "name = \"apps\"\n";
const INVALID_NAME: &str = "name = \"Apps-1\"\n";

/// Creates a repository whose node pool takes its name from `prod.tfvars`, which has the content `var_file`.
fn create_repository(var_file: &str) -> TestRepository {
    TestRepository::with_files(&[("main.tf", format_root_with_name_variable()), ("prod.tfvars", var_file.into())])
}

#[test]
fn open_document_overrides_file_on_disk_until_closed() {
    let repository = create_repository(VALID_NAME);
    let mut client = start_server(&repository);
    assert_eq!(client.open_document("prod.tfvars", VALID_NAME).wait_until_idle().list_diagnostics(), NO_FINDINGS);
    assert_eq!(
        client.change_document("prod.tfvars", INVALID_NAME).wait_until_idle().list_diagnostics(),
        ["pool-name-invalid prod.tfvars:0:7"]
    );
    let diagnostic = &client.diagnostics["prod.tfvars"][0];
    assert_eq!(diagnostic["severity"], json!(1));
    assert_eq!(diagnostic["range"]["end"]["character"], json!(15));
    assert!(
        diagnostic["message"].as_str().unwrap().contains("(in environment prod) [aks-pool-name]\nhelp: "),
        "{diagnostic}"
    );
    let related = diagnostic["relatedInformation"].as_array().unwrap().iter().map(|related| &related["location"]);
    let mut related_lines = related
        .map(|location| format!("{}:{}", client.uri_to_path(&location["uri"]), location["range"]["start"]["line"]));
    assert!(related_lines.any(|line| line == "main.tf:11"));
    assert_eq!(client.change_document("prod.tfvars", VALID_NAME).wait_until_idle().list_diagnostics(), NO_FINDINGS);
    assert_eq!(client.change_document("prod.tfvars", INVALID_NAME).wait_until_idle().list_diagnostics().len(), 1);
    assert_eq!(client.close_document("prod.tfvars").wait_until_idle().list_diagnostics(), NO_FINDINGS);
    assert_eq!(client.published_paths, ["prod.tfvars"; 4]);
    assert_eq!(client.error_messages, Vec::<String>::new());
}

#[test]
fn edit_publishes_diagnostics_only_for_affected_file() {
    let inline_name = |text: &str| text.replace("= var.name", "= \"apps\"");
    let other_root = format!("{AKS_CLUSTER}{}", format_aks_pool("a", INVALID_NAME));
    let repository = TestRepository::with_files(&[
        ("a/main.tf", inline_name(&format_root_with_name_variable())),
        ("a/prod.tfvars", INVALID_NAME.into()),
        ("b/b.tf", other_root),
    ]);
    let mut client = start_server(&repository);
    client.open_document("a/main.tf", &format_root_with_name_variable()).wait_until_idle();
    assert_eq!(client.list_diagnostics(), ["pool-name-invalid a/prod.tfvars:0:7", "pool-name-invalid b/b.tf:9:9"]);
    client
        .change_document("a/main.tf", &format!("{}# a comment\n", format_root_with_name_variable()))
        .wait_until_idle();
    client.change_document("a/main.tf", &inline_name(&format_root_with_name_variable())).wait_until_idle();
    assert_eq!(client.published_paths, ["b/b.tf", "a/prod.tfvars", "a/prod.tfvars"]);
    assert_eq!(client.list_diagnostics().len(), 1);
}

#[test]
fn rapid_edits_end_with_diagnostics_of_last_version() {
    let repository = create_repository(VALID_NAME);
    let mut client = start_server(&repository);
    client.open_document("prod.tfvars", VALID_NAME);
    for blank_line_count in 1..=200 {
        client.change_document("prod.tfvars", &format!("{}{INVALID_NAME}", "\n".repeat(blank_line_count)));
    }
    assert_eq!(client.wait_until_idle().list_diagnostics(), ["pool-name-invalid prod.tfvars:200:7"]);
}

#[test]
fn changes_on_disk_update_diagnostics_without_notification() {
    let repository = create_repository(VALID_NAME);
    let mut client = start_server(&repository);
    repository.write_file("prod.tfvars", INVALID_NAME);
    client.wait_until(|client| client.list_diagnostics() == ["pool-name-invalid prod.tfvars:0:7"]);
    fs::rename(repository.dir.join("prod.tfvars"), repository.dir.join("test.tfvars")).unwrap();
    client.wait_until(|client| client.list_diagnostics() == ["pool-name-invalid test.tfvars:0:7"]);
    fs::remove_file(repository.dir.join("test.tfvars")).unwrap();
    client.wait_until(|client| client.list_diagnostics().is_empty());
    repository.write_file(
        ".draft/main.tf",
        format!("{AKS_CLUSTER}{}", format_aks_pool("a", "name = trimspace(file(\"name.txt\"))")),
    );
    repository.write_file(".draft/name.txt", "A-1");
    fs::rename(repository.dir.join(".draft"), repository.dir.join("new")).unwrap();
    client.wait_until(|client| client.list_diagnostics().len() == 1);
    repository.write_file("new/name.txt", "apps");
    client.wait_until(|client| client.list_diagnostics().is_empty());
}

#[test]
fn document_is_checked_without_file_on_disk_or_workspace_folder() {
    let repository = create_repository(VALID_NAME);
    let mut client = start_server(&repository);
    assert_eq!(
        client.open_document("envs/test.tfvars", INVALID_NAME).wait_until_idle().list_diagnostics(),
        ["pool-name-invalid envs/test.tfvars:0:7"]
    );
    assert_eq!(client.close_document("envs/test.tfvars").wait_until_idle().list_diagnostics(), NO_FINDINGS);
    let mut client = spawn_server(&repository).initialize_session(&[], json!({}));
    assert_eq!(
        client.open_document("more.tf", &format_aks_pool("b", INVALID_NAME)).wait_until_idle().list_diagnostics(),
        ["pool-name-invalid more.tf:2:9"]
    );
    assert_eq!(client.close_document("more.tf").wait_until_idle().list_diagnostics(), NO_FINDINGS);
}

#[test]
fn columns_use_negotiated_position_encoding() {
    let text = "# é\r\n\r\n/* é😀 */ name = \"Apps-1\"\r\n";
    let repository = create_repository(&format!("\u{feff}{INVALID_NAME}"));
    for (client_encodings, expected_encoding, column, bom_length) in
        [(json!(null), "utf-16", 17, 1), (json!(["utf-16", "utf-8"]), "utf-8", 20, 3)]
    {
        let mut client = spawn_server(&repository)
            .initialize_session(&[""], json!({"general": {"positionEncodings": client_encodings}}));
        assert_eq!(client.server_capabilities["positionEncoding"], expected_encoding);
        assert_eq!(client.list_diagnostics(), ["pool-name-invalid prod.tfvars:0:7"]);
        client.open_document("prod.tfvars", &repository.read_file("prod.tfvars")).wait_until_idle();
        assert_eq!(client.list_diagnostics(), [format!("pool-name-invalid prod.tfvars:0:{}", 7 + bom_length)]);
        client.change_document("prod.tfvars", text).wait_until_idle();
        assert_eq!(client.list_diagnostics(), [format!("pool-name-invalid prod.tfvars:2:{column}")]);
        assert_eq!(client.diagnostics["prod.tfvars"][0]["range"]["end"], json!({"line": 2, "character": column + 8}));
    }
}

#[test]
fn workspace_folders_with_special_characters_can_be_added_and_removed() {
    let first_dir = "my clusters #1";
    let second_dir = "ünï 100%";
    let repository = TestRepository::new();
    for dir in [first_dir, second_dir] {
        repository.write_file(&format!("{dir}/main.tf"), format_root_with_name_variable());
        repository.write_file(&format!("{dir}/a b.tfvars"), INVALID_NAME);
    }
    let format_diagnostic = |dir| format!("pool-name-invalid {dir}/a b.tfvars:0:7");
    let mut client = spawn_server(&repository).initialize_session(&[first_dir], json!({}));
    assert_eq!(client.list_diagnostics(), [format_diagnostic(first_dir)]);
    let change_workspace_folders = |client: &mut LspClient, added: &[&str], removed: &[&str]| {
        let event =
            json!({"added": client.make_workspace_folders(added), "removed": client.make_workspace_folders(removed)});
        client.send_notification("workspace/didChangeWorkspaceFolders", json!({"event": event}));
        client.wait_until_idle().list_diagnostics()
    };
    assert_eq!(
        change_workspace_folders(&mut client, &[second_dir], &[]),
        [format_diagnostic(first_dir), format_diagnostic(second_dir)]
    );
    assert_eq!(change_workspace_folders(&mut client, &[], &[first_dir]), [format_diagnostic(second_dir)]);
    assert_eq!(
        client.open_document(&format!("{second_dir}/a b.tfvars"), VALID_NAME).wait_until_idle().list_diagnostics(),
        NO_FINDINGS
    );
}

#[cfg(unix)]
#[test]
fn diagnostics_use_symlink_path_that_client_opened() {
    let repository = TestRepository::with_files(&[
        ("real/main.tf", format_root_with_name_variable()),
        ("real/prod.tfvars", INVALID_NAME.into()),
    ]);
    std::os::unix::fs::symlink("real", repository.dir.join("link")).unwrap();
    let mut client = spawn_server(&repository).initialize_session(&["link"], json!({}));
    assert_eq!(client.list_diagnostics(), ["pool-name-invalid link/prod.tfvars:0:7"]);
    assert_eq!(client.open_document("link/prod.tfvars", VALID_NAME).wait_until_idle().list_diagnostics(), NO_FINDINGS);
    client.close_document("link/prod.tfvars").open_document("real/prod.tfvars", INVALID_NAME).wait_until_idle();
    assert_eq!(client.list_diagnostics(), ["pool-name-invalid real/prod.tfvars:0:7"]);
}

#[test]
fn invalid_messages_do_not_stop_server() {
    let repository = create_repository(VALID_NAME);
    let mut client = spawn_server(&repository);
    let get_error_code = |client: &mut LspClient, method, params| client.send_request(method, params).unwrap_err().code;
    assert_eq!(get_error_code(&mut client, "textDocument/hover", json!({})), -32002);
    assert_eq!(get_error_code(&mut client, "initialize", json!(7)), -32602);
    let mut client = client.initialize_session(&[""], json!({}));
    assert_eq!(get_error_code(&mut client, "initialize", json!({"capabilities": {}})), -32600);
    assert_eq!(get_error_code(&mut client, "textDocument/rename", json!({})), -32601);
    assert_eq!(get_error_code(&mut client, "textDocument/hover", json!({"position": -1})), -32602);
    client.send_bytes(b"Content-Length: 5\r\n\r\n{\"a\":");
    client.send_notification("textDocument/didOpen", json!([]));
    let untitled_document = json!({"uri": "untitled:1", "languageId": "terraform", "version": 1, "text": "a {"});
    client.send_notification("textDocument/didOpen", json!({"textDocument": untitled_document}));
    assert_eq!(
        client.close_document("main.tf").request_at_position("textDocument/hover", "main.tf", [u32::MAX; 2]),
        json!(null)
    );
    assert_contains(&client.error_messages[0], "-32700");
    assert_contains(&client.error_messages[1], "didOpen");
    assert_eq!(client.open_document("prod.tfvars", INVALID_NAME).wait_until_idle().list_diagnostics().len(), 1);
    client.send_request("shutdown", json!(null)).unwrap();
    assert_eq!(get_error_code(&mut client, "textDocument/hover", json!({})), -32600);
    client.send_notification("exit", json!(null));
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}
