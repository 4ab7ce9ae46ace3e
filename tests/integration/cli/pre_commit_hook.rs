//! The pre-commit hook: which files trigger it, and which root modules they select.

use regex::Regex;

use crate::support::{
    CommandOutput, TestRepository, assert_contains, format_aks_pool, get_findings, join_fields, read_project_file,
};

#[test]
fn hook_pattern_matches_every_file_type_that_poolint_reads() {
    let hook_definitions = read_project_file(".pre-commit-hooks.yaml");
    let pattern =
        Regex::new(hook_definitions.lines().find_map(|line| line.strip_prefix("  files: ")).unwrap()).unwrap();
    let evaluated_paths =
        "a.tf a.tofu a.tf.json a/b.tfvars a.tfvars.json .poolint.hcl a/.poolint.hcl a.yaml a.yml a.csv a.tftpl";
    let scanned_paths = "root.hcl a/terragrunt.hcl.json a.tf.j2 a.tfvars.gpg a.yaml.gotmpl a/pools.sh";
    for path in evaluated_paths.split(' ').chain(scanned_paths.split(' ')) {
        assert!(pattern.is_match(path), "{path}");
    }
    for path in ["README.md", "a.tfstate", ".terraform.lock.hcl"] {
        assert!(!pattern.is_match(path), "{path}");
    }
}

#[test]
fn changed_files_select_only_their_root_modules() {
    let repository = TestRepository::with_files(&[
        ("a/main.tf", "variable \"name\" {}\n".to_owned() + &format_aks_pool("a", "name = var.name")),
        ("a/prod.tfvars", "name = \"A\"".into()),
        ("b/main.tf", format_aks_pool("b", "name = yamldecode(file(\"../data/b.yaml\")).name")),
        ("data/b.yaml", "name: B".into()),
        ("data/other.yaml", "{ not yaml".into()),
        (".github/workflows/ci.yml", String::new()),
    ]);
    let mut unrelated_paths = vec!["data/other.yaml", ".github/workflows/ci.yml"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("missing.json", repository.dir.join("dangling.json")).unwrap();
        unrelated_paths.push("dangling.json");
    }
    for (changed_paths, expected_roots) in
        [(&[][..], &[] as &[&str]), (&["a/prod.tfvars"], &["a"]), (&["data/b.yaml"], &["b"])]
    {
        let report = repository
            .run_poolint(&[&["check", "--format", "json"], changed_paths, &unrelated_paths].concat())
            .to_json();
        assert_eq!(join_fields(get_findings(&report), &["root"]), expected_roots, "{changed_paths:?}: {report}");
        assert_eq!(report["summary"]["roots"], expected_roots.len(), "{changed_paths:?}: {report}");
    }
}

/// Runs `git` in `repository` with the space-separated `arguments`.
fn run_git(repository: &TestRepository, arguments: &str) {
    let config_options = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    let mut git = std::process::Command::new("git");
    // If the tests run inside a git hook, `GIT_DIR` and `GIT_INDEX_FILE` point at poolint's own repository.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    let output = git.args(config_options).args(arguments.split(' ')).current_dir(&repository.dir).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn default_hook_checks_commit_that_deletes_var_file() {
    let hook_definitions = read_project_file(".pre-commit-hooks.yaml");
    let default_hook = hook_definitions.split("\n- id:").next().unwrap();
    assert_contains(default_hook, "always_run: true");
    let entry = default_hook.lines().find_map(|line| line.strip_prefix("  entry: poolint ")).unwrap();
    let repository = TestRepository::with_files(&[
        (
            "a/main.tf",
            "variable \"name\" { default = \"A\" }\nprovider \"azurerm\" {}\n".to_owned()
                + &format_aks_pool("a", "name = var.name"),
        ),
        ("a/terraform.tfvars", "name = \"a\"".into()),
        ("b/main.tf", format_aks_pool("b", "name = \"b\"")),
        ("failing/main.tf", format_aks_pool("c", "name = \"C\"")),
        ("README.md", String::new()),
    ]);
    let create_hook_command = |files: &[&str]| {
        let mut command = repository.create_command(&entry.split(' ').collect::<Vec<_>>());
        command.args(files).env_remove("PRE_COMMIT_FROM_REF");
        command
    };
    for arguments in ["init -q", "add -A", "commit -qm first", "rm -q README.md"] {
        run_git(&repository, arguments);
    }
    assert_eq!(CommandOutput::capture_output(&mut create_hook_command(&[])).exit_code, 0);
    assert_eq!(CommandOutput::capture_output(&mut create_hook_command(&["b/main.tf"])).exit_code, 0);

    run_git(&repository, "rm -q a/terraform.tfvars");
    for files in [&[][..], &["b/main.tf"]] {
        assert!(
            CommandOutput::capture_output(&mut create_hook_command(files)).stdout.contains("a/main.tf"),
            "{files:?}"
        );
    }
    run_git(&repository, "commit -qm second");
    let revisions = [("PRE_COMMIT_FROM_REF", "HEAD~"), ("PRE_COMMIT_TO_REF", "HEAD")];
    assert_contains(&CommandOutput::capture_output(create_hook_command(&[]).envs(revisions)).stdout, "a/main.tf");
}
