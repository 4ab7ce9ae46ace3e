//! Assembles the root module that Terragrunt runs for a unit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environment_name::infer_environment_name;
use super::source::resolve_source;
use super::variable_sources::{VariableSourceBuilder, build_unknown_source};
use super::{GeneratedFile, TerragruntConfig, UnresolvedSource};
use crate::source::{SourceKind, Span, Str};
use crate::syntax::{Block, ParsedFile};
use crate::value::MappingEntry;
use crate::workspace::file_names::is_var_file;
use crate::workspace::module::{NamedFile, is_override_file, load_effective_module_files};
use crate::workspace::{
    BlockKind, DirectoryListing, Module, Project, VariableSource, VersionRange, Workspace, is_module_file,
};

/// What distinguishes the root module of a Terragrunt unit from the module that is its source.
pub(crate) struct TerragruntUnit {
    pub config: TerragruntConfig,
    pub environment_name: Str,
    /// The sources that override `inputs` and the `TF_VAR_` values of the process, in increasing order of precedence.
    pub variable_sources: Vec<VariableSource>,
    /// The paths of the var files that the unit loads, or would load if they existed.
    pub var_file_paths: Vec<PathBuf>,
    pub unresolved_source: Option<UnresolvedSource>,
    /// The versions that a remote source allows.
    pub versions: Option<VersionRange>,
    /// Whether the module is a stub for an older version than the source requires.
    pub is_stub_outdated: bool,
    /// The `generate` blocks that may write a module file, and whose path or contents cannot be read.
    pub unread_module_files: Vec<GeneratedFile>,
    /// The unit's own and generated files that are left out, because the module's stub declares one of their names.
    pub omitted_files: Vec<Arc<ParsedFile>>,
    /// The spans that declare the unit, like the header of a module call: one in its file, then its block in a stack.
    pub declaration_spans: Vec<Span>,
}

impl Module {
    /// Returns the root module of the unit `config` of `project`: its source, its own files and its generated files.
    pub(crate) fn from_terragrunt_config(workspace: &Workspace, project: &Project, config: TerragruntConfig) -> Self {
        let list_directory = |dir: &Path| DirectoryListing::from_dir(workspace.file_system(), dir.into());
        let resolution = config.source.as_ref().map(|source| resolve_source(workspace, project, &config, source));
        let (resolved_source, unresolved_source) = match resolution {
            Some(Ok(resolved_source)) => (Some(resolved_source), None),
            Some(Err(unresolved_source)) => (None, Some(*unresolved_source)),
            None => (None, None),
        };
        let source_module = resolved_source.map(|source| source.module);
        let source_kind = source_module.map_or(SourceKind::User, |module| module.source_kind);
        let stub = source_module.filter(|module| module.is_stub);
        let module_listing = source_module.filter(|module| !module.is_stub).map(|module| list_directory(&module.dir));
        let unit_listing = list_directory(&config.files_directory);

        let mut files = match (&module_listing, stub) {
            (Some(listing), _) => load_effective_module_files(workspace, listing, source_kind),
            // The files of a stub do not have the names of the real module's files, so none is replaced.
            (None, Some(stub)) => stub.files.iter().map(|file| (Str::new(), Arc::clone(file))).collect(),
            (None, None) => Vec::new(),
        };
        for file in load_effective_module_files(workspace, &unit_listing, SourceKind::User) {
            replace_file(&mut files, file);
        }
        let mut builder = VariableSourceBuilder::new(workspace, &config, module_listing.as_ref(), &unit_listing);
        let mut synthetic_variables = Vec::new();
        let mut unread_module_files = Vec::new();
        for block in &config.generated_files {
            match block.get_file_name() {
                Some(name) if is_var_file(name) => add_generated_var_file(workspace, block, name, &mut builder),
                Some(name) if is_module_file(name) => {
                    if files.iter().any(|(file_name, file)| file_name == name && !block.overwrites_file(file)) {
                        continue;
                    }
                    match block.parse_contents(workspace, name) {
                        Some(contents) => {
                            replace_file(&mut files, (name.into(), contents.parsed_file));
                            synthetic_variables.extend(contents.unknown_values);
                        }
                        None => unread_module_files.push(block.clone()),
                    }
                }
                None if !block.path.is_known() => unread_module_files.push(block.clone()),
                _ => {}
            }
        }
        let (mut variable_sources, var_file_paths) = builder.build_sources();
        variable_sources.append(&mut synthetic_variables);

        let omitted_files = files.extract_if(.., |file| stub.is_some_and(|stub| conflicts_with_stub(stub, file)));
        let omitted_files = omitted_files.map(|(_, file)| file).collect();
        let dir = module_listing.unwrap_or(unit_listing).dir;
        let mut module = Self::from_named_files(dir, source_kind, files);
        module.is_stub = stub.is_some();
        module.terragrunt_unit = Some(Box::new(TerragruntUnit {
            environment_name: infer_environment_name(workspace, &config, &project.repository_root),
            variable_sources,
            var_file_paths,
            unresolved_source,
            versions: resolved_source.and_then(|source| source.versions),
            is_stub_outdated: resolved_source.is_some_and(|source| source.is_outdated_stub),
            unread_module_files,
            omitted_files,
            declaration_spans: list_declaration_spans(&config),
            config,
        }));
        module
    }
}

