//! Expands a stack file, `terragrunt.stack.hcl`, in memory to the units that Terragrunt would generate from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ecow::eco_format;
use rayon::prelude::*;

use super::ProjectContext;
use super::blocks::read_bool;
use super::files::{CopiedDirectories, EvaluationRecord, EvaluationTarget};
use super::unit::{EvaluatedUnit, build_minimal_config, evaluate_unit};
use crate::eval::{EvalError, EvalScope, Evaluator, make_unique_unknown};
use crate::source::{Span, is_within, join_normalized};
use crate::syntax::{Block, ParsedFile};
use crate::value::{Marks, UnknownKind, Value};
use crate::workspace::{ModuleSource, TerragruntConfig, TerragruntSource};

/// The name of the file that defines a stack.
pub(super) const STACK_FILE: &str = "terragrunt.stack.hcl";
/// The directory, next to a stack file, into which Terragrunt copies the sources.
const GENERATED_DIRECTORY: &str = ".terragrunt-stack";
/// The maximum number of blocks that one stack file expands to, including those of nested stacks.
const MAX_BLOCK_COUNT: usize = 10_000;

/// The units of one stack file and of its nested stacks.
#[derive(Default)]
pub(super) struct StackExpansion {
    /// Whether a stack is its own source, directly or indirectly.
    pub has_cycle: bool,
    units: Vec<StackBlock>,
    copied_directories: CopiedDirectories,
    block_count: usize,
}

/// An evaluated `unit` or `stack` block.
struct StackBlock {
    header_span: Span,
    is_stack: bool,
    /// If the source is not available, the file of the target is the stack file.
    target: EvaluationTarget,
    /// `None` for a local path, which is relative to the stack file and so cannot serve as the source of a unit.
    source: Option<TerragruntSource>,
    /// The directory on disk that `source` names, or an unknown that gives the reason why it is not available.
    source_dir: Result<PathBuf, Value>,
    /// The `inputs` of the `autoinclude` block.
    input_overrides: Option<Value>,
}

impl StackExpansion {
    /// Expands the stack `file` in `dir`.
    pub(super) fn from_file(context: ProjectContext, dir: &Path, file: Arc<ParsedFile>) -> Self {
        let mut expansion = Self::default();
        expansion.expand_stack(context, &EvaluationTarget::new(dir.into(), file), &mut vec![dir.into()]);
        expansion
    }

    /// Iterates over the directories that the stack copies from, and those that it copies to.
    pub(super) fn iter_directories(&self) -> impl Iterator<Item = &Path> {
        self.copied_directories.iter().flat_map(|(destination, source)| [destination.as_path(), source.as_path()])
    }

    /// Evaluates the units in parallel. A block that cannot be expanded gives a unit whose configuration is missing.
    pub(super) fn evaluate_units(&self, context: ProjectContext) -> Vec<EvaluatedUnit> {
        let units = self.units.par_iter().map(|block| {
            let target = &block.target;
            let mut unit = match &block.source_dir {
                Ok(_) => evaluate_unit(context, target, &self.copied_directories, block.input_overrides.as_ref()),
                Err(unknown) => {
                    // The keys of `values` indicate whether the block declares node pools.
                    let values = target.values.as_ref().filter(|values| values.as_mapping().is_some());
                    let inputs = values.unwrap_or(unknown).clone();
                    let config = TerragruntConfig {
                        source: block.source.clone(),
                        missing_config: Some(unknown.clone()),
                        ..build_minimal_config(target.directory.clone(), inputs, target.stack_record.clone())
                    };
                    EvaluatedUnit { config, included_file_ids: Vec::new() }
                }
            };
            unit.config.stack_block_span = Some(block.header_span);
            unit
        });
        units.collect()
    }

    /// Adds the units of `stack`. `enclosing_dirs` are the directories on disk of `stack` and the stacks around it.
    fn expand_stack(&mut self, context: ProjectContext, stack: &EvaluationTarget, enclosing_dirs: &mut Vec<PathBuf>) {
        let mut has_cycle = false;
        let max_block_count = MAX_BLOCK_COUNT.saturating_sub(self.block_count);
        let blocks = stack.run_evaluator(context, &self.copied_directories, |evaluator| {
            let mut blocks = evaluator.evaluate_stack_blocks(max_block_count);
            for block in blocks.iter_mut().filter(|block| block.is_stack) {
                if block.source_dir.as_ref().is_ok_and(|source_dir| enclosing_dirs.contains(source_dir)) {
                    has_cycle = true;
                    let message = "recursive stack: this stack is its own source, directly or indirectly";
                    let error = EvalError::new(block.header_span, message, []);
                    block.source_dir = Err(evaluator.report_error_as_unknown(error, &EvalScope::new(Evaluator::ROOT)));
                }
            }
            distribute_record(evaluator.take_record(), &mut blocks, &stack.file);
            blocks
        });
        self.has_cycle |= has_cycle;
        self.block_count += blocks.len();
        for block in &blocks {
            if let Ok(source_dir) = &block.source_dir {
                self.copied_directories.insert(block.target.directory.clone(), source_dir.clone());
            }
        }
        for block in blocks {
            match block.source_dir {
                Ok(source_dir) if block.is_stack => {
                    enclosing_dirs.push(source_dir);
                    self.expand_stack(context, &block.target, enclosing_dirs);
                    enclosing_dirs.pop();
                }
                _ => self.units.push(block),
            }
        }
    }
}

