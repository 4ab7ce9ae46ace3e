//! Tests of the Terragrunt dialect, on repositories in a temporary directory.

mod functions;
mod includes;
mod invalid_input;
mod stacks;
mod units;

use std::fs;
use std::path::PathBuf;

use rayon::ThreadPoolBuilder;

use super::evaluate_terragrunt_units;
use crate::source::{Span, format_relative_path};
use crate::value::{Value, ValueKind};
use crate::workspace::{TerragruntConfig, Workspace};

/// The stack size of the evaluating thread. The default stack overflows before the evaluator's depth limit.
const STACK_BYTES: usize = 256 << 20;

/// The evaluated units of a repository.
struct TestProject {
    workspace: Workspace,
    root: PathBuf,
    units: Vec<TerragruntConfig>,
}

impl TestProject {
    /// Evaluates a repository that consists of `files`, each a path and its content.
    fn new(files: &[(&str, &str)]) -> Self {
        Self::with_env_var_access(files, false)
    }

    fn with_env_var_access(files: &[(&str, &str)], reads_env_vars: bool) -> Self {
        let temporary_dir = tempfile::tempdir().unwrap();
        let root = temporary_dir.path().canonicalize().unwrap().join("repository");
        fs::create_dir_all(root.join(".git")).unwrap();
        for (path, content) in files {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let workspace = Workspace::default();
        let thread_pool = ThreadPoolBuilder::new().num_threads(2).stack_size(STACK_BYTES).build().unwrap();
        let units = thread_pool.install(|| {
            let projects = workspace.find_projects(&[&root], &root);
            workspace.set_repository_roots(&projects);
            evaluate_terragrunt_units(&workspace, &projects[0], reads_env_vars)
        });
        Self { workspace, root, units }
    }

    fn list_unit_dirs(&self) -> Vec<String> {
        self.units.iter().map(|unit| format_relative_path(&unit.directory, &self.root)).collect()
    }

    #[track_caller]
    fn get_unit(&self, dir: &str) -> &TerragruntConfig {
        self.units.iter().find(|unit| unit.directory == self.root.join(dir)).unwrap()
    }

    #[track_caller]
    fn get_input(&self, dir: &str, name: &str) -> &Value {
        self.get_unit(dir).inputs.as_mapping().unwrap().get(name).unwrap()
    }

    #[track_caller]
    fn format_inputs(&self, dir: &str) -> String {
        self.format_value(&self.get_unit(dir).inputs)
    }

    /// Returns `value` in a compact notation, with `ROOT` for the repository, `Kind(name)` for an unknown, and `...`
    /// for further unknown elements.
    fn format_value(&self, value: &Value) -> String {
        let join = |mut items: Vec<String>, has_remainder: bool| {
            items.extend(has_remainder.then(|| "...".into()));
            items.join(" ")
        };
        match &value.kind {
            ValueKind::Sequence(sequence) => {
                let items = sequence.items.iter().map(|item| self.format_value(item));
                format!("[{}]", join(items.collect(), sequence.unknown_remainder.is_some()))
            }
            ValueKind::Mapping(mapping) => {
                let entries = mapping.entries().iter();
                let entries = entries.map(|entry| format!("{}={}", entry.key, self.format_value(&entry.value)));
                format!("{{{}}}", join(entries.collect(), mapping.unknown_remainder.is_some()))
            }
            ValueKind::Conditional(conditional) => {
                format!("{}|{}", self.format_value(&conditional.if_true), self.format_value(&conditional.if_false))
            }
            ValueKind::Unknown(unknown) if unknown.reason.has_reference_or_path_name() => {
                format!("{:?}({})", unknown.reason.kind, unknown.reason.name)
            }
            ValueKind::Unknown(unknown) => format!("{:?}", unknown.reason.kind),
            ValueKind::String(text) => text.replace(self.root.to_str().unwrap(), "ROOT").into(),
            _ => value.to_json().unwrap(),
        }
    }

    /// Returns `span` as `path:line`.
    fn format_location(&self, span: Span) -> String {
        let file = self.workspace.sources.get(span.file);
        format!("{}:{}", format_relative_path(&file.path, &self.root), file.get_position(span.start).line)
    }

    /// Returns the diagnostics of `unit` as `path:line message`.
    fn format_diagnostics(&self, unit: &TerragruntConfig) -> Vec<String> {
        let diagnostics = unit.diagnostics.iter();
        diagnostics
            .map(|diagnostic| format!("{} {}", self.format_location(diagnostic.span), diagnostic.message))
            .collect()
    }
}

/// Returns an `include` block with `label` for the file `../<label>.hcl`, which is exposed and merged by `strategy`.
fn format_include(label: &str, strategy: &str) -> String {
    format!(
        "include \"{label}\" {{\n path = \"../{label}.hcl\"\n expose = true\n merge_strategy = \"{strategy}\"\n}}\n"
    )
}