impl TerragruntUnit {
    /// Returns `true` if the unit may run code that is not among the files of its module.
    pub(crate) fn may_have_unread_code(&self) -> bool {
        self.unresolved_source.is_some() || self.config.missing_config.is_some() || !self.unread_module_files.is_empty()
    }

    /// Returns the keys of `inputs` that are written in the unit's file, or in the file that sets its source.
    ///
    /// Other included files pass the same inputs to the units of every module.
    pub(crate) fn iter_module_specific_inputs(&self) -> impl Iterator<Item = &MappingEntry> {
        let config = &self.config;
        let entries = config.inputs.as_mapping().into_iter().flat_map(|inputs| inputs.entries());
        entries.filter(|entry| {
            let file = entry.key_origin.span.file;
            file == config.parsed_files[0].source.id
                || config.source.as_ref().is_some_and(|source| source.span.file == file)
        })
    }
}

impl TerragruntConfig {
    /// Returns the paths of the Terragrunt files, and of the other files and directories that evaluation accessed.
    pub(crate) fn iter_paths_read(&self) -> impl Iterator<Item = &Path> {
        self.parsed_files.iter().map(|file| &file.source.path).chain(&self.files_read).map(PathBuf::as_path)
    }
}

/// Adds `file` to `files`, in place of any file of the same name.
fn replace_file(files: &mut Vec<NamedFile>, file: NamedFile) {
    files.retain(|(name, _)| *name != file.0);
    files.push(file);
}

/// Returns `true` if a file of the unit declares a name that `stub` declares.
///
/// The conflict does not occur in the real module: its local values differ from those of `stub`, and the unit's file
/// replaces the module's file of the same name.
fn conflicts_with_stub(stub: &Module, (name, file): &NamedFile) -> bool {
    let has_conflict = |block: &Block| match BlockKind::from_keyword(&block.kind) {
        Some(BlockKind::Local) => {
            let mut locals = block.body().into_iter().flat_map(|body| &body.attributes);
            locals.any(|local| stub.has_declaration(BlockKind::Local, &local.name))
        }
        Some(BlockKind::Provider) | None => false,
        Some(kind) => stub.find_block(kind, &block.labels[0], &block.labels[1]).is_some(),
    };
    !name.is_empty() && !is_override_file(name) && file.body.blocks.iter().any(has_conflict)
}

/// Adds the var file `file_name`, which `block` generates, to `builder`.
fn add_generated_var_file(
    workspace: &Workspace,
    block: &GeneratedFile,
    file_name: &str,
    builder: &mut VariableSourceBuilder,
) {
    if let Some(VariableSource::File(file) | VariableSource::UnreadableFile(file)) = builder.get_copied_file(file_name)
        && !block.overwrites_file(file)
    {
        return;
    }
    let sources = match block.parse_contents(workspace, file_name) {
        Some(contents) => [vec![VariableSource::File(contents.parsed_file)], contents.unknown_values].concat(),
        None => vec![build_unknown_source(&block.contents)],
    };
    builder.insert_generated_file(file_name, sources);
}

/// Returns the span in the file of the unit `config` that determines its module, and then its block in a stack file.
///
/// The first is its `source` or else its last `include`, its `inputs` or the start of the file.
fn list_declaration_spans(config: &TerragruntConfig) -> Vec<Span> {
    let unit_file: &ParsedFile = &config.parsed_files[0];
    let source_span = config.source.as_ref().map(|source| source.span);
    let unit_span = source_span
        .filter(|span| span.file == unit_file.source.id)
        .or(unit_file.body.iter_blocks("include").last().map(|block| block.header_span))
        .or(unit_file.body.get_attribute("inputs").map(|inputs| inputs.name_span));
    let spans: Vec<_> = unit_span.into_iter().chain(config.stack_block_span).collect();
    if spans.is_empty() { vec![unit_file.source.make_span(0..0)] } else { spans }
}
