//! A Terraform module: the parsed files of one directory, and lookups of what they declare.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::declaration_index::{DeclarationIndex, DeclarationKey, DeclarationLocation};
use super::{
    BlockKind, DirectoryListing, FileEntry, LanguageVersion, MergedBlock, ModuleSource, TerragruntUnit, VersionRange,
    Workspace,
};
use crate::source::{FileSystem, SourceKind, Span, Str};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, ParsedFile};

/// A module file and its name.
pub(super) type NamedFile = (Str, Arc<ParsedFile>);

/// The parsed, unevaluated code of a module. All calls of the module share it.
pub struct Module {
    /// The canonical directory. For a built-in module stub, a synthetic path.
    ///
    /// For a Terragrunt unit, it is that of the source or, if the source is not on disk, that of the unit's files.
    pub dir: PathBuf,
    /// Set if the module is the copy that Terragrunt runs for a unit.
    pub(crate) terragrunt_unit: Option<Box<TerragruntUnit>>,
    pub source_kind: SourceKind,
    /// Whether it is a built-in module stub: a small module, embedded in poolint, that stands in for a public one.
    pub is_stub: bool,
    /// In Terraform's load order: by name, with override files last.
    pub files: Vec<Arc<ParsedFile>>,
    /// The index in `files` of the first override file, or the number of files if there is none.
    first_override_index: usize,
    declaration_index: OnceLock<DeclarationIndex>,
    calls: OnceLock<Vec<ModuleCall>>,
    language_version: OnceLock<LanguageVersion>,
}

/// A `module` block whose `source` is a string literal.
pub struct ModuleCall {
    pub name: Str,
    pub source: ModuleSource,
}

impl Module {
    /// Returns the module in `dir` that consists of `files`, none of which is an override file.
    pub fn new(dir: PathBuf, source_kind: SourceKind, files: Vec<Arc<ParsedFile>>) -> Self {
        Self {
            dir,
            source_kind,
            terragrunt_unit: None,
            is_stub: false,
            first_override_index: files.len(),
            files,
            declaration_index: OnceLock::new(),
            calls: OnceLock::new(),
            language_version: OnceLock::new(),
        }
    }

    /// Loads the module files of `listing` from `workspace`, and records them with `source_kind`.
    pub(super) fn from_listing(workspace: &Workspace, listing: &DirectoryListing, source_kind: SourceKind) -> Self {
        Self::from_filtered_listing(workspace, listing, source_kind, &mut |_| true)
    }

    /// Like [`Self::from_listing`], but loads only the files for which `should_load` returns `true`.
    pub(super) fn from_filtered_listing(
        workspace: &Workspace,
        listing: &DirectoryListing,
        source_kind: SourceKind,
        should_load: &mut dyn FnMut(&FileEntry) -> bool,
    ) -> Self {
        let entries = iter_effective_files(&listing.module_files).filter(|entry| should_load(entry));
        let files = entries.map(|entry| load_module_file(workspace, entry, source_kind));
        Self::from_named_files(listing.dir.clone(), source_kind, files.collect())
    }

    /// Returns the module in `dir` that consists of `files`, which may include override files.
    pub(super) fn from_named_files(dir: PathBuf, source_kind: SourceKind, mut files: Vec<NamedFile>) -> Self {
        files.sort_by(|(left, _), (right, _)| (is_override_file(left), left).cmp(&(is_override_file(right), right)));
        Self {
            first_override_index: files.partition_point(|(name, _)| !is_override_file(name)),
            ..Self::new(dir, source_kind, files.into_iter().map(|(_, file)| file).collect())
        }
    }

    /// Returns the directory that identifies the module as a root module: that of its Terragrunt unit, or else `dir`.
    pub fn get_root_dir(&self) -> &Path {
        self.terragrunt_unit.as_ref().map_or(&self.dir, |unit| &unit.config.directory)
    }

    /// Returns the module files, and the Terragrunt files that configure the module.
    pub fn iter_input_files(&self) -> impl Iterator<Item = &Arc<ParsedFile>> {
        self.files.iter().chain(self.terragrunt_unit.iter().flat_map(|unit| &unit.config.parsed_files))
    }

    /// Returns the file or subdirectory of the Terragrunt unit that is copied to `path`, if `file_system` has one.
    pub fn find_unit_path(&self, file_system: &dyn FileSystem, path: &Path) -> Option<PathBuf> {
        let files_directory = &self.terragrunt_unit.as_ref()?.config.files_directory;
        let relative_path = path.strip_prefix(&self.dir).ok().filter(|path| !path.as_os_str().is_empty())?;
        Some(files_directory.join(relative_path)).filter(|path| file_system.path_exists(path))
    }

    /// Returns `true` if no syntax error hides a declaration.
    pub fn are_all_declarations_parsed(&self) -> bool {
        self.files.iter().all(|file| file.has_valid_structure())
    }

    /// Returns the top-level blocks of `kind` in source order, except those of override files.
    pub fn iter_blocks(&self, kind: BlockKind) -> impl Iterator<Item = &Block> {
        self.files[..self.first_override_index].iter().flat_map(move |file| file.body.iter_blocks(kind.as_keyword()))
    }

