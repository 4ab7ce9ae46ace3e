//! Reads files into the source map, and prevents the linted Terraform code from reading files outside its repository.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use super::{CONFIG_FILE, FileEntry, Project, Workspace};
use crate::source::{FileSystem, SourceFile, SourceKind, Str, check_inside_repository, is_within};
use crate::syntax::{ParsedFile, SyntaxError};

/// The size above which a file is not read.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;
const NOT_REGULAR_FILE_MESSAGE: &str = "it is not a regular file";

impl Workspace {
    /// Confines the code of each of `projects` to its repository. Call this before any module is loaded.
    pub fn set_repository_roots(&self, projects: &[Project]) {
        *self.repository_roots.write().unwrap_or_else(PoisonError::into_inner) =
            projects.iter().map(|project| project.repository_root.clone()).collect();
    }

    /// Returns the file at `path`, which is read on first use and recorded with `source_kind`.
    ///
    /// `path` may be outside the repository. For a path that the linted Terraform code names, use
    /// [`Self::read_in_repository`].
    pub fn read_file(&self, path: &Path, source_kind: SourceKind) -> io::Result<Arc<SourceFile>> {
        if let Some(file) = self.sources.find_by_path(path) {
            return Ok(file);
        }
        let bytes = self.file_system.read_file(path, MAX_FILE_BYTES)?;
        Ok(self.sources.add_file(path.into(), bytes, source_kind))
    }

    /// Returns the regular file at `path` if it is readable and `is_relevant` accepts its content.
    ///
    /// A file that `is_relevant` rejects is not kept in memory, unless it is loaded already or has an overlay. An
    /// overlay is in-memory content, such as an unsaved editor buffer, that replaces the file on disk.
    pub fn read_if_relevant(&self, path: &Path, is_relevant: impl Fn(&[u8]) -> bool) -> Option<Arc<SourceFile>> {
        if self.has_overlay(path) || self.sources.find_by_path(path).is_some() {
            return self.read_file(path, SourceKind::User).ok().filter(|file| is_relevant(&file.bytes));
        }
        let bytes = self.file_system.read_file(path, MAX_FILE_BYTES).ok()?;
        is_relevant(&bytes).then(|| self.sources.add_file(path.into(), bytes, SourceKind::User))
    }

    /// Returns the file at `path`, which a command-line argument or a config names. It may be outside the repository.
    pub fn read_explicit_path(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        self.file_system().check_symlink_target(path)?;
        self.read_file(&self.file_system.canonicalize_path(path)?, SourceKind::User)
    }

    /// Returns the config file at `path`. A symlink is recorded under `path`, with the content of its target.
    pub fn read_config(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let file_system = self.file_system();
        file_system.check_symlink_target(path)?;
        let is_file = file_system.is_file(&file_system.canonicalize_existing_prefix(path));
        // `--config` may name a pipe, as in `--config <(…)`. A pipe named `.poolint.hcl` is rejected, because it has no
        // writer, so reading it would block forever.
        if !is_file && path.ends_with(CONFIG_FILE) && file_system.path_exists(path) {
            return Err(io::Error::other(NOT_REGULAR_FILE_MESSAGE));
        }
        if !is_file || !file_system.is_symlink(path) {
            return self.read_file(path, SourceKind::User);
        }
        // `path` is a symlink. Its target is read by canonical path, because an unsaved editor buffer (an overlay) is
        // stored under that path.
        let target_file = self.read_file(&file_system.canonicalize_path(path)?, SourceKind::User)?;
        Ok(self.sources.add_file(path.into(), target_file.bytes.clone(), SourceKind::User))
    }

    /// Returns the canonical form of `path`, or an error if it is outside the repository of `caller_dir`.
    ///
    /// `caller_dir` is the directory of the code that names `path`. If `caller_dir` is in no repository, `path` must be
    /// under `caller_dir`.
    pub fn canonicalize_within_repository(&self, path: &Path, caller_dir: &Path) -> io::Result<PathBuf> {
        let cached_result =
            self.cache.canonical_paths.get_or_init(path, || self.file_system.canonicalize_path(path).map_err(Arc::new));
        let canonical_path = cached_result.clone().map_err(|error| io::Error::new(error.kind(), error))?;
        let repository_roots = self.repository_roots.read().unwrap_or_else(PoisonError::into_inner);
        let innermost_root = repository_roots
            .iter()
            .filter(|root| is_within(caller_dir, root))
            .max_by_key(|root| root.as_os_str().len());
        check_inside_repository(&canonical_path, innermost_root.map_or(caller_dir, PathBuf::as_path))?;
        Ok(canonical_path)
    }

    /// Returns the regular file at `path`, or an error if it is outside the repository of `caller_dir`.
    pub fn read_in_repository(
        &self,
        path: &Path,
        caller_dir: &Path,
        source_kind: SourceKind,
    ) -> io::Result<Arc<SourceFile>> {
        let canonical_path = self.canonicalize_within_repository(path, caller_dir)?;
        match self.sources.find_by_path(&canonical_path) {
            Some(file) => Ok(file),
            None if self.file_system.is_file(&canonical_path) => self.read_file(&canonical_path, source_kind),
            None => Err(io::Error::other(NOT_REGULAR_FILE_MESSAGE)),
        }
    }

    /// Returns the file of `entry`. A symlink must resolve to a regular file in the same repository.
    pub(super) fn read_file_entry(&self, entry: &FileEntry, source_kind: SourceKind) -> io::Result<Arc<SourceFile>> {
        if entry.is_regular_file {
            return self.read_file(&entry.path, source_kind);
        }
        self.read_in_repository(&entry.path, entry.path.parent().unwrap_or(&entry.path), source_kind)
    }

    /// Returns the file of `entry`, parsed by `parse` on first use. A read error becomes a syntax error of the result.
    pub(super) fn load_parsed_file(
        &self,
        entry: &FileEntry,
        source_kind: SourceKind,
        parse: fn(Arc<SourceFile>) -> ParsedFile,
    ) -> Arc<ParsedFile> {
        let parsed_file = self.cache.parsed_files.get_or_init(&entry.path, || {
            Arc::new(match self.read_file_entry(entry, source_kind) {
                Ok(source) => parse(source),
                Err(error) => self.build_unreadable_file(&entry.path, source_kind, &error),
            })
        });
        Arc::clone(parsed_file)
    }

    /// Returns an empty file at `path` whose syntax error describes `read_error`.
    fn build_unreadable_file(&self, path: &Path, source_kind: SourceKind, read_error: &io::Error) -> ParsedFile {
        let source = self.sources.add_unreadable_file(path.into(), source_kind);
        let message = if read_error.kind() == ErrorKind::NotFound && self.file_system.is_symlink(path) {
            Str::from("this file cannot be read: it is a symlink to a missing file")
        } else {
            Str::from(format!("this file cannot be read: {read_error}"))
        };
        let mut syntax_error = SyntaxError::new(source.make_span(0..0), message);
        syntax_error.exceeds_limit = read_error.kind() == ErrorKind::FileTooLarge;
        ParsedFile::from_error(source, syntax_error)
    }
}
