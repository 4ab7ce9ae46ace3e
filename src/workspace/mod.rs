//! The files of a run, as projects, modules and var files.
//!
//! A [`Workspace`] holds the file system, and caches what is parsed from it: a module is loaded once, however many
//! times it is called.

mod declaration_index;
mod discovery_settings;
mod environment;
mod file_access;
mod file_names;
mod invalidation;
mod language_version;
mod listing;
mod merged_block;
mod missing_paths;
mod module;
mod module_outline;
mod module_source;
mod path_cache;
mod preprocessed_files;
mod project;
mod project_search;
mod resolve;
mod stubs;
mod templates;
mod terragrunt;
mod unreadable_cause;
mod var_files;
mod version;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use crate::source::{DiskFileSystem, FileSystem, OverlayFileSystem, SourceKind, SourceMap};
use crate::syntax::ParsedFile;
use templates::TemplateCache;

pub(crate) use discovery_settings::{DiscoverySettings, ModuleSourceOverride, RootSettings};
pub(crate) use environment::{CliInput, Environment, VariableSource, is_reusable_module};
pub(crate) use file_access::MAX_FILE_BYTES;
pub(crate) use file_names::{
    CONFIG_FILE, TERRAGRUNT_FILE, is_module_file, is_skipped_directory_name, is_terraform_file, is_terragrunt_file,
};
pub(crate) use language_version::LanguageVersion;
pub(crate) use merged_block::{BlockKind, MergedBlock};
pub(crate) use missing_paths::is_downloaded_path;
pub(crate) use module::{Module, ModuleCall};
pub(crate) use module_source::{ModuleSource, RemoteSource};
pub(crate) use preprocessed_files::{PreprocessedFile, PreprocessedKind};
pub(crate) use project::Project;
pub(crate) use resolve::{MissingModule, ModulePurpose, ModuleResolver, ResolvedModule};
pub(crate) use terragrunt::{
    ExtraArguments, GeneratedFile, TerragruntConfig, TerragruntSource, TerragruntUnit, UNKNOWN_SEGMENT,
    UnresolvedSource,
};
pub(crate) use unreadable_cause::{UnreadableCause, find_first_code_offset, iter_sops_attributes};
pub(crate) use var_files::is_sample_path;
pub(crate) use version::{Version, VersionRange};

// For `discovery`, which works on directory listings so that it need not load every module.
pub(crate) use listing::{DirectoryListing, FileEntry};
pub(crate) use module_outline::ModuleOutline;
pub(crate) use path_cache::PathCache;
pub(crate) use var_files::VarFile;

/// A file system, and the files and modules that have been loaded from it. Loading is lazy and thread-safe.
pub struct Workspace {
    pub sources: SourceMap,
    file_system: OverlayFileSystem,
    cache: WorkspaceCache,
    /// The repositories of this run. Code in one of them may not read a file outside it.
    repository_roots: RwLock<Vec<PathBuf>>,
}

/// Everything that a [`Workspace`] derives from its files.
#[derive(Default)]
struct WorkspaceCache {
    /// By the path in the directory listing, which for a symlink differs from the path of the source file.
    parsed_files: PathCache<Arc<ParsedFile>>,
    /// By canonical directory.
    module_outlines: PathCache<ModuleOutline>,
    /// By canonical directory. A built-in stub, which stands in for a public module, has a synthetic key.
    modules: PathCache<Module>,
    templates: TemplateCache,
    /// Canonicalizing a path takes a system call for each of its components.
    canonical_paths: PathCache<Result<PathBuf, Arc<io::Error>>>,
}

impl Default for Workspace {
    /// Returns a workspace that reads the disk.
    fn default() -> Self {
        Self::new(Arc::new(DiskFileSystem))
    }
}

impl Workspace {
    /// Returns an empty workspace that reads `file_system`.
    pub fn new(file_system: Arc<dyn FileSystem>) -> Self {
        Self {
            sources: SourceMap::default(),
            file_system: OverlayFileSystem::new(file_system),
            cache: WorkspaceCache::default(),
            repository_roots: RwLock::default(),
        }
    }

    /// Returns the file system that the workspace reads, including its overlays.
    pub fn file_system(&self) -> &dyn FileSystem {
        &self.file_system
    }

    /// Returns the module in `dir`, or `None` if `dir` has no module files.
    ///
    /// `source_kind` applies only if the module is not loaded yet.
    pub fn load_module(&self, dir: &Path, source_kind: SourceKind) -> Option<&Module> {
        let module = match self.cache.modules.get(dir) {
            Some(module) => module,
            None => {
                let canonical_dir = self.file_system.canonicalize_path(dir).ok()?;
                self.cache.modules.get_or_init(&canonical_dir, || {
                    let listing = DirectoryListing::from_dir(self.file_system(), canonical_dir.clone());
                    Module::from_listing(self, &listing, source_kind)
                })
            }
        };
        if module.files.is_empty() { None } else { Some(module) }
    }

    /// Returns the user's module whose files are in `listing`.
    pub(crate) fn load_module_from_listing(&self, listing: &DirectoryListing) -> &Module {
        self.cache.modules.get_or_init(&listing.dir, || Module::from_listing(self, listing, SourceKind::User))
    }

    /// Returns the outline (the calls, the backend and the variable names) of the module whose files are in `listing`.
    pub(crate) fn load_module_outline(&self, listing: &DirectoryListing) -> &ModuleOutline {
        self.cache.module_outlines.get_or_init(&listing.dir, || ModuleOutline::from_listing(self, listing))
    }
}