    /// Returns the block of `kind` with `first_label` and `second_label`, merged with its overrides.
    ///
    /// `second_label` is empty for a block with one label.
    pub fn find_block(&self, kind: BlockKind, first_label: &str, second_label: &str) -> Option<MergedBlock<'_>> {
        let key = (kind, first_label, second_label);
        let mut locations = self.iter_declaration_locations(key);
        let base = locations.next()?.get_block(&self.files);
        if !self.has_override_files() {
            return Some(MergedBlock::from_block(base));
        }
        if self.may_have_skipped_override(key) {
            return Some(MergedBlock::with_unknown_overrides(base));
        }
        let overrides = locations.filter(|location| location.file_index >= self.first_override_index);
        Some(MergedBlock::with_overrides(base, overrides.map(|location| location.get_block(&self.files))))
    }

    /// Returns `true` if the module has a declaration of `kind` whose only label is `name`.
    pub fn has_declaration(&self, kind: BlockKind, name: &str) -> bool {
        self.iter_declaration_locations((kind, name, "")).next().is_some()
    }

    /// Returns the names of the declared variables, in source order.
    pub fn iter_variable_names(&self) -> impl Iterator<Item = &str> {
        self.iter_blocks(BlockKind::Variable).map(|variable| variable.labels[0].as_str())
    }

    /// Returns `true` if the module declares the variable `name`, or may reference it.
    ///
    /// A reference is enough, because a file may be linted without the file that declares its variables.
    pub fn may_use_variable(&self, name: &str) -> bool {
        self.has_declaration(BlockKind::Variable, name) || self.files.iter().any(|file| file.may_read_variable(name))
    }

    /// Returns the last definition of the local value `name`, or `None` if a syntax error may hide an override of it.
    pub fn find_local(&self, name: &str) -> Option<&Attribute> {
        let location = self.iter_declaration_locations((BlockKind::Local, name, "")).last()?;
        if self.may_have_skipped_override((BlockKind::Local, "", "")) {
            return None;
        }
        location.get_local(&self.files)
    }

    /// Returns the span of a second declaration of `kind` with `first_label` and `second_label`.
    ///
    /// Terraform rejects such a duplicate. A second declaration in an override file is valid, so the result is then
    /// `None`.
    pub fn find_duplicate_declaration(&self, kind: BlockKind, first_label: &str, second_label: &str) -> Option<Span> {
        let location = self.iter_declaration_locations((kind, first_label, second_label)).nth(1)?;
        if location.file_index >= self.first_override_index {
            return None;
        }
        Some(match location.get_local(&self.files) {
            Some(local) => local.name_span,
            None => location.get_block(&self.files).header_span,
        })
    }

    /// Returns the `module` blocks whose `source` is a string literal, in source order.
    pub fn calls(&self) -> &[ModuleCall] {
        self.calls
            .get_or_init(|| self.iter_blocks(BlockKind::Module).filter_map(|block| self.read_call(block)).collect())
    }

    /// Returns `true` if the `source` of a `module` block is not a string literal, or a syntax error hides the block.
    pub fn has_call_with_unknown_source(&self) -> bool {
        let has_skipped_call = |file: &ParsedFile| {
            // The recovered blocks include the blocks that a syntax error removed from `file.body`.
            let recovered_calls =
                file.get_recovered_blocks().iter().filter(|recovered| recovered.block.kind == "module");
            recovered_calls.count() > file.body.iter_blocks("module").count()
        };
        self.iter_blocks(BlockKind::Module).count() > self.calls().len()
            || self.files.iter().any(|file| !file.has_valid_structure() && has_skipped_call(file))
    }

    /// Returns `true` if a `terraform` block has a `backend` or `cloud` block.
    pub fn has_backend(&self) -> bool {
        self.iter_terraform_blocks()
            .flat_map(|body| &body.blocks)
            .any(|block| matches!(block.kind.as_str(), "backend" | "cloud"))
    }

    /// Returns the version of the Terraform language that the module is written in.
    pub fn language_version(&self) -> LanguageVersion {
        *self.language_version.get_or_init(|| LanguageVersion::from_module(self))
    }

    /// Returns the Terraform versions that every `required_version` allows.
    pub(super) fn get_terraform_version_range(&self) -> VersionRange {
        let constraints =
            self.iter_terraform_blocks().filter_map(|body| body.get_attribute("required_version")?.value().as_str());
        intersect_constraints(constraints)
    }

    /// Returns the versions of the provider `provider_name` that `required_providers` and `provider` blocks allow.
    pub fn get_provider_version_range(&self, provider_name: &str) -> VersionRange {
        let requirement = self
            .iter_terraform_blocks()
            .flat_map(|body| body.iter_blocks("required_providers"))
            .filter_map(|block| block.body()?.get_attribute(provider_name))
            .last();
        let required_constraint = requirement.and_then(|requirement| get_version_constraint(requirement.value()));
        let provider_constraints = self
            .iter_blocks(BlockKind::Provider)
            .filter(|block| block.labels[0] == provider_name)
            .filter_map(|block| block.body()?.get_attribute("version")?.value().as_str());
        intersect_constraints(required_constraint.into_iter().chain(provider_constraints))
    }

    fn iter_declaration_locations<'m>(&'m self, key: DeclarationKey<'m>) -> impl Iterator<Item = DeclarationLocation> {
        let index = self.declaration_index.get_or_init(|| DeclarationIndex::from_files(&self.files));
        index.find_locations(key, &self.files)
    }

    fn iter_terraform_blocks(&self) -> impl Iterator<Item = &Body> {
        self.files.iter().flat_map(|file| file.body.iter_blocks("terraform")).filter_map(Block::body)
    }

    fn has_override_files(&self) -> bool {
        self.first_override_index < self.files.len()
    }

    /// Returns `true` if a syntax error in an override file may hide a block with the given kind and labels.
    fn may_have_skipped_override(&self, (kind, first_label, second_label): DeclarationKey) -> bool {
        let mut incomplete_files =
            self.files[self.first_override_index..].iter().filter(|file| !file.has_valid_structure());
        incomplete_files.any(|file| {
            // A `locals` block has no label that names what it overrides. If its body is invalid, it may therefore
            // override any local value.
            (kind == BlockKind::Local && file.body.iter_blocks(kind.as_keyword()).any(|block| block.body().is_none()))
                || file.may_have_skipped_block(&[kind.as_keyword(), first_label, second_label].concat())
        })
    }

    /// Returns the call that the `module` block `block` makes, or `None` if its `source` is not a string literal.
    fn read_call(&self, block: &Block) -> Option<ModuleCall> {
        let name = &block.labels[0];
        // Most modules have no override file, and do not need the declaration index to find their calls.
        let merged_block = if self.has_override_files() {
            self.find_block(BlockKind::Module, name, "")?
        } else {
            MergedBlock::from_block(block)
        };
        let source = merged_block.get_attribute("source")?.value().as_str()?;
        let version = merged_block.get_attribute("version").and_then(|version| version.value().as_str());
        Some(ModuleCall { name: name.clone(), source: ModuleSource::parse(source, version.map(Str::as_str)) })
    }
}

