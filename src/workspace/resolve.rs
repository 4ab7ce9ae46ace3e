//! Resolves the source of a module call to a local module, a built-in module stub or a downloaded module.
//!
//! A stub is a small module, embedded in poolint, that declares the same node pools and networks as a public module.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Deserialize;

use super::missing_paths::{find_outermost_missing, is_downloaded_path};
use super::{
    DiscoverySettings, MergedBlock, Module, ModuleSource, RemoteSource, Version, VersionRange, Workspace, stubs,
};
use crate::source::{SourceKind, join_normalized};

/// The arguments of a `module` block that are not input variables.
const MODULE_META_ARGUMENTS: [&str; 6] = ["source", "version", "count", "for_each", "providers", "depends_on"];
/// The file, relative to a root module, in which `terraform init` records the modules that it downloaded.
const MODULES_JSON_PATH: &str = ".terraform/modules/modules.json";

/// What an unresolved module declares, as inferred from the source and the arguments of its call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ModulePurpose {
    NodePools,
    Network,
    /// Neither node pools nor networks.
    Unrelated,
    Unknown,
}

/// A call of a local module that does not exist, which makes `terraform init` fail.
pub(crate) struct MissingModule<'w> {
    pub call: MergedBlock<'w>,
    pub source: &'w ModuleSource,
    pub purpose: ModulePurpose,
    /// The outermost directory on the path of `source` that does not exist.
    pub missing_directory: PathBuf,
}

/// The module that a call resolves to.
#[derive(Clone, Copy)]
pub(crate) struct ResolvedModule<'w> {
    pub module: &'w Module,
    /// Whether it is a built-in module stub for an older version than the call requires. The required version may
    /// accept inputs that the stub lacks.
    pub is_outdated_stub: bool,
    /// The versions that the call allows. `None` for a local source.
    pub versions: Option<VersionRange>,
}

/// Resolves the module calls of one root module and of its child modules.
pub(crate) struct ModuleResolver<'w> {
    pub workspace: &'w Workspace,
    discovery_settings: &'w DiscoverySettings,
    root_dir: &'w Path,
    downloaded_modules: OnceLock<Vec<DownloadedModule>>,
}

