//! Mutation test: removes or changes each label, taint and subnet of each node pool in `fixtures/classified`.

use std::fs;

use regex::Regex;
use serde_json::Value as Json;

use crate::support::{NO_FINDINGS, TestRepository, get_fixture_path};

const ALLOWED_LABEL_VALUES: [(&str, &[&str]); 3] = [
    ("tier", &["tenant", "platform"]),
    ("use", &["general", "memory", "gpu-a100"]),
    ("classification", &["open", "restricted"]),
];
/// The subnet names of the fixture. The text before any `_` is the classification level.
const SUBNETS: [&str; 4] = ["system", "open", "restricted_a", "restricted_b"];

/// A replacement for one line of `main.tf`.
struct Mutation {
    new_line: String,
    violates_policy: bool,
}

impl Mutation {
    fn new_violation(new_line: String) -> Self {
        Self { new_line, violates_policy: true }
    }
}

/// Returns the mutations of `line` if it references a subnet.
fn generate_subnet_mutations(line: &str) -> Option<Vec<Mutation>> {
    let subnet = SUBNETS.into_iter().find(|subnet| line.ends_with(&format!("azurerm_subnet.{subnet}.id")))?;
    let get_level = |subnet: &'static str| subnet.split('_').next();
    let mut mutations = vec![Mutation::new_violation(String::new())];
    for new_subnet in SUBNETS {
        if new_subnet != subnet {
            let violates_policy = get_level(new_subnet) != get_level(subnet);
            mutations.push(Mutation { new_line: line.replace(subnet, new_subnet), violates_policy });
        }
    }
    Some(mutations)
}

/// Returns the mutations of `line` if it has a label or taint, whose key and value `key_value_pattern` captures.
fn generate_label_and_taint_mutations(line: &str, key_value_pattern: &Regex) -> Option<Vec<Mutation>> {
    let captures = key_value_pattern.captures(line)?;
    let key = captures.get(1).unwrap();
    let value = captures.get(2).unwrap();
    let replace_capture = |capture: regex::Match, replacement: &str| {
        Mutation::new_violation([&line[..capture.start()], replacement, &line[capture.end()..]].concat())
    };
    let mut mutations = vec![
        Mutation::new_violation(String::new()),
        replace_capture(key, "other"),
        replace_capture(key, &key.as_str().to_uppercase()),
        replace_capture(value, "other"),
        replace_capture(value, &value.as_str().to_uppercase()),
        replace_capture(value, "not valid"),
    ];
    let (_, allowed_values) = ALLOWED_LABEL_VALUES.into_iter().find(|(name, _)| *name == key.as_str()).unwrap();
    for &new_value in allowed_values {
        if new_value != value.as_str() {
            mutations.push(replace_capture(value, new_value));
        }
    }
    if line.contains(":NoSchedule") {
        for effect in ["PreferNoSchedule", "NO_SCHEDULE"] {
            mutations.push(Mutation::new_violation(line.replace("NoSchedule", effect)));
        }
        let violates_policy = key.as_str() != "classification";
        mutations.push(Mutation { new_line: line.replace("NoSchedule", "NoExecute"), violates_policy });
    }
    Some(mutations)
}

#[test]
fn every_policy_violation_is_one_finding_in_its_module_call() {
    let read_fixture = |path| (path, fs::read_to_string(get_fixture_path("classified").join(path)).unwrap());
    let repository =
        TestRepository::with_files(&[".poolint.hcl", "main.tf", "network.tf", "pool/main.tf"].map(read_fixture));
    assert_eq!(repository.run_analysis().list_finding_locations(), NO_FINDINGS);
    let original = repository.read_file("main.tf");
    let lines: Vec<&str> = original.lines().collect();
    let key_value_pattern = Regex::new(r#"example\.com/(\w+)(?:=|" += ")([\w-]+)"#).unwrap();
    let mut mutation_count = 0;
    let mut failures = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(block_start) = lines[..index].iter().rposition(|line| line.starts_with("module ")) else { continue };
        let block_end = block_start + lines[block_start..].iter().position(|line| *line == "}").unwrap();
        let is_in_block = |finding: &Json| {
            let line_index = finding["line"].as_u64().unwrap() as usize - 1;
            finding["file"] == "main.tf" && (block_start..=block_end).contains(&line_index)
        };
        let mutations =
            generate_subnet_mutations(line).or_else(|| generate_label_and_taint_mutations(line, &key_value_pattern));
        for Mutation { new_line, violates_policy } in mutations.unwrap_or_default() {
            repository.write_file(
                "main.tf",
                [&lines[..index], &[new_line.as_str()], &lines[index + 1..]].concat().join("\n"),
            );
            let analyzed = repository.run_analysis();
            let findings = analyzed.list_errors_and_warnings();
            if findings.len() != usize::from(violates_policy) || !findings.iter().all(is_in_block) {
                failures.push(format!("line {} as {new_line:?}: {:?}", index + 1, analyzed.list_finding_locations()));
            }
            mutation_count += 1;
        }
    }
    assert!(failures.is_empty(), "{} of {mutation_count} mutations failed: {failures:#?}", failures.len());
    assert!(mutation_count > 300, "only {mutation_count} mutations were generated");
}
