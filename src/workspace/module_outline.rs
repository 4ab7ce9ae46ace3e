//! The calls, the backend and the variable names of a module, found without parsing most of its files.
//!
//! Every run needs this outline of every module. A run on one changed file needs little else, so it is kept cheap.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use memchr::memmem;

use super::{DirectoryListing, FileEntry, Module, ModuleCall, Workspace};
use crate::source::{SourceFile, SourceKind, Str};
use crate::syntax::ParsedFile;

/// The last byte of the UTF-8 byte-order mark.
const BOM_LAST_BYTE: u8 = 0xBF;
/// The blocks that declare a module call or a backend.
const OUTLINE_KEYWORDS: [&str; 3] = ["module", "backend", "cloud"];

/// The part of a module that discovery needs.
pub(crate) struct ModuleOutline {
    /// The module with only its JSON files, and the files that may have a call or a backend.
    partial_module: Module,
    /// The readable module files.
    files: Vec<OutlineFile>,
    /// The canonical targets of the module files that are symlinks.
    symlink_targets: Vec<PathBuf>,
    variable_names: OnceLock<Vec<Str>>,
}

struct OutlineFile {
    source: Arc<SourceFile>,
    is_in_partial_module: bool,
}

impl ModuleOutline {
    /// Reads the module files of `listing` from `workspace`, and parses those that the outline needs.
    pub(super) fn from_listing(workspace: &Workspace, listing: &DirectoryListing) -> Self {
        let mut files = Vec::new();
        let mut symlink_targets = Vec::new();
        let mut should_load = |entry: &FileEntry| {
            let Ok(source) = workspace.read_file_entry(entry, SourceKind::User) else { return false };
            let is_in_partial_module =
                entry.is_json() || OUTLINE_KEYWORDS.iter().any(|keyword| may_have_block(&source.bytes, keyword));
            if !entry.is_regular_file {
                symlink_targets.push(source.path.clone());
            }
            files.push(OutlineFile { source, is_in_partial_module });
            is_in_partial_module
        };
        let partial_module = Module::from_filtered_listing(workspace, listing, SourceKind::User, &mut should_load);
        Self { partial_module, files, symlink_targets, variable_names: OnceLock::new() }
    }

    /// Returns the readable module files.
    pub(super) fn iter_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|file| file.source.as_ref())
    }

    /// Returns the canonical targets of the module files that are symlinks.
    pub(crate) fn symlink_targets(&self) -> &[PathBuf] {
        &self.symlink_targets
    }

    /// Returns the `module` blocks whose `source` is a string literal.
    pub(crate) fn calls(&self) -> &[ModuleCall] {
        self.partial_module.calls()
    }

    /// Returns `true` if the module has a `backend` or `cloud` block.
    pub(crate) fn has_backend(&self) -> bool {
        self.partial_module.has_backend()
    }

    /// Returns the names of the declared variables, sorted and unique.
    pub(crate) fn variable_names(&self) -> &[Str] {
        self.variable_names.get_or_init(|| {
            let mut names: Vec<Str> = self.partial_module.iter_variable_names().map(Str::from).collect();
            for file in &self.files {
                if !file.is_in_partial_module && may_have_block(&file.source.bytes, "variable") {
                    let parsed_file = ParsedFile::parse_hcl(Arc::clone(&file.source));
                    names.extend(parsed_file.body.iter_blocks("variable").map(|block| block.labels[0].clone()));
                }
            }
            names.sort_unstable();
            names.dedup();
            names
        })
    }
}

/// Returns `false` only if `text` has no block of the kind `keyword`. This is a prefilter: the parser decides.
fn may_have_block(text: &[u8], keyword: &str) -> bool {
    memmem::find_iter(text, keyword).any(|start| {
        // A block starts a file or a line, or follows a comment or a brace.
        let previous_byte = text[..start].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(previous_byte, None | Some(&(b'\n' | b'/' | b'{' | b'}' | BOM_LAST_BYTE)))
            && matches!(text.get(start + keyword.len()), Some(b' ' | b'\t' | b'"' | b'{' | b'/'))
    })
}