/// The content of [`MODULES_JSON_PATH`].
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ModulesJson {
    modules: Vec<DownloadedModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct DownloadedModule {
    source: String,
    version: Option<String>,
    /// Relative to the root module.
    dir: String,
}

impl DownloadedModule {
    /// Returns `true` if this is a download of `remote`. `modules.json` may be stale, so the version must match too.
    fn matches_source(&self, remote: &RemoteSource) -> bool {
        let ModuleSource::Remote(downloaded_source) = ModuleSource::parse(&self.source, None) else { return false };
        let version = self.version.as_deref().and_then(Version::parse);
        downloaded_source.is_same_module(remote)
            && downloaded_source.git_ref == remote.git_ref
            && version.is_none_or(|version| remote.versions.contains(version))
    }
}

impl<'w> ModuleResolver<'w> {
    /// Returns a resolver for the root module in `root_dir`, whose project has `discovery_settings`.
    pub(crate) fn new(workspace: &'w Workspace, discovery_settings: &'w DiscoverySettings, root_dir: &'w Path) -> Self {
        Self { workspace, discovery_settings, root_dir, downloaded_modules: OnceLock::new() }
    }

    /// Returns the module at `source`, which the `module` block `call` of `caller` names.
    pub(crate) fn resolve_call(
        &self,
        caller: &Module,
        source: &ModuleSource,
        call: &MergedBlock,
    ) -> Option<ResolvedModule<'w>> {
        match source {
            ModuleSource::Local(path) => {
                let dir = join_normalized(&caller.dir, Path::new(path.as_str()));
                let unit_dir = caller.find_unit_path(self.workspace.file_system(), &dir);
                let unit_module = unit_dir.and_then(|dir| self.load_directory(&dir, SourceKind::User));
                let module = unit_module.or_else(|| self.load_directory(&dir, caller.source_kind))?;
                Some(ResolvedModule { module, is_outdated_stub: false, versions: None })
            }
            ModuleSource::Remote(remote) => {
                let argument_names: Vec<_> = call.iter_attributes().map(|argument| argument.name.as_str()).collect();
                self.resolve_remote(remote, &argument_names)
            }
        }
    }

    /// Returns the module for `remote`: in order of precedence, the path of a `module` block in the config, a built-in
    /// module stub, a downloaded module, or a stub for an older version.
    ///
    /// `argument_names` are the argument names of the module call. If `remote` has no upper version bound, the stub
    /// that declares the most of them is chosen.
    pub(crate) fn resolve_remote(&self, remote: &RemoteSource, argument_names: &[&str]) -> Option<ResolvedModule<'w>> {
        let matching_module = self
            .find_configured_module(remote)
            .or_else(|| stubs::find_matching_stub(self.workspace, remote, argument_names))
            .or_else(|| self.find_downloaded_module(remote));
        let module = matching_module.or_else(|| stubs::find_outdated_stub(self.workspace, remote))?;
        Some(ResolvedModule { module, is_outdated_stub: matching_module.is_none(), versions: Some(remote.versions) })
    }

    /// Loads the module in `dir` with `source_kind`. A downloaded module is external, even if a local path names it.
    pub(crate) fn load_directory(&self, dir: &Path, source_kind: SourceKind) -> Option<&'w Module> {
        // A module that is already loaded keeps its `SourceKind`, so the costly `canonicalize_path` is skipped for it.
        let is_downloaded = self.workspace.cache.modules.get(dir).is_none()
            && is_downloaded_path(&self.workspace.file_system().canonicalize_path(dir).ok()?, self.root_dir);
        self.workspace.load_module(dir, if is_downloaded { SourceKind::External } else { source_kind })
    }

    /// Returns the outermost missing directory on the local path `source`, which the unresolved `call` in `caller`
    /// names.
    ///
    /// Returns `None` if `terraform init` may still succeed, for example because a build step generates the directory.
    pub(crate) fn find_missing_directory(
        &self,
        caller: &Module,
        source: &ModuleSource,
        call: &MergedBlock,
    ) -> Option<PathBuf> {
        let (ModuleSource::Local(path), SourceKind::User) = (source, caller.source_kind) else { return None };
        let file_system = self.workspace.file_system();
        let dir = join_normalized(&caller.dir, Path::new(path.as_str()));
        let mut has_template = false;
        let result = file_system
            .list_directory(&dir, &mut |name, _| has_template |= is_module_template(&name.to_string_lossy()));
        let fails_init = match result {
            // `dir` exists but has no module files. Terraform treats it as an empty module, so `call` fails if it
            // passes an input variable.
            Ok(()) => {
                !has_template
                    && call.iter_attributes().any(|argument| !MODULE_META_ARGUMENTS.contains(&argument.name.as_str()))
            }
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        };
        if !fails_init || self.workspace.may_be_generated(&dir, self.root_dir, true) {
            return None;
        }
        Some(find_outermost_missing(file_system, &dir).into())
    }

    fn find_configured_module(&self, remote: &RemoteSource) -> Option<&'w Module> {
        self.load_directory(&self.discovery_settings.find_module_dir(remote)?, SourceKind::User)
    }

    fn find_downloaded_module(&self, remote: &RemoteSource) -> Option<&'w Module> {
        let downloads = self.downloaded_modules.get_or_init(|| self.read_modules_json().unwrap_or_default());
        let download = downloads.iter().find(|download| download.matches_source(remote))?;
        self.workspace.load_module(&join_normalized(self.root_dir, Path::new(&download.dir)), SourceKind::External)
    }

    /// Returns the entries of the root module's `modules.json`, or `None` if it is missing or invalid.
    fn read_modules_json(&self) -> Option<Vec<DownloadedModule>> {
        let path = self.root_dir.join(MODULES_JSON_PATH);
        let file = self.workspace.read_in_repository(&path, self.root_dir, SourceKind::External).ok()?;
        let modules_json: ModulesJson = serde_json::from_slice(&file.bytes[file.get_offset_after_bom()..]).ok()?;
        Some(modules_json.modules)
    }
}

/// Returns `true` for a `file_name` such as `main.tf.j2`, from which a module file is rendered.
fn is_module_template(file_name: &str) -> bool {
    file_name.split('.').skip(1).any(|extension| matches!(extension, "tf" | "tofu"))
}
