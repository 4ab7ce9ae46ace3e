//! The editor configurations in `docs/editors.md` work as documented.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{AKS_CLUSTER, CommandOutput, TestRepository, expect_str, format_aks_pool};

/// The comment makes byte, UTF-16 and character columns differ.
const VAR_FILE: &str = "/* é😀 */ taints = [\"use=batch:NoSchedule\"]\r\n";

/// Returns the first code block of `language` in `docs/editors.md`.
fn get_documented_code_block(language: &str) -> &'static str {
    let (_, rest) = include_str!("../../../docs/editors.md").split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// Creates a repository whose node pool takes its taints from `my envs/prod.tfvars`, which has the content `var_file`.
fn create_repository(var_file: &str) -> TestRepository {
    let main =
        format!("{AKS_CLUSTER}variable \"taints\" {{}}\n{}", format_aks_pool("apps", "node_taints = var.taints"));
    TestRepository::with_files(&[("main.tf", main.as_str()), ("my envs/prod.tfvars", var_file)])
}

#[test]
#[ignore = "needs nvim 0.11 or later"]
fn neovim_shows_and_fixes_finding_in_unsaved_buffer() {
    let repository = create_repository(VAR_FILE);
    repository.write_file(".home/init.lua", [get_documented_code_block("lua"), include_str!("neovim.lua")].concat());
    let binary_dir = Path::new(env!("CARGO_BIN_EXE_poolint")).parent().unwrap();
    let inherited_path = std::env::var_os("PATH").unwrap();
    let search_path =
        std::env::join_paths([binary_dir.into()].into_iter().chain(std::env::split_paths(&inherited_path))).unwrap();
    let xdg_variables =
        ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].map(|name| (name, repository.dir.join(".home")));
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "-n", "-u", ".home/init.lua"]).current_dir(&repository.dir).stdin(Stdio::null());
    let output = CommandOutput::capture_output(nvim.env("PATH", search_path).envs(xdg_variables));
    let expected = format!("taint-invalid on `\"use=batch:NO_SCHEDULE\"`\n{}\nunsaved: true\n", VAR_FILE.trim_end());
    assert_eq!(output.stdout, expected, "{}", output.stderr);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    assert_eq!(repository.read_file("my envs/prod.tfvars"), VAR_FILE);
}

#[test]
fn problem_matcher_matches_only_findings() {
    let task = serde_json::from_str::<serde_json::Value>(get_documented_code_block("json")).unwrap()["tasks"][0].take();
    let arguments: Vec<_> = task["args"].as_array().unwrap().iter().map(expect_str).collect();
    let output = create_repository("taints = [\"a=b:NO_SCHEDULE\"]\n").run_poolint(&arguments).stdout;
    let pattern = &task["problemMatcher"]["pattern"];
    let regex = regex::Regex::new(expect_str(&pattern["regexp"])).unwrap();
    let actual = output.lines().filter_map(|line| regex.captures(line)).map(|captures| {
        ["file", "line", "severity", "code"].map(|key| captures[pattern[key].as_u64().unwrap() as usize].to_owned())
    });
    assert_eq!(actual.collect::<Vec<_>>(), [["my envs/prod.tfvars", "1", "error", "taint-invalid"]]);
}
