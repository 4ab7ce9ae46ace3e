//! Builds the [`TerragruntConfig`] of one unit from its merged files.

use std::path::{Path, PathBuf};

use super::ProjectContext;
use super::blocks::{contains_any_name, read_bool};
use super::files::{CopiedDirectories, EvaluationRecord, EvaluationTarget};
use super::includes::MergeStrategy;
use crate::eval::{EvalScope, Evaluator};
use crate::source::{FileId, Str, join_normalized};
use crate::syntax::{Block, Body};
use crate::value::{Marks, ModuleId, Unknown, Value};
use crate::workspace::{ExtraArguments, GeneratedFile, TerragruntConfig, TerragruntSource};

/// The result of evaluating one unit.
pub(super) struct EvaluatedUnit {
    pub config: TerragruntConfig,
    /// The files that the unit includes, which are not units themselves.
    pub included_file_ids: Vec<FileId>,
}

/// Evaluates the unit `target`, and merges the object `input_overrides` over its inputs.
pub(super) fn evaluate_unit(
    context: ProjectContext,
    target: &EvaluationTarget,
    copied_directories: &CopiedDirectories,
    input_overrides: Option<&Value>,
) -> EvaluatedUnit {
    target.run_evaluator(context, copied_directories, |evaluator| {
        evaluator.load_includes(Evaluator::ROOT);
        let source = evaluator.evaluate_source();
        let inputs = evaluator.evaluate_inputs(input_overrides);
        let extra_arguments = evaluator.evaluate_extra_arguments();
        let generated_files = evaluator.evaluate_generated_files();
        let is_excluded = evaluator.is_unit_excluded();
        let config = TerragruntConfig {
            files_directory: evaluator.convert_to_disk_path(target.directory.clone()),
            source,
            extra_arguments,
            generated_files,
            is_excluded,
            missing_config: evaluator.find_missing_config(Evaluator::ROOT),
            ..build_minimal_config(target.directory.clone(), inputs, evaluator.take_record())
        };
        let included_files = evaluator.get_includes(Evaluator::ROOT).iter().flat_map(|include| &include.file);
        let included_file_ids = included_files.map(|file_id| evaluator.get_parsed_file(*file_id).source.id).collect();
        EvaluatedUnit { config, included_file_ids }
    })
}

/// Returns the configuration of a unit in `directory` that has only `inputs`, with the content of `record`.
pub(super) fn build_minimal_config(directory: PathBuf, inputs: Value, record: EvaluationRecord) -> TerragruntConfig {
    TerragruntConfig {
        files_directory: directory.clone(),
        directory,
        stack_block_span: None,
        parsed_files: record.parsed_files,
        source: None,
        inputs,
        extra_arguments: Vec::new(),
        generated_files: Vec::new(),
        is_excluded: false,
        missing_config: None,
        diagnostics: record.diagnostics,
        files_read: record.files_read,
        sensitive_spans: record.sensitive_spans,
    }
}

/// Converts `arguments`, the object of a `generate` block with `label`. Returns `None` if it writes no file.
fn convert_generate_block(label: &Str, arguments: &Value) -> Option<GeneratedFile> {
    let Some(mapping) = arguments.as_mapping() else {
        let unknown = Value::new(Unknown::new_unique(arguments.find_unknown_reason()?), arguments.origin.clone());
        return Some(GeneratedFile { label: label.clone(), path: unknown.clone(), contents: unknown, if_exists: None });
    };
    let mut contents = mapping.get("contents")?.widen_to_unknown();
    if let Some(disable) = mapping.get("disable") {
        if read_bool(disable) == Some(true) {
            return None;
        }
        if let Some(reason) = disable.find_unknown_reason() {
            contents = Value::new(Unknown::new_unique(reason), contents.origin);
        }
    }
    let if_exists = mapping.get("if_exists").and_then(Value::as_str).cloned();
    Some(GeneratedFile { label: label.clone(), path: mapping.get("path")?.widen_to_unknown(), contents, if_exists })
}

impl<'w> Evaluator<'w> {
    /// Iterates over the blocks of type `kind` in the unit's merged files, in increasing order of precedence.
    fn iter_merged_blocks(&self, kind: &str) -> impl Iterator<Item = (ModuleId, &'w Block)> {
        self.iter_merged_files(Self::ROOT).flat_map(move |file_id| {
            self.get_parsed_file(file_id).body.iter_blocks(kind).map(move |block| (file_id, block))
        })
    }

    fn iter_terraform_bodies(&self) -> impl Iterator<Item = (ModuleId, &'w Body)> {
        self.iter_merged_blocks("terraform").filter_map(|(file_id, block)| Some((file_id, block.body()?)))
    }

