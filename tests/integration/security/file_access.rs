//! poolint opens no special file, nothing under `.git`, and nothing outside the repository.

#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{AKS_CLUSTER, TestRepository, assert_contains, assert_not_contains, format_aks_pool};

fn format_cluster_with_pool(arguments: &str) -> String {
    format!("{AKS_CLUSTER}{}", format_aks_pool("apps", arguments))
}

fn create_fifo(path: &Path) {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn symlink_loop_and_fifo_are_reported_without_being_opened() {
    let repository = TestRepository::with_files(&[("root/main.tf", AKS_CLUSTER)]);
    let root_dir = repository.dir.join("root");
    symlink("loop.tf", root_dir.join("loop.tf")).unwrap();
    symlink(".", root_dir.join("directory")).unwrap();
    create_fifo(&root_dir.join("pipe.tf"));
    assert_eq!(
        repository.run_analysis().list_finding_locations(),
        ["syntax-error root/loop.tf:1", "syntax-error root/pipe.tf:1"]
    );
}

#[test]
fn file_outside_repository_is_never_read() {
    let other_repository = TestRepository::with_files(&[
        ("secret.txt", "Hunter 2"),
        ("secret.tfvars", "name = \"Hunter 2\""),
        ("module/notes.txt", "Hunter 2"),
        ("module/main.tf", "output \"notes\" { value = file(\"${path.module}/notes.txt\") }"),
    ]);
    let external_dir = other_repository.dir.to_str().unwrap();
    let expressions = [
        format!("file(\"{external_dir}/secret.txt\")"),
        format!("file(\"../../../../../../../../..{external_dir}/secret.txt\")"),
        format!("templatefile(\"{external_dir}/secret.txt\", {{}})"),
        format!("join(\" \", fileset(\"{external_dir}\", \"*\"))"),
        "file(\"link.txt\")".into(),
        "join(\" \", fileset(\".\", \"linked/*\"))".into(),
        "module.external.notes".into(),
        "var.name".into(),
    ];
    for expression in expressions {
        let main = format!(
            "variable \"name\" {{}}\nmodule \"external\" {{ source = \"{external_dir}/module\" }}\n{}",
            format_cluster_with_pool(&format!("name = {expression}"))
        );
        let repository = TestRepository::with_files(&[("main.tf", main)]);
        for (target, link) in [
            ("secret.txt", "link.txt"),
            ("secret.txt", "link.tf"),
            ("secret.tfvars", "terraform.tfvars"),
            ("", "linked"),
        ] {
            symlink(other_repository.dir.join(target), repository.dir.join(link)).unwrap();
        }
        let combined_output =
            repository.run_poolint(&["--show-undecided"]).stdout + &repository.run_poolint(&["pools"]).stdout;
        assert!(!combined_output.contains("Hunter"), "{expression}: {combined_output}");
        assert!(!combined_output.contains("secret.tfvars"), "{expression}: {combined_output}");
    }
}

#[test]
fn symlink_to_outside_repository_is_rejected_for_every_path_argument() {
    let secret = "Hunter2 = {\n";
    let other_repository = TestRepository::with_files(&[
        ("secret", secret.into()),
        ("external.tf", format_cluster_with_pool("name = \"Hunter2\"")),
    ]);
    let config = "root \".\" {\n  environment \"a\" { var_files = [\"values.hcl\"] }\n}\n";
    let invocations: [(&str, &[&str]); 7] = [
        (".poolint.hcl", &[]),
        ("values.hcl", &["--config", "policy.hcl"]),
        ("link", &["--config", "link"]),
        ("link", &["--var-file", "link"]),
        ("link", &["--baseline", "link"]),
        ("link", &["--write-baseline", "link"]),
        ("link", &["--output", "link"]),
    ];
    for (link, arguments) in invocations {
        let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER), ("policy.hcl", config)]);
        symlink(other_repository.dir.join("secret"), repository.dir.join(link)).unwrap();
        let output = repository.run_poolint(arguments);
        assert_eq!(output.exit_code, 2, "{arguments:?}: {}", output.stderr);
        assert!(output.stderr.contains("points outside the repository"), "{arguments:?}: {}", output.stderr);
        assert_eq!(other_repository.read_file("secret"), secret);
    }
    let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER)]);
    symlink(other_repository.dir.join("external.tf"), repository.dir.join("link.tf")).unwrap();
    let combined_output = repository.run_poolint(&["link.tf"]).stdout;
    assert_contains(&combined_output, "outside the repository");
    assert_not_contains(&combined_output, "Hunter2");
}

#[test]
fn files_in_git_directory_are_not_read() {
    let repository = TestRepository::with_files(&[
        (".git/config", "Hunter 2".into()),
        ("main.tf", format_cluster_with_pool("name = file(\".git/config\")")),
    ]);
    symlink(".git/config", repository.dir.join("link.tf")).unwrap();
    let combined_output = repository.run_poolint(&["--show-undecided"]).stdout;
    assert_contains(&combined_output, "`.git/config` cannot be read");
    assert_not_contains(&combined_output, "Hunter");
}

#[test]
fn config_that_is_fifo_is_not_opened() {
    let repository = TestRepository::with_files(&[("main.tf", AKS_CLUSTER)]);
    create_fifo(&repository.dir.join(".poolint.hcl"));
    assert_eq!(repository.run_poolint(&[]).stderr, "error: cannot read .poolint.hcl: it is not a regular file\n");
}
