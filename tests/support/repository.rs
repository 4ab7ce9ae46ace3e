//! A temporary repository that tests lint, either in process or with the `poolint` binary.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use poolint::{Analysis, AnalysisOptions, Report, Workspace, analyze_workspace};
use serde_json::Value as Json;

use super::{TODAY, expect_str, get_findings, get_fixture_path};

/// A temporary directory that has a `.git` directory, and is deleted on drop.
pub(crate) struct TestRepository {
    /// The canonical path of the repository root.
    pub dir: PathBuf,
    _temp_dir: tempfile::TempDir,
}

impl TestRepository {
    /// Creates an empty repository.
    pub(crate) fn new() -> Self {
        let temp_dir = tempfile::Builder::new().prefix("poolint").tempdir().unwrap();
        let dir = temp_dir.path().canonicalize().unwrap();
        fs::create_dir(dir.join(".git")).unwrap();
        Self { dir, _temp_dir: temp_dir }
    }

    /// Creates a repository with `files`, each a relative path and its content.
    pub(crate) fn with_files<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let repository = Self::new();
        for (path, content) in files {
            repository.write_file(path, content);
        }
        repository
    }

    /// Creates a copy of `fixtures/inventory`. Each `(old, new)` of `replacements` is applied to the first file that
    /// contains `old`.
    pub(crate) fn from_inventory_fixture(replacements: &[(&str, &str)]) -> Self {
        let fixture_dir = get_fixture_path("inventory");
        let mut files =
            ["main.tf", "network.tf"].map(|name| (name, fs::read_to_string(fixture_dir.join(name)).unwrap()));
        for (old, new) in replacements {
            let (_, content) = files.iter_mut().find(|(_, content)| content.contains(old)).expect(old);
            *content = content.replace(old, new);
        }
        Self::with_files(&files)
    }

    /// Writes `content` to the relative `path`, and creates its parent directories.
    pub(crate) fn write_file(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Returns the content of the file at the relative `path`.
    pub(crate) fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    /// Creates nested directories named `ddd…` whose innermost path exceeds `PATH_MAX`.
    ///
    /// No user can list the innermost directory. Removing the read permission instead would not work if the tests run
    /// as root.
    #[cfg(unix)]
    pub(crate) fn create_unreadable_directory(&self) {
        let name = "d".repeat(250);
        let outer_dir = self.dir.join(&name);
        let new_parent_dir = self.dir.join("temporary");
        fs::create_dir(&outer_dir).unwrap();
        // A path over `PATH_MAX` cannot be passed to `create_dir`, so each iteration adds a parent at the top instead.
        for _ in 0..20 {
            fs::create_dir(&new_parent_dir).unwrap();
            fs::rename(&outer_dir, new_parent_dir.join(&name)).unwrap();
            fs::rename(&new_parent_dir, &outer_dir).unwrap();
        }
    }

    /// Returns options that analyze the whole repository as of [`TODAY`], and keep the evaluated node pools and
    /// networks in `Analysis::models`.
    pub(crate) fn create_analysis_options(&self) -> AnalysisOptions {
        AnalysisOptions { retains_models: true, ..AnalysisOptions::new(self.dir.clone(), TODAY.parse().unwrap()) }
    }

    /// Analyzes the repository in process.
    pub(crate) fn run_analysis(&self) -> AnalyzedRepository {
        self.run_analysis_with_options(|_| {})
    }

    /// Analyzes the repository in process, after `configure` has modified the default options.
    pub(crate) fn run_analysis_with_options(&self, configure: impl FnOnce(&mut AnalysisOptions)) -> AnalyzedRepository {
        let mut options = self.create_analysis_options();
        configure(&mut options);
        let workspace = Workspace::default();
        let analysis = analyze_workspace(&workspace, &options).unwrap();
        AnalyzedRepository { analysis, workspace, dir: self.dir.clone() }
    }

    /// Returns a command that runs the `poolint` binary with `arguments` in the repository root.
    pub(crate) fn create_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_poolint"));
        command.args(arguments).current_dir(&self.dir).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs the `poolint` binary with `arguments` in the repository root.
    pub(crate) fn run_poolint(&self, arguments: &[&str]) -> CommandOutput {
        CommandOutput::capture_output(&mut self.create_command(arguments))
    }

    /// Runs the `poolint` binary with `--format json` and `arguments`, and returns the parsed report.
    pub(crate) fn run_for_json_report(&self, arguments: &[&str]) -> Json {
        self.run_poolint(&[&["--format", "json"], arguments].concat()).to_json()
    }
}

/// The exit code and output of a finished process.
pub(crate) struct CommandOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Runs `command` to completion and captures its output.
    pub(crate) fn capture_output(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            exit_code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Returns `stdout` parsed as JSON.
    pub(crate) fn to_json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The result of an in-process analysis, with the workspace that its spans refer to.
pub(crate) struct AnalyzedRepository {
    pub analysis: Analysis,
    pub workspace: Workspace,
    dir: PathBuf,
}

impl AnalyzedRepository {
    /// Returns the text that `write_report` writes.
    pub(crate) fn render_with(
        &self,
        write_report: impl FnOnce(&Report, &mut Vec<u8>) -> std::io::Result<()>,
    ) -> String {
        let mut buffer = Vec::new();
        write_report(&Report::new(&self.analysis, &self.workspace.sources, &self.dir), &mut buffer).unwrap();
        String::from_utf8(buffer).unwrap()
    }

    /// Returns the `pretty` report, without color and 120 columns wide.
    pub(crate) fn render_pretty(&self) -> String {
        self.render_with(|report, writer| report.write_pretty(writer, false, 120))
    }

    /// Returns the `concise` report.
    pub(crate) fn render_concise(&self) -> String {
        self.render_with(|report, writer| report.write_concise(writer))
    }

    /// Returns the JSON report, including undecided checks.
    pub(crate) fn to_json(&self) -> Json {
        serde_json::from_str(&self.render_with(|report, writer| report.write_json(writer, true))).unwrap()
    }

    /// Returns the findings of the JSON report, except for notes.
    pub(crate) fn list_errors_and_warnings(&self) -> Vec<Json> {
        get_findings(&self.to_json()).iter().filter(|finding| finding["severity"] != "note").cloned().collect()
    }

    /// Returns each finding, including notes, as `rule file:line`.
    pub(crate) fn list_finding_locations(&self) -> Vec<String> {
        let format_finding = |finding: &Json| {
            format!("{} {}:{}", expect_str(&finding["rule"]), expect_str(&finding["file"]), finding["line"])
        };
        get_findings(&self.to_json()).iter().map(format_finding).collect()
    }

    /// Returns the node pools as `poolint pools --format json` lists them.
    pub(crate) fn list_pools(&self) -> Vec<Json> {
        let output = self.render_with(|report, writer| report.write_pools_json(writer));
        let inventory: Json = serde_json::from_str(&output).unwrap();
        inventory["pools"].as_array().unwrap().clone()
    }
}
