//! No var file, root module or directory with node pool settings is skipped silently.

use crate::support::{
    NO_FINDINGS, REPORT_FORMATS, TestRepository, assert_contains, assert_not_contains, expect_str, get_findings,
    join_fields,
};

/// A root module with one node pool, which uses the variables `taints` and `region`.
const POOL_ROOT: &str = r#"variable "taints" { default = [] }
variable "region" { default = "eastus" }
resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  name                  = "apps"
  kubernetes_cluster_id = "cluster"
  vm_size               = "Standard_D4s_v5"
  node_taints           = var.taints
  tags                  = { region = var.region }
}
"#;
/// A root module without node pools, which also declares `region`.
const DNS_ROOT: &str = "variable \"region\" {}\nvariable \"zone\" {}\nvariable \"ttl\" {}\nvariable \"owner\" {}\n";
const INVALID_TAINT: &str = "taints = [\"use=apps:Bogus\"]\n";
const NO_TAINTS: &str = "taints = []\n";
const VM_SIZE_POLICY: &str = "vm_sizes \"approved\" { allow = [\"Standard_D*\"] }\n";
const GIT_CRYPT_CONTENT: &str = "\0GITCRYPT\0ciphertext";

/// Analyzes `paths` in `repository`, and returns each finding as `severity rule file:line`.
fn list_findings(repository: &TestRepository, paths: &[&str]) -> Vec<String> {
    let analyzed = repository
        .run_analysis_with_options(|options| options.selection.paths = paths.iter().map(Into::into).collect());
    let report = analyzed.to_json();
    let severities = get_findings(&report).iter().map(|finding| expect_str(&finding["severity"]));
    severities
        .zip(analyzed.list_finding_locations())
        .map(|(severity, location)| format!("{severity} {location}"))
        .collect()
}

/// Returns each finding in a repository of `files` as `severity rule file:line`.
fn check_files(files: &[(&str, &str)]) -> Vec<String> {
    list_findings(&TestRepository::with_files(files), &[])
}

/// Returns the root module and environment of each node pool in `repository`, as `root environment`.
fn list_environments(repository: &TestRepository) -> Vec<String> {
    join_fields(&repository.run_analysis().list_pools(), &["root", "environment"])
}

#[test]
fn var_file_with_syntax_error_is_an_error() {
    let utf16: Vec<u8> = "\u{feff}taints = []\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let contents: [&[u8]; 4] = [
        b"taints = [\"a=${b}:NoSchedule\" \"c=d:NoSchedule\"]\n",
        b"<<<<<<< HEAD\ntaints = []\n=======\ntaints = [\"a=b:NoSchedule\"]\n>>>>>>> topic\n",
        b"taints = [\n",
        &utf16,
    ];
    for path in ["terraform.tfvars", "prod.tfvars", "envs/prod.tfvars"] {
        for content in contents {
            let repository = TestRepository::with_files(&[("main.tf", POOL_ROOT.as_bytes()), (path, content)]);
            let expected = [format!("error syntax-error {path}:1")];
            assert_eq!(list_findings(&repository, &[]), expected, "{}", String::from_utf8_lossy(content));
            assert_eq!(list_findings(&repository, &[path]), expected);
        }
    }
}