/// Returns `true` if `address`, the `source` of a block in a stack file, is a path.
fn is_local_address(address: &str) -> bool {
    Path::new(address).is_absolute() || matches!(ModuleSource::parse(address, None), ModuleSource::Local(_))
}

/// Adds `record` to the record of each of `blocks`, without the diagnostics of the other blocks of `stack_file`.
fn distribute_record(mut record: EvaluationRecord, blocks: &mut [StackBlock], stack_file: &ParsedFile) {
    let syntax_blocks = &stack_file.body.blocks;
    let mut own_diagnostics = vec![Vec::new(); blocks.len()];
    record.diagnostics.retain(|diagnostic| {
        let preceding_count = syntax_blocks.partition_point(|block| block.span.start <= diagnostic.span.start);
        if let Some(syntax_block) = syntax_blocks[..preceding_count].last()
            && syntax_block.span.contains(diagnostic.span)
            && let Ok(index) =
                blocks.binary_search_by_key(&syntax_block.header_span.start, |block| block.header_span.start)
        {
            own_diagnostics[index].push(diagnostic.clone());
            return false;
        }
        true
    });
    for (block, diagnostics) in blocks.iter_mut().zip(own_diagnostics) {
        block.target.stack_record.diagnostics = diagnostics;
        block.target.stack_record.extend_from(&record);
    }
}

