//! Loads the files of one Terragrunt evaluation, and tracks the directories that their paths are relative to.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ProjectContext;
use super::includes::Include;
use crate::eval::memo::Memo;
use crate::eval::{Evaluator, FileError, ModuleInstance, make_unique_unknown};
use crate::source::{SourceKind, Span, Str};
use crate::syntax::ParsedFile;
use crate::value::{EvalDiagnostic, Marks, ModuleId, REDACTED, UnknownKind, Value};
use crate::workspace::{FileEntry, Module};

/// The names of a unit's file, in decreasing order of precedence.
pub(in crate::eval) const UNIT_FILES: [&str; 2] = ["terragrunt.hcl", "terragrunt.hcl.json"];

/// Maps each directory that a stack generates to the directory on disk that it is a copy of.
pub(super) type CopiedDirectories = FxHashMap<PathBuf, PathBuf>;

/// A unit or a stack to evaluate.
pub(super) struct EvaluationTarget {
    /// The directory in which Terragrunt finds `file`. If a stack generates it, it does not exist on disk.
    pub directory: PathBuf,
    pub file: Arc<ParsedFile>,
    /// The `values` argument of the block in a stack file that declares the target.
    pub values: Option<Value>,
    /// What the evaluations of the enclosing stack files recorded.
    pub stack_record: EvaluationRecord,
}

/// The files that an evaluation has read, and the errors and the sensitive text in them.
#[derive(Clone, Default)]
pub(super) struct EvaluationRecord {
    pub parsed_files: Vec<Arc<ParsedFile>>,
    pub diagnostics: Vec<EvalDiagnostic>,
    pub files_read: Vec<PathBuf>,
    pub sensitive_spans: Vec<Span>,
}

/// The state that an [`Evaluator`] needs only for Terragrunt files.
pub(in crate::eval) struct Dialect<'w> {
    /// Whether `get_env` reads the environment of the process.
    pub reads_env_vars: bool,
    pub(super) target: &'w EvaluationTarget,
    /// The results of `read_terragrunt_config`, by path.
    pub(super) read_configs: Memo<PathBuf>,
    /// The values of sections such as `inputs`, by file and name.
    pub(super) sections: Memo<(ModuleId, Str)>,
    copied_directories: &'w CopiedDirectories,
    /// Owns the single-file modules, which must outlive the evaluator.
    modules: &'w FrozenVec<Box<Module>>,
    /// Indexed by [`ModuleId`].
    file_contexts: FrozenVec<Box<FileContext>>,
}

/// How one file takes part in an evaluation.
#[derive(Default)]
pub(super) struct FileContext {
    /// The file whose `include` block names this file.
    pub including_file: Option<ModuleId>,
    /// Not set while the paths of the `include` blocks are evaluated, or for an included file.
    pub includes: OnceCell<Vec<Include>>,
}

impl EvaluationTarget {
    /// Returns the target for `file` in `directory`, which no stack declares.
    pub(super) fn new(directory: PathBuf, file: Arc<ParsedFile>) -> Self {
        Self { directory, file, values: None, stack_record: EvaluationRecord::default() }
    }

    /// Calls `evaluate` with an evaluator whose root module is the file of the target.
    pub(super) fn run_evaluator<T>(
        &self,
        context: ProjectContext,
        copied_directories: &CopiedDirectories,
        evaluate: impl FnOnce(&Evaluator) -> T,
    ) -> T {
        let modules = FrozenVec::new();
        let root_module = Module::new(self.directory.clone(), SourceKind::User, vec![Arc::clone(&self.file)]);
        let mut evaluator = Evaluator::new(context.workspace, context.project, &root_module, None);
        evaluator.terragrunt = Some(Dialect {
            reads_env_vars: context.reads_env_vars,
            target: self,
            read_configs: Memo::default(),
            sections: Memo::default(),
            copied_directories,
            modules: &modules,
            file_contexts: FrozenVec::from(vec![Box::default()]),
        });
        evaluate(&evaluator)
    }
}

impl EvaluationRecord {
    /// Appends the content of `other`, and removes duplicates.
    pub(super) fn extend_from(&mut self, other: &Self) {
        let mut seen_file_ids = FxHashSet::default();
        self.parsed_files.extend_from_slice(&other.parsed_files);
        self.parsed_files.retain(|file| seen_file_ids.insert(file.source.id));
        let mut seen_diagnostics = FxHashSet::default();
        self.diagnostics.extend_from_slice(&other.diagnostics);
        self.diagnostics.retain(|diagnostic| seen_diagnostics.insert((diagnostic.span, diagnostic.message.clone())));
        self.files_read.extend_from_slice(&other.files_read);
        self.files_read.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        self.files_read.dedup_by(|left, right| left.as_os_str() == right.as_os_str());
        self.sensitive_spans.extend_from_slice(&other.sensitive_spans);
    }
}

