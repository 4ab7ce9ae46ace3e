//! `--output` and `--write-baseline` never overwrite an input file.

use crate::support::{TestRepository, assert_contains, format_aks_pool};

/// Creates a repository with each kind of input file, including the baselines `known.json` and `configured.json`.
fn create_repository() -> TestRepository {
    let repository = TestRepository::with_files(&[
        (
            "a/main.tf",
            "variable \"name\" {}\n".to_owned()
                + &format_aks_pool("a", "name = var.name\n  node_labels = jsondecode(file(\"labels.json\"))"),
        ),
        ("a/labels.json", "{}".into()),
        ("a/prod.tfvars", "name = \"a\"".into()),
        ("b/empty.tf", String::new()),
        ("values.txt", "name = \"b\"".into()),
        ("policy.conf", "baseline = \"configured.json\"".into()),
        (".poolint.hcl", String::new()),
    ]);
    for name in ["known.json", "configured.json"] {
        assert_eq!(repository.run_poolint(&["--write-baseline", name]).exit_code, 0);
    }
    repository
}

#[test]
fn input_file_is_rejected_as_output_path() {
    let repository = create_repository();
    std::fs::hard_link(repository.dir.join("a/main.tf"), repository.dir.join("link.json")).unwrap();
    for (path, arguments) in [
        ("a/main.tf", "--output"),
        ("b/../a/prod.tfvars", "--output"),
        ("a/labels.json", "--output"),
        ("link.json", "--output"),
        (".poolint.hcl", "--output"),
        ("b/empty.tf", "a --output"),
        ("b/empty.tf", "--write-baseline"),
        ("values.txt", "--var-file values.txt --output"),
        ("policy.conf", "--config policy.conf --output"),
        ("configured.json", "--config policy.conf --output"),
        ("known.json", "--baseline known.json --output"),
        ("known.json", "--write-baseline known.json --output"),
    ] {
        let content = repository.read_file(path);
        let output = repository.run_poolint(&arguments.split(' ').chain([path]).collect::<Vec<_>>());
        assert_eq!(output.exit_code, 2, "{arguments} {path}");
        assert_contains(&output.stderr, "names a file that poolint reads");
        assert_eq!(repository.read_file(path), content);
    }
}

#[test]
fn existing_report_is_overwritten() {
    let repository = create_repository();
    repository.write_file("a/report.json", "{}");
    assert_eq!(repository.run_poolint(&["--format", "json", "--output", "a/report.json"]).exit_code, 0);
    assert_contains(&repository.read_file("a/report.json"), "\"findings\"");
}