impl Evaluator<'_> {
    /// Evaluates at most `max_count` blocks of the stack file, in source order. One further block stands for whatever
    /// part of the file is not expanded.
    fn evaluate_stack_blocks(&self, max_count: usize) -> Vec<StackBlock> {
        let mut blocks = Vec::new();
        for block in &self.get_parsed_file(Self::ROOT).body.blocks {
            let span = block.header_span;
            match block.kind.as_str() {
                "unit" | "stack" if blocks.len() < max_count => blocks.push(self.evaluate_stack_block(block)),
                "unit" | "stack" => {
                    let message = eco_format!("this stack exceeds the limit of {MAX_BLOCK_COUNT} units and stacks");
                    let error = EvalError::new_limit_exceeded(span, message);
                    let unknown = self.report_error_as_unknown(error, &EvalScope::new(Self::ROOT));
                    blocks.push(self.build_unexpanded_block(unknown));
                    break;
                }
                "include" => {
                    let description = "poolint does not evaluate an `include` block in a stack file";
                    let unknown = make_unique_unknown(UnknownKind::NotModeled, description, span);
                    blocks.push(self.build_unexpanded_block(unknown));
                }
                _ => {}
            }
        }
        blocks.extend(self.find_unparsed_part(Self::ROOT).map(|unknown| self.build_unexpanded_block(unknown)));
        blocks.sort_by_key(|block| block.header_span.start);
        blocks
    }

    /// Returns a block at the span of `unknown`, which is the reason why it has no source.
    fn build_unexpanded_block(&self, unknown: Value) -> StackBlock {
        let stack = self.get_dialect().target;
        StackBlock {
            header_span: unknown.origin.span,
            is_stack: false,
            target: EvaluationTarget::new(stack.directory.clone(), Arc::clone(&stack.file)),
            source: None,
            source_dir: Err(unknown),
            input_overrides: None,
        }
    }

    fn evaluate_stack_block(&self, block: &Block) -> StackBlock {
        let directory = match self.evaluate_destination(block) {
            Ok(directory) => directory,
            Err(unknown) => return self.build_unexpanded_block(unknown),
        };
        let get_attribute = |name| block.body()?.get_attribute(name);
        let address = self.evaluate_block_argument(Self::ROOT, block, "source").map(|value| value.widen_to_unknown());
        let address = address.filter(|address| !address.as_str().is_some_and(|text| is_local_address(text)));
        let source = address.map(|address| self.mask_sensitive_text(address)).zip(get_attribute("source"));
        let source = source.map(|(address, attribute)| TerragruntSource { address, span: attribute.value_span });
        let values = get_attribute("values").map(|values| self.evaluate_object_attribute(Self::ROOT, values));
        let mut target = EvaluationTarget {
            values: values.filter(|values| !values.is_null()),
            ..EvaluationTarget::new(directory, Arc::clone(self.get_parsed_file(Self::ROOT)))
        };
        let mut input_overrides = None;
        let source_dir =
            self.load_stack_source(block, &mut target.stack_record.files_read).and_then(|(file, source_dir)| {
                input_overrides = self.evaluate_autoinclude(block)?;
                target.file = file;
                Ok(source_dir)
            });
        let is_stack = block.kind == "stack";
        StackBlock { header_span: block.header_span, is_stack, target, source, source_dir, input_overrides }
    }

    /// Returns the directory that Terragrunt copies the source of `block` to.
    fn evaluate_destination(&self, block: &Block) -> Result<PathBuf, Value> {
        let stack_dir = self.get_terragrunt_dir(Self::ROOT);
        let (path_text, path_argument) = self.evaluate_path_argument(Self::ROOT, block, "path")?;
        if path_argument.origin.has_any_mark(Marks::SENSITIVE) {
            let description = "poolint does not evaluate a block whose `path` is sensitive, because reports print it";
            return Err(make_unique_unknown(UnknownKind::NotModeled, description, block.header_span));
        }
        let base_dir = match self.evaluate_block_argument(Self::ROOT, block, "no_dot_terragrunt_stack") {
            None => stack_dir.join(GENERATED_DIRECTORY),
            Some(value) => match read_bool(&value) {
                Some(true) => stack_dir.into(),
                Some(false) => stack_dir.join(GENERATED_DIRECTORY),
                None => {
                    return Err(self.reject_argument(&value, "no_dot_terragrunt_stack", "a bool", block.header_span));
                }
            },
        };
        let directory = join_normalized(&base_dir, Path::new(path_text.as_str()));
        if !is_within(&directory, &self.project.repository_root) {
            return Err(self.reject_argument(&path_argument, "path", "inside the repository", block.header_span));
        }
        if is_within(stack_dir, &directory) {
            let description = "poolint does not evaluate a block whose `path` contains the stack file";
            return Err(make_unique_unknown(UnknownKind::NotModeled, description, block.header_span));
        }
        Ok(directory)
    }

    /// Returns the unit file or the stack file in the source of `block`, and the canonical source directory. The
    /// accessed paths go to `files_read`, because the other blocks do not depend on them.
    fn load_stack_source(
        &self,
        block: &Block,
        files_read: &mut Vec<PathBuf>,
    ) -> Result<(Arc<ParsedFile>, PathBuf), Value> {
        let span = block.header_span;
        let (address, argument) = self.evaluate_path_argument(Self::ROOT, block, "source")?;
        // A local source is relative to the original stack file, and not to its copy.
        let stack_dir = self.convert_to_disk_path(self.get_terragrunt_dir(Self::ROOT).into());
        let path_text = address.split('?').next().unwrap_or_default();
        let dir = join_normalized(&stack_dir, Path::new(path_text));
        let initial_path_count = self.files_read.borrow().len();
        let file = if block.kind == "stack" {
            self.load_file(&dir.join(STACK_FILE))
        } else {
            self.load_file_or_unit(&dir).map(|(file, _)| file)
        };
        let source_dir = self.resolve_terragrunt_path(&dir);
        files_read.extend(self.files_read.borrow_mut().drain(initial_path_count..));
        if let (Ok(file), Ok(source_dir)) = (file, source_dir) {
            return Ok((file, source_dir));
        }
        if is_local_address(&address) {
            return Err(self.make_unreadable_file_unknown(&dir, &argument, span));
        }
        let description = eco_format!("the source of this `{}` block is not in the repository", block.kind);
        Err(make_unique_unknown(UnknownKind::NotModeled, description, span))
    }

    /// Returns the `inputs` of the `autoinclude` block in `block`. Fails if it sets anything else that may matter.
    fn evaluate_autoinclude(&self, block: &Block) -> Result<Option<Value>, Value> {
        let autoinclude = block.body().and_then(|body| body.iter_blocks("autoinclude").next());
        let Some(body) = autoinclude.and_then(Block::body) else { return Ok(None) };
        let mut names = body.blocks.iter().map(|nested_block| &nested_block.kind);
        let unsupported_name = names
            .find(|name| matches!(name.as_str(), "terraform" | "generate" | "exclude" | "feature" | "unit" | "stack"));
        if let Some(name) = unsupported_name {
            let description = eco_format!("poolint does not evaluate a `{name}` block in `autoinclude`");
            return Err(make_unique_unknown(UnknownKind::NotModeled, description, block.header_span));
        }
        let inputs = body.get_attribute("inputs").map(|inputs| self.evaluate_object_attribute(Self::ROOT, inputs));
        Ok(inputs.filter(|inputs| !inputs.is_null()))
    }
}
