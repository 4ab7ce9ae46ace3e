//! The policy documentation matches poolint's behavior.

use crate::support::{TODAY, TestRepository, extract_hcl_examples, read_project_file};

#[test]
fn every_policy_guide_example_prints_documented_output() {
    let guide = read_project_file("docs/policy.md");
    let sections: Vec<_> = guide.split("\n## ").filter_map(|section| section.split_once("```text\n")).collect();
    assert!(sections.len() >= 6);
    for (example, documented_output) in sections {
        let output = TestRepository::with_files(&extract_hcl_examples(example))
            .run_poolint(&["--format", "concise", "--today", TODAY]);
        let actual: String = output.stdout.split_inclusive('\n').filter(|line| line.contains("] ")).collect();
        let expected = documented_output.split("```").next().unwrap();
        assert_eq!(actual.as_str(), expected, "{}", output.stderr);
        assert_eq!(output.exit_code, 1, "{}", output.stderr);
    }
}