    fn evaluate_source(&self) -> Option<TerragruntSource> {
        let bodies: Vec<_> = self.iter_terraform_bodies().collect();
        let source = bodies.into_iter().rev().find_map(|(file_id, body)| {
            let attribute = body.get_attribute("source")?;
            let address = self.evaluate_or_unknown(attribute.value(), &EvalScope::new(file_id)).widen_to_unknown();
            if address.is_null() { None } else { Some(TerragruntSource { address, span: attribute.value_span }) }
        })?;
        match source.address.as_str() {
            Some(address) if address.is_empty() => None,
            None if source.address.as_unknown().is_none() => {
                let address = self.reject_argument(&source.address, "source", "a string", source.span);
                Some(TerragruntSource { address, ..source })
            }
            // The path of a directory in the repository is not a secret.
            Some(address)
                if source.address.origin.has_any_mark(Marks::SENSITIVE) && self.is_repository_path(address) =>
            {
                Some(TerragruntSource { address: source.address.with_marks_removed(Marks::SENSITIVE), ..source })
            }
            _ => Some(TerragruntSource { address: self.mask_sensitive_text(source.address), ..source }),
        }
    }

    /// Returns `true` if `path`, which is absolute or relative to the unit, exists in the repository.
    fn is_repository_path(&self, path: &str) -> bool {
        let unit_dir = &self.get_root_module().dir;
        let path = self.convert_to_disk_path(join_normalized(unit_dir, Path::new(path)));
        self.workspace().canonicalize_within_repository(&path, unit_dir).is_ok()
    }

    fn evaluate_inputs(&self, overrides: Option<&Value>) -> Value {
        let inputs = self.evaluate_section_or_empty(Self::ROOT, "inputs");
        let Some(overrides) = overrides else { return inputs };
        self.merge_objects(&inputs, overrides, MergeStrategy::Shallow)
            .unwrap_or_else(|error| self.report_error_as_unknown(error, &EvalScope::new(Self::ROOT)))
    }

    fn evaluate_extra_arguments(&self) -> Vec<ExtraArguments> {
        // A block replaces the one with the same label in an included file, and takes its position.
        let mut blocks: Vec<(ModuleId, &Str, &Block)> = Vec::new();
        for (file_id, body) in self.iter_terraform_bodies() {
            let inherited_count = blocks.len();
            for (label, block) in self.list_labeled_blocks(file_id, body, "extra_arguments") {
                // If this exhausts the budget, the next evaluation step reports it.
                let is_within_budget = self.budget.consume_steps(inherited_count, block.header_span).is_ok();
                let inherited_blocks = &blocks[..if is_within_budget { inherited_count } else { 0 }];
                match inherited_blocks.iter().position(|(_, inherited_label, _)| *inherited_label == label) {
                    Some(index) => blocks[index] = (file_id, label, block),
                    None => blocks.push((file_id, label, block)),
                }
            }
        }
        let applicable_blocks = blocks.into_iter().filter_map(|(file_id, _, block)| {
            let evaluate = |name| self.evaluate_block_argument(file_id, block, name);
            let commands = evaluate("commands")?;
            let unknown_commands = match contains_any_name(&commands, &["plan", "apply"]) {
                Some(false) => {
                    self.track_var_files(["required_var_files", "optional_var_files"].into_iter().filter_map(evaluate));
                    return None;
                }
                Some(true) => None,
                None => Some(self.reject_argument(&commands, "commands", "a list", commands.origin.span)),
            };
            Some(ExtraArguments {
                unknown_commands,
                env_vars: evaluate("env_vars"),
                arguments: evaluate("arguments"),
                required_var_files: evaluate("required_var_files"),
                optional_var_files: evaluate("optional_var_files"),
            })
        });
        applicable_blocks.collect()
    }

    /// Records the paths in `path_lists`, the var files of other commands, so that they do not count as unused.
    fn track_var_files(&self, path_lists: impl Iterator<Item = Value>) {
        for list in path_lists {
            let paths = list.as_sequence().into_iter().flat_map(|list| &list.items).filter_map(Value::as_str);
            let unit_dir = &self.get_root_module().dir;
            self.files_read.borrow_mut().extend(paths.map(|path| join_normalized(unit_dir, Path::new(path.as_str()))));
        }
    }

    fn evaluate_generated_files(&self) -> Vec<GeneratedFile> {
        let section = self.evaluate_section_or_empty(Self::ROOT, "generate");
        let Some(mapping) = section.as_mapping() else {
            return Vec::from_iter(convert_generate_block(&Str::new(), &section));
        };
        let files = mapping.entries().iter().filter_map(|entry| convert_generate_block(&entry.key, &entry.value));
        files.map(|file| GeneratedFile { contents: self.mask_sensitive_text(file.contents), ..file }).collect()
    }

    fn is_unit_excluded(&self) -> bool {
        let is_true = |value: Option<Value>| value.is_some_and(|value| read_bool(&value) == Some(true));
        let skip = self.get_parsed_file(Self::ROOT).body.get_attribute("skip");
        if is_true(skip.map(|skip| self.evaluate_or_unknown(skip.value(), &EvalScope::new(Self::ROOT)))) {
            return true;
        }
        let Some((file_id, block)) = self.iter_merged_blocks("exclude").last() else { return false };
        let evaluate = |name| self.evaluate_block_argument(file_id, block, name);
        is_true(evaluate("no_run"))
            && is_true(evaluate("if"))
            && evaluate("actions").is_some_and(|actions| contains_any_name(&actions, &["apply", "all"]) == Some(true))
    }
}