#[test]
fn encrypted_or_templated_var_file_is_unchecked_and_not_printed() {
    for (content, expected_cause) in [
        (GIT_CRYPT_CONTENT, "git-crypt"),
        ("$ANSIBLE_VAULT;1.1;AES256;ciphertext\n3132\n", "Ansible Vault"),
        ("age-encryption.org/v1\n-> X25519 ciphertext\n", "encrypted with age"),
        ("-----BEGIN PGP MESSAGE-----\n\nciphertext\n", "GnuPG"),
        ("U2FsdGVkX1ciphertext\n", "transcrypt"),
        ("{\"data\": \"ENC[AES256_GCM,data:ciphertext]\", \"sops\": {}}", "SOPS"),
        ("\u{85}\u{1}\u{c}\u{3}ciphertext", "encrypted or binary"),
        ("ciphertextAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA+/==\n", "encrypted or binary"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"),
        ("region = \"ciphertext\"\ntaints = {{ taints | to_json }}\n", "template"),
        ("{% if prod %}\ntaints = []\n{% endif %}\n", "template"),
        ("taints = ${TAINTS}\n", "template"),
        ("taints = #{Taints}#\n", "template"),
        ("taints = [\"#{Taint}#\"]\n", "template"),
    ] {
        for path in ["terraform.tfvars", "prod.tfvars"] {
            let repository = TestRepository::with_files(&[("main.tf", POOL_ROOT), (path, content)]);
            assert_eq!(list_findings(&repository, &[]), [format!("warning pools-unchecked {path}:1")], "{content}");
            let output = repository.run_analysis().render_pretty();
            assert_contains(&output, expected_cause);
            assert_not_contains(&output, "ciphertext");
        }
    }
}

#[test]
fn ignore_comment_on_first_line_applies_to_templated_var_file() {
    let template = "# poolint: ignore[pools-unchecked] rendered in CI\ntaints = {{ taints }}\n";
    assert_eq!(check_files(&[("main.tf", POOL_ROOT), ("prod.tfvars", template)]), NO_FINDINGS);
}

#[test]
fn encrypted_var_file_is_reported_once_under_a_policy() {
    let repository = TestRepository::with_files(&[
        ("main.tf", POOL_ROOT),
        ("prod.tfvars", GIT_CRYPT_CONTENT),
        (".poolint.hcl", VM_SIZE_POLICY),
    ]);
    assert_eq!(list_findings(&repository, &[]), ["error policy-undecided prod.tfvars:1"]);
    repository
        .write_file(".poolint.hcl", format!("{VM_SIZE_POLICY}rule \"policy-undecided\" {{ severity = \"off\" }}"));
    assert_eq!(list_findings(&repository, &[]), ["error pools-unchecked prod.tfvars:1"]);
}

#[test]
fn encrypted_var_file_does_not_hide_other_var_files() {
    for (plain_path, encrypted_path) in [
        ("terraform.tfvars", "secret.tfvars"),
        ("terraform.tfvars", "secret.auto.tfvars"),
        ("common.tfvars", "secret.tfvars"),
        ("prod.tfvars", "secret.tfvars"),
        ("envs/prod/terraform.tfvars", "envs/prod/z.auto.tfvars"),
    ] {
        let mut actual =
            check_files(&[("main.tf", POOL_ROOT), (plain_path, INVALID_TAINT), (encrypted_path, GIT_CRYPT_CONTENT)]);
        actual.sort();
        assert_eq!(
            actual,
            [format!("error taint-invalid {plain_path}:1"), format!("warning pools-unchecked {encrypted_path}:1")]
        );
    }
}

#[test]
fn sops_json_is_reported_only_if_a_pool_input_is_encrypted() {
    let check_values = |members: &str| {
        let json = format!(r#"{{{members}, "sops": {{"mac": "ENC[AES256_GCM,data:abc]"}}}}"#);
        check_files(&[("main.tf", POOL_ROOT), ("prod.tfvars.json", &json)])
    };
    assert_eq!(
        check_values(r#""taints": ["ENC[AES256_GCM,data:abc]"]"#),
        ["warning pools-unchecked prod.tfvars.json:1"]
    );
    let members = r#""taints": ["use=apps:Bogus"], "region": "ENC[AES256_GCM,data:abc]""#;
    assert_eq!(check_values(members), ["error taint-invalid prod.tfvars.json:1"]);
}

#[test]
fn unreadable_var_file_that_affects_no_pool_is_not_reported() {
    let network = "variable \"space\" {}\nresource \"azurerm_virtual_network\" \"a\" { address_space = var.space }";
    for (path, content) in [
        ("network/secret.tfvars", GIT_CRYPT_CONTENT),
        ("aks/backend.tfvars", GIT_CRYPT_CONTENT),
        ("aks/sample.tfvars", "taints = <fill in>"),
        ("aks/prod.tfvars", "region = \"#{Region}#\""),
    ] {
        let files = [("aks/main.tf", POOL_ROOT), ("network/main.tf", network), (path, content)];
        assert_eq!(check_files(&files), NO_FINDINGS, "{path}");
    }
}

#[test]
fn var_file_with_undeclared_variables_is_checked() {
    let var_file = format!("{INVALID_TAINT}removed = 1\nrenamed = 2\n");
    assert_eq!(
        check_files(&[("main.tf", POOL_ROOT), ("prod.tfvars", &var_file)]),
        ["error taint-invalid prod.tfvars:1"]
    );
    let repository = TestRepository::with_files(&[
        ("aks/main.tf", POOL_ROOT),
        ("envs/dev.tfvars", NO_TAINTS),
        ("envs/prod.tfvars", &var_file),
    ]);
    for path in [".", "aks", "envs/prod.tfvars"] {
        assert_eq!(list_findings(&repository, &[path]), ["error taint-invalid envs/prod.tfvars:1"], "{path}");
    }
}

#[test]
fn shared_var_file_also_matches_root_that_declares_half_of_its_variables() {
    let var_file = format!("{INVALID_TAINT}region = \"eastus\"\nzone = \"example.com\"\nttl = 300\n");
    let repository = TestRepository::with_files(&[
        ("aks/main.tf", POOL_ROOT),
        ("dns/main.tf", DNS_ROOT),
        ("envs/prod.tfvars", &var_file),
    ]);
    for path in [".", "aks", "envs/prod.tfvars"] {
        assert_eq!(list_findings(&repository, &[path]), ["error taint-invalid envs/prod.tfvars:1"], "{path}");
    }
    // The root module `aks` now declares fewer than half of the file's variables.
    repository.write_file("envs/prod.tfvars", var_file + "owner = \"platform\"\n");
    for path in [".", "envs/prod.tfvars"] {
        assert_eq!(list_findings(&repository, &[path]), ["warning pools-unchecked envs/prod.tfvars:1"], "{path}");
    }
}

#[test]
fn var_file_that_no_environment_block_lists_is_unchecked() {
    let config = "root \"aks\" {\n  environment \"dev\" { var_files = [\"../envs/dev.tfvars\"] }\n}\n";
    let repository = TestRepository::with_files(&[
        (".poolint.hcl", config),
        ("aks/main.tf", POOL_ROOT),
        ("envs/dev.tfvars", NO_TAINTS),
        ("envs/prod.tfvars", INVALID_TAINT),
        ("envs/tags.tfvars", "region = \"westus\""),
    ]);
    for path in [".", "aks", "envs/prod.tfvars"] {
        assert_eq!(list_findings(&repository, &[path]), ["warning pools-unchecked envs/prod.tfvars:1"], "{path}");
    }
    repository.write_file(
        "envs/prod.tfvars",
        format!("# poolint: ignore[pools-unchecked] not deployed yet\n{INVALID_TAINT}"),
    );
    assert_eq!(list_findings(&repository, &[]), NO_FINDINGS);
}

#[test]
fn unused_var_file_is_reported_only_if_it_sets_pool_inputs() {
    let check_unused = |path, var_file| check_files(&[("aks/main.tf", POOL_ROOT), (path, var_file)]);
    let expected = ["warning pools-unchecked envs/prod.tfvars:2"];
    assert_eq!(check_unused("envs/prod.tfvars", "a = 1\ntaints = []\nb = 2"), expected);
    assert_eq!(check_unused("envs/prod.tfvars", "a = 1\nclusters = { a = { node_pools = [{ size = 1 }] } }"), expected);
    assert_eq!(check_unused("envs/prod.tfvars", "a = 1\nregion = \"westus\"\nnum_node_groups = 2"), NO_FINDINGS);
    assert_eq!(
        check_unused("envs/test/a.tfvars", "a = 1\ntaints = []\nb = 2"),
        ["warning pools-unchecked envs/test/a.tfvars:2"]
    );
    assert_eq!(check_unused("tests/fixtures/prod.tfvars", "a = 1\ntaints = []\nb = 2"), NO_FINDINGS);
}

#[test]
fn config_in_root_module_does_not_exclude_var_files_outside_it() {
    let repository = TestRepository::with_files(&[
        ("live/main.tf", POOL_ROOT),
        ("live/.poolint.hcl", VM_SIZE_POLICY),
        ("envs/prod.tfvars", INVALID_TAINT),
    ]);
    for path in [".", "live", "live/main.tf", "envs/prod.tfvars"] {
        assert_eq!(list_findings(&repository, &[path]), ["error taint-invalid envs/prod.tfvars:1"], "{path}");
    }
    repository.write_file("other/.poolint.hcl", "not a config");
    repository.write_file("unrelated/main.tf", "resource \"azurerm_subnet\" \"a\" {");
    assert_eq!(list_findings(&repository, &["live"]), ["error taint-invalid envs/prod.tfvars:1"]);
}

#[test]
fn environment_blocks_of_nested_config_apply_to_var_files_outside_it() {
    let config = "root \".\" {\n  environment \"dev\" { var_files = [\"../envs/dev.tfvars\"] }\n}\n";
    let repository = TestRepository::with_files(&[
        ("live/.poolint.hcl", config),
        ("live/main.tf", POOL_ROOT),
        ("envs/dev.tfvars", NO_TAINTS),
        ("envs/prod.tfvars", INVALID_TAINT),
    ]);
    for path in [".", "live", "envs/prod.tfvars"] {
        assert_eq!(list_findings(&repository, &[path]), ["warning pools-unchecked envs/prod.tfvars:1"], "{path}");
    }
}

#[test]
fn child_module_with_var_files_is_also_root_module() {
    let caller = "module \"stack\" { source = \"../../stack\" }";
    for (caller_path, var_file_path) in [
        ("examples/basic/main.tf", "stack/envs/prod.tfvars"),
        ("examples/basic/main.tf", "stack/terraform.tfvars"),
        ("tests/basic/main.tf", "envs/prod.tfvars"),
        ("live/east/main.tf", "stack/prod.tfvars"),
    ] {
        let repository = TestRepository::with_files(&[
            ("stack/main.tf", POOL_ROOT),
            (caller_path, caller),
            (var_file_path, INVALID_TAINT),
        ]);
        for path in [".", "stack/main.tf", var_file_path] {
            assert_eq!(
                list_findings(&repository, &[path]),
                [format!("error taint-invalid {var_file_path}:1")],
                "{path}"
            );
        }
    }
    for var_file_path in ["stack/terraform.tfvars", "stack/tests/invalid.tfvars"] {
        let files = [("stack/main.tf", POOL_ROOT), ("live/east/main.tf", caller), (var_file_path, INVALID_TAINT)];
        assert_eq!(check_files(&files), NO_FINDINGS, "{var_file_path}");
    }
}

#[test]
fn shared_var_file_is_environment_if_all_other_var_files_override_it() {
    let files = [("main.tf", POOL_ROOT), ("envs/dev.tfvars", NO_TAINTS), ("envs/prod.tfvars", NO_TAINTS)];
    let repository = TestRepository::with_files(&files);
    repository.write_file("envs/shared.tfvars", INVALID_TAINT);
    assert_eq!(list_environments(&repository), [". dev", ". prod", ". shared"]);
    repository.write_file("envs/shared.tfvars", "region = \"westus\"");
    assert_eq!(list_environments(&repository), [". dev", ". prod"]);
}

#[test]
fn var_file_matches_root_module_named_in_its_stem() {
    let repository = TestRepository::with_files(&[("README.md", "")]);
    let names = ["aks", "aks-east", "aks1", "aks10"];
    for name in names {
        repository.write_file(&format!("stacks/{name}/terraform/main.tf"), POOL_ROOT);
        repository.write_file(&format!("vars/{name}-prod.tfvars"), NO_TAINTS);
    }
    let mut actual = list_environments(&repository);
    actual.sort_by_key(String::len);
    assert_eq!(actual, ["aks", "aks1", "aks10", "aks-east"].map(|name| format!("stacks/{name}/terraform {name}-prod")));
}

#[test]
fn hidden_var_files_and_directories_are_checked() {
    for path in [".prod.auto.tfvars", ".auto.tfvars", ".prod.tfvars", ".envs/prod.tfvars"] {
        let expected = [format!("error taint-invalid {path}:1")];
        assert_eq!(check_files(&[("main.tf", POOL_ROOT), (path, INVALID_TAINT)]), expected);
    }
    let files = [(".infra/aks/main.tf", POOL_ROOT), (".infra/aks/terraform.tfvars", INVALID_TAINT)];
    assert_eq!(check_files(&files), ["error taint-invalid .infra/aks/terraform.tfvars:1"]);
}

#[test]
fn caches_and_worktrees_are_not_searched() {
    for (dir, marker_file) in [
        (".terraform/modules/aks", "README"),
        (".terragrunt-cache/abc", "README"),
        (".external_modules/aks", "README"),
        (".python", "pyvenv.cfg"),
        (".build", "CACHEDIR.TAG"),
        (".branches/topic", ".git"),
    ] {
        let repository = TestRepository::with_files(&[(format!("{dir}/{marker_file}").as_str(), "")]);
        repository.write_file(&format!("{dir}/aks/main.tf"), POOL_ROOT);
        assert_eq!(list_environments(&repository), Vec::<String>::new(), "{dir}");
    }
}

#[cfg(unix)]
#[test]
fn unreadable_directory_fails_the_run_in_every_format() {
    let repository = TestRepository::with_files(&[("main.tf", POOL_ROOT)]);
    repository.create_unreadable_directory();
    for format in REPORT_FORMATS {
        let output = repository.run_poolint(&["--format", format]);
        assert_eq!(output.exit_code, 1, "{format}: {}", output.stderr);
        assert!(output.stdout.contains("pools-unchecked"), "{format}: {}", output.stderr);
    }
}
