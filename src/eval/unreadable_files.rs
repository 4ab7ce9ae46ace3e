//! Records the files that functions such as `file()` could not read, and whether Terraform would fail on them too.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Evaluator;
use crate::source::{SourceFile, SourceKind, Span, Str, join_normalized};
use crate::syntax::{ExprKind, TraversalStep};
use crate::value::{ModuleId, Origin};
use crate::workspace::is_reusable_module;

/// The reason that a file could not be read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileError {
    Missing,
    NotUtf8,
    /// Terraform may be able to read it: it is outside the repository, encrypted, or written during apply.
    Unavailable,
}

/// A file that a function call could not read.
#[derive(Clone)]
pub(crate) struct UnreadableFile {
    /// The path argument, resolved against the root module's directory.
    pub path: PathBuf,
    /// The path for messages: relative to the root module, or redacted.
    pub display_path: Str,
    pub error: FileError,
    /// Whether Terraform evaluates the call for every value of the unknowns, outside `try` and `can`.
    pub is_always_read: bool,
    pub call_span: Span,
    /// The origin of the path argument.
    pub path_origin: Origin,
    /// The module instance that contains the call.
    pub module: ModuleId,
}

impl Evaluator<'_> {
    /// Records `file` under `path_text`, the path that the `UnknownReason` of the call's unknown result names. Of
    /// several calls with that name, the first that is always evaluated is kept.
    pub(super) fn record_unreadable_file(&self, path_text: Str, file: UnreadableFile) {
        let mut files = self.get_module(file.module).unreadable_files.borrow_mut();
        if files.get(&path_text).is_none_or(|recorded_file| file.is_always_read && !recorded_file.is_always_read) {
            files.insert(path_text, file);
        }
    }

    /// Returns each file that could not be read, with the path that the `UnknownReason` of its unknown content names.
    pub(crate) fn list_unreadable_files(&self) -> Vec<(Str, UnreadableFile)> {
        self.iter_modules().flat_map(|instance| instance.unreadable_files.borrow().clone()).collect()
    }

    /// Reads the file at `path`, relative to the root module, and records that the root module depends on it.
    pub(crate) fn read_file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let root_dir = &self.get_root_module().dir;
        let path = join_normalized(root_dir, path);
        self.files_read.borrow_mut().push(path.clone());
        self.workspace().read_in_repository(&path, root_dir, SourceKind::User).ok()
    }

    /// Returns `true` if reading `path` fails with `error` wherever Terraform runs this root module.
    pub(crate) fn is_unreadable_in_every_checkout(&self, path: &Path, error: FileError) -> bool {
        match (error, self.environment) {
            (FileError::NotUtf8, _) => true,
            (FileError::Unavailable, _) => false,
            (FileError::Missing, None) if self.terragrunt.is_some() => {
                !self.workspace().may_be_generated(path, &self.get_root_module().dir, false)
            }
            // Without an environment this is a child module, so the base directory of a relative path is unknown.
            (FileError::Missing, None) => false,
            // Terragrunt runs a copy of the module, to which hooks and `generate` blocks add files.
            (FileError::Missing, Some(_)) => {
                self.get_root_module().terragrunt_unit.is_none()
                    && !self.workspace().may_be_generated(path, &self.get_root_module().dir, false)
            }
        }
    }

    /// Returns `true` if a reusable module reads `file` from `path.root` or `path.cwd`, which is its caller's
    /// directory.
    pub(crate) fn is_in_caller_directory(&self, file: &UnreadableFile) -> bool {
        let is_reusable = |environment| is_reusable_module(self.project, self.get_root_module(), environment);
        file.error == FileError::Missing
            && self.environment.is_some_and(is_reusable)
            && (self.has_root_path_reference(file.call_span) || self.has_root_path_reference(file.path_origin.span))
    }

    /// Returns `true` if the code at `span` refers to `path.root` or `path.cwd`.
    fn has_root_path_reference(&self, span: Span) -> bool {
        let Some(enclosing_expr) = self.find_enclosing_expression(span) else { return false };
        let mut has_reference = false;
        enclosing_expr.visit_expressions(&mut |expr| {
            if let ExprKind::Reference(root_name, steps) = &expr.kind
                && root_name == "path"
                && span.contains(expr.span)
                && let Some(attribute_name) = steps.first().and_then(TraversalStep::as_name)
            {
                has_reference |= matches!(attribute_name.as_str(), "root" | "cwd");
            }
        });
        has_reference
    }
}