impl<'w> Evaluator<'w> {
    /// Returns the Terragrunt state. Only code that runs for Terragrunt files may call this.
    pub(in crate::eval) fn get_dialect(&self) -> &Dialect<'w> {
        self.terragrunt.as_ref().expect("the evaluator was created for a Terragrunt file")
    }

    pub(super) fn get_file_context(&self, file_id: ModuleId) -> &FileContext {
        &self.get_dialect().file_contexts[file_id.0 as usize]
    }

    pub(super) fn get_parsed_file(&self, file_id: ModuleId) -> &'w Arc<ParsedFile> {
        &self.get_module(file_id).module.files[0]
    }

    /// Returns the file that includes `file_id`, or `file_id` itself if it is not an included file.
    pub(super) fn get_config_file(&self, file_id: ModuleId) -> ModuleId {
        self.get_file_context(file_id).including_file.unwrap_or(file_id)
    }

    /// Returns the result of `get_terragrunt_dir()` in `file_id`.
    pub(in crate::eval) fn get_terragrunt_dir(&self, file_id: ModuleId) -> &'w Path {
        &self.get_module(self.get_config_file(file_id)).module.dir
    }

    /// Returns the path on disk that has the content of `path`. They differ in a directory that a stack generates.
    pub(in crate::eval) fn convert_to_disk_path(&self, path: PathBuf) -> PathBuf {
        if let Some(dialect) = &self.terragrunt
            && !dialect.copied_directories.is_empty()
        {
            for ancestor in path.ancestors() {
                if let Some(source_dir) = dialect.copied_directories.get(ancestor) {
                    return source_dir.iter().chain(path.iter().skip(ancestor.iter().count())).collect();
                }
            }
        }
        path
    }

    /// Returns the canonical form of `path` if it exists in the repository, and records that the unit depends on it.
    pub(in crate::eval) fn resolve_terragrunt_path(&self, path: &Path) -> Result<PathBuf, FileError> {
        let path = self.convert_to_disk_path(path.into());
        let result = self.workspace().canonicalize_within_repository(&path, &self.get_root_module().dir);
        let mut files_read = self.files_read.borrow_mut();
        files_read.extend(result.iter().filter(|canonical_path| **canonical_path != path).cloned());
        let is_in_repository = path.starts_with(&self.project.repository_root);
        files_read.push(path);
        result.map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory if is_in_repository => FileError::Missing,
            _ => FileError::Unavailable,
        })
    }

    /// Returns the entry of the regular file at `path`.
    pub(in crate::eval) fn find_file_entry(&self, path: &Path) -> Result<FileEntry, FileError> {
        let path = self.resolve_terragrunt_path(path)?;
        let workspace = self.workspace();
        if workspace.sources.find_by_path(&path).is_some() || workspace.file_system().is_file(&path) {
            Ok(FileEntry { path, is_regular_file: true })
        } else {
            Err(FileError::Unavailable)
        }
    }

    /// Returns the Terragrunt file at `path`.
    pub(super) fn load_file(&self, path: &Path) -> Result<Arc<ParsedFile>, FileError> {
        Ok(self.workspace().load_terragrunt_file(&self.find_file_entry(path)?))
    }

    /// Returns the Terragrunt file that `path` names, and its directory. A directory names its unit file.
    pub(super) fn load_file_or_unit(&self, path: &Path) -> Result<(Arc<ParsedFile>, PathBuf), FileError> {
        match self.load_file(path) {
            Ok(file) => Ok((file, path.parent().unwrap_or(path).into())),
            Err(FileError::Unavailable) => {
                let [hcl_name, json_name] = UNIT_FILES;
                let file = self.load_file(&path.join(hcl_name)).or_else(|_| self.load_file(&path.join(json_name)))?;
                Ok((file, path.into()))
            }
            Err(error) => Err(error),
        }
    }

    /// Creates a module instance for `file`, whose relative paths start at `dir`.
    pub(super) fn add_file(&self, file: Arc<ParsedFile>, dir: PathBuf, including_file: Option<ModuleId>) -> ModuleId {
        // If this exhausts the budget, the next evaluation step reports it.
        let _ = self.budget.consume_steps(file.source.bytes.len() / Value::BYTES_PER_NODE, Span::DUMMY);
        let dialect = self.get_dialect();
        let module = dialect.modules.push_get(Box::new(Module::new(dir, SourceKind::User, vec![file])));
        let file_id = ModuleId(self.modules.len() as u32);
        self.modules.push(Box::new(ModuleInstance::new_top_level(file_id, module)));
        dialect.file_contexts.push(Box::new(FileContext { including_file, ..FileContext::default() }));
        file_id
    }

    /// Returns an unknown at the syntax error that hides part of `file_id`, if there is one.
    pub(super) fn find_unparsed_part(&self, file_id: ModuleId) -> Option<Value> {
        let file = self.get_parsed_file(file_id);
        if file.has_valid_structure() {
            return None;
        }
        let description = format!("`{}` has a syntax error", self.format_root_relative_path(&file.source.path));
        Some(make_unique_unknown(UnknownKind::CodeError, description, file.get_first_error()?.span))
    }

    /// Returns the unknown for the file at `path`, which cannot be read. `path_argument` is the value that names it.
    pub(super) fn make_unreadable_file_unknown(&self, path: &Path, path_argument: &Value, span: Span) -> Value {
        let name = if path_argument.origin.has_any_mark(Marks::SENSITIVE) {
            REDACTED.into()
        } else {
            self.format_root_relative_path(path)
        };
        make_unique_unknown(UnknownKind::File, name, span)
    }

    /// Returns what this evaluation and those of the enclosing stack files have recorded.
    pub(super) fn take_record(&self) -> EvaluationRecord {
        let sensitive_spans = self.collect_sensitive_spans();
        let parsed_files: Vec<_> =
            self.iter_modules().map(|instance| Arc::clone(self.get_parsed_file(instance.id))).collect();
        let mut diagnostics = self.take_diagnostics();
        // A template is rendered before Terragrunt reads it, so it need not parse.
        for file in parsed_files.iter().filter(|file| file.get_template_syntax().is_none()) {
            diagnostics
                .extend(file.get_first_error().map(|error| EvalDiagnostic::from_syntax_error(error, Self::ROOT)));
        }
        // The ids of the files mean nothing outside this evaluator.
        for diagnostic in &mut diagnostics {
            diagnostic.module = Self::ROOT;
        }
        let mut record =
            EvaluationRecord { parsed_files, diagnostics, files_read: self.take_files_read(), sensitive_spans };
        record.extend_from(&self.get_dialect().target.stack_record);
        record
    }
}