/// Returns the version constraint of a `required_providers` entry, which is an object or a bare constraint string.
fn get_version_constraint(requirement: &Expr) -> Option<&Str> {
    let ExprKind::Object(entries) = &requirement.kind else { return requirement.as_str() };
    let (_, constraint) = entries.iter().find(|(key, _)| key.as_str().is_some_and(|key| key == "version"))?;
    constraint.as_str()
}

/// Returns the versions that all of `constraints` allow.
fn intersect_constraints<'c>(constraints: impl Iterator<Item = &'c Str>) -> VersionRange {
    constraints.map(|constraint| VersionRange::parse(constraint)).fold(VersionRange::ANY, VersionRange::intersect_with)
}

/// Loads the module files of `listing` that OpenTofu loads, and records them with `source_kind`.
pub(super) fn load_effective_module_files(
    workspace: &Workspace,
    listing: &DirectoryListing,
    source_kind: SourceKind,
) -> Vec<NamedFile> {
    iter_effective_files(&listing.module_files).map(|entry| load_module_file(workspace, entry, source_kind)).collect()
}

fn load_module_file(workspace: &Workspace, entry: &FileEntry, source_kind: SourceKind) -> NamedFile {
    let parse = if entry.is_json() { ParsedFile::parse_json_module } else { ParsedFile::parse_hcl };
    (entry.get_file_name().into(), workspace.load_parsed_file(entry, source_kind, parse))
}

/// Returns those of `entries` that OpenTofu loads: `x.tofu` replaces `x.tf`, and `x.tofu.json` replaces `x.tf.json`.
fn iter_effective_files(entries: &[FileEntry]) -> impl Iterator<Item = &FileEntry> {
    // The stem of each OpenTofu file, and its suffix after `.tofu`.
    let tofu_names: Vec<_> = entries
        .iter()
        .map(|entry| split_extension(entry.get_file_name()))
        .filter_map(|(stem, extension)| Some((stem, extension.strip_prefix(".tofu")?)))
        .collect();
    entries.iter().filter(move |entry| {
        let (stem, extension) = split_extension(entry.get_file_name());
        extension.strip_prefix(".tf").is_none_or(|suffix| !tofu_names.contains(&(stem, suffix)))
    })
}

/// Returns the stem and the extension of the file `name`. For `main.tf.json`, those are `main` and `.tf.json`.
fn split_extension(name: &str) -> (&str, &str) {
    let extension_start = name.strip_suffix(".json").unwrap_or(name).rfind('.');
    name.split_at(extension_start.unwrap_or(0))
}

/// Returns `true` if the blocks of a file called `name` are merged into those of the other files.
pub(super) fn is_override_file(name: &str) -> bool {
    let (stem, _) = split_extension(name);
    stem == "override" || stem.ends_with("_override")
}
