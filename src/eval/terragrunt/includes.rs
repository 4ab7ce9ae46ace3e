//! Resolves `include` blocks to the files that they name.

use std::path::Path;

use ecow::eco_format;

use super::blocks::read_bool;
use crate::eval::{EvalError, EvalScope, Evaluator};
use crate::source::{Span, Str, join_normalized};
use crate::syntax::Block;
use crate::value::{ModuleId, Origin, Unknown, Value};

/// An `include` block.
pub(super) struct Include {
    /// Empty if the block has no label.
    pub label: Str,
    /// The included file, or an unknown that gives the reason why it is not available.
    pub file: Result<ModuleId, Value>,
    pub is_exposed: bool,
    /// `None` for `no_merge`.
    pub merge_strategy: Option<MergeStrategy>,
}

/// How the `inputs` of an included file combine with those that override them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MergeStrategy {
    /// A top-level key replaces the whole value.
    Shallow,
    /// Maps merge recursively, and lists concatenate.
    Deep,
}

impl<'w> Evaluator<'w> {
    /// Loads the files that `file_id` includes. Call it before any other expression of that file is evaluated.
    pub(super) fn load_includes(&self, file_id: ModuleId) {
        let blocks = self.list_labeled_blocks(file_id, &self.get_parsed_file(file_id).body, "include");
        let includes = blocks.into_iter().map(|(label, block)| self.load_include(file_id, label, block)).collect();
        let _ = self.get_file_context(file_id).includes.set(includes);
    }

    /// Returns the `include` blocks of `file_id`, in increasing order of precedence.
    pub(super) fn get_includes(&self, file_id: ModuleId) -> &[Include] {
        self.get_file_context(file_id).includes.get().map_or(&[], Vec::as_slice)
    }

    /// Iterates over `file_id` and the available files that are merged into it, in increasing order of precedence.
    pub(super) fn iter_merged_files(&self, file_id: ModuleId) -> impl DoubleEndedIterator<Item = ModuleId> {
        let includes = self.get_includes(file_id).iter().filter(|include| include.merge_strategy.is_some());
        includes.filter_map(|include| include.file.as_ref().ok().copied()).chain([file_id])
    }

    /// Returns an unknown if a syntax error or an unavailable included file hides part of the merged `file_id`.
    pub(super) fn find_missing_config(&self, file_id: ModuleId) -> Option<Value> {
        let mut includes = self.get_includes(file_id).iter().filter(|include| include.merge_strategy.is_some());
        self.iter_merged_files(file_id)
            .rev()
            .find_map(|merged_file| self.find_unparsed_part(merged_file))
            .or_else(|| includes.find_map(|include| include.file.clone().err()))
    }

    /// Returns the result of `get_parent_terragrunt_dir(label)` in `file_id`. The inner error is an unknown, for an
    /// included file that is not available. The outer error is the message for an invalid `label`.
    pub(in crate::eval) fn find_include_dir(
        &self,
        file_id: ModuleId,
        label: Option<&Str>,
    ) -> Result<Result<&'w Path, Value>, Str> {
        let include = match (self.get_includes(file_id), label) {
            ([], _) => return Ok(Ok(&self.get_module(file_id).module.dir)),
            ([include], _) => include,
            (includes, Some(label)) => includes
                .iter()
                .find(|include| include.label == *label)
                .ok_or_else(|| eco_format!("there is no `include` block with the label `{label}`"))?,
            (_, None) => return Err("the file has several `include` blocks, so a label is required".into()),
        };
        Ok(include.file.clone().map(|included_file| self.get_module(included_file).module.dir.as_path()))
    }

    fn load_include(&self, file_id: ModuleId, label: &Str, block: &Block) -> Include {
        let mut file = self.load_included_file(file_id, block);
        let strategy_name = self.evaluate_block_argument(file_id, block, "merge_strategy");
        let merge_strategy = match strategy_name.as_ref().map(|name| (name, name.as_str().map(Str::as_str))) {
            None | Some((_, Some("shallow" | ""))) => Some(MergeStrategy::Shallow),
            Some((_, Some("deep"))) => Some(MergeStrategy::Deep),
            Some((_, Some("no_merge"))) => None,
            Some((name, _)) => {
                let expectation = "`shallow`, `deep` or `no_merge`";
                file = Err(self.reject_argument(name, "merge_strategy", expectation, block.header_span));
                // Of the strategies, this one leaves the least known about the result.
                Some(MergeStrategy::Deep)
            }
        };
        let expose = self.evaluate_block_argument(file_id, block, "expose");
        let is_exposed = expose.is_some_and(|expose| read_bool(&expose) != Some(false));
        Include { label: label.clone(), file, is_exposed, merge_strategy }
    }

    fn load_included_file(&self, file_id: ModuleId, block: &Block) -> Result<ModuleId, Value> {
        let span = block.header_span;
        let (path_text, path_argument) = self.evaluate_path_argument(file_id, block, "path")?;
        let path = join_normalized(self.get_terragrunt_dir(file_id), Path::new(path_text.as_str()));
        let Ok((file, dir)) = self.load_file_or_unit(&path) else {
            return Err(self.make_unreadable_file_unknown(&path, &path_argument, span));
        };
        if file.body.iter_blocks("include").next().is_some() {
            let message = eco_format!(
                "only one level of includes is allowed: `{}` has an `include` block too",
                self.format_root_relative_path(&file.source.path)
            );
            let error = EvalError::new(span, message, [&path_argument]);
            return Err(self.report_error_as_unknown(error, &EvalScope::new(file_id)));
        }
        Ok(self.add_file(file, dir, Some(file_id)))
    }

    /// Returns the text and the value of the required string argument `name` of `block`, or an unknown at its header.
    pub(super) fn evaluate_path_argument(
        &self,
        file_id: ModuleId,
        block: &Block,
        name: &str,
    ) -> Result<(Str, Value), Value> {
        let argument = self.evaluate_block_argument(file_id, block, name);
        let argument = argument.unwrap_or_else(|| Value::new_null(Origin::from_span(block.header_span)));
        match argument.as_str() {
            Some(text) => Ok((text.clone(), argument)),
            None => Err(self.reject_argument(&argument, name, "a string", block.header_span)),
        }
    }

    /// Returns an unknown at `span` for the unusable `value` of the argument `name`. If `value` is known, reports that
    /// it is not `expectation`.
    pub(super) fn reject_argument(&self, value: &Value, name: &str, expectation: &str, span: Span) -> Value {
        if let Some(reason) = value.find_unknown_reason() {
            return Value::new(Unknown::new_unique(reason), Origin::from_inputs(span, [value]));
        }
        let message = eco_format!("`{name}` must be {expectation}, but the value is {}", value.format_description());
        self.report_error_as_unknown(EvalError::new(span, message, [value]), &EvalScope::new(Self::ROOT))
    }
}
