//! Resolves the `terraform.source` of a Terragrunt unit to a local module, a module stub or a downloaded module.

use std::path::{Path, PathBuf};

use super::{TerragruntConfig, TerragruntSource};
use crate::source::{SourceKind, Span, Str, format_relative_path, is_within, join_normalized};
use crate::syntax::{Expr, ExprKind, TemplatePart};
use crate::value::{Marks, Value};
use crate::workspace::{ModuleResolver, ModuleSource, Project, ResolvedModule, Workspace};

/// Replaces each part of a source address that is unknown or sensitive.
pub(crate) const UNKNOWN_SEGMENT: char = '*';

/// A `source` whose module is not available.
pub(crate) struct UnresolvedSource {
    /// In Terraform's syntax, with [`UNKNOWN_SEGMENT`] for each unknown part. A local path is relative to the unit.
    pub address: ModuleSource,
    pub span: Span,
    /// Whether it is a local path that has no module in any checkout.
    pub is_missing: bool,
    /// The address in each branch if `source` is a conditional expression that is unknown, and otherwise `address`.
    pub possible_addresses: Vec<ModuleSource>,
    /// The directories of the project whose paths end like one of `possible_addresses`.
    ///
    /// A Git URL, or an absolute path on another machine, often names the same repository.
    pub similar_dirs: Vec<PathBuf>,
}

/// Returns the module that `source`, of the unit `config` of `project`, names.
pub(super) fn resolve_source<'w>(
    workspace: &'w Workspace,
    project: &'w Project,
    config: &'w TerragruntConfig,
    source: &TerragruntSource,
) -> Result<ResolvedModule<'w>, Box<UnresolvedSource>> {
    let resolver = ModuleResolver::new(workspace, &project.discovery_settings, &config.files_directory);
    let mut address = parse_source_address(&format_known_segments(&source.address));
    let mut is_missing = false;
    let mut similar_dirs = Vec::new();
    match &address {
        ModuleSource::Remote(remote) => {
            let entries = config.inputs.as_mapping().into_iter().flat_map(|inputs| inputs.entries());
            let input_names: Vec<_> = entries.map(|entry| entry.key.as_str()).collect();
            if let Some(resolved_module) = resolver.resolve_remote(remote, &input_names) {
                return Ok(resolved_module);
            }
        }
        ModuleSource::Local(path) if !path.contains(UNKNOWN_SEGMENT) => {
            let dir = join_normalized(&config.directory, Path::new(path.as_str()));
            if workspace.canonicalize_within_repository(&dir, &config.files_directory).is_ok()
                && let Some(module) = resolver.load_directory(&dir, SourceKind::User)
            {
                return Ok(ResolvedModule { module, is_outdated_stub: false, versions: None });
            }
            // Generated files may be the whole module, so a directory without module files is valid.
            // `dir` is also not missing if a step before `terraform init` may create it (`is_directory` is `true`).
            is_missing = !workspace.file_system().path_exists(&dir)
                && !workspace.may_be_generated(&dir, &config.files_directory, true);
            if !is_within(&dir, &project.repository_root) {
                similar_dirs = find_dirs_of_other_checkout(project, &dir);
            }
            address = ModuleSource::Local(format_relative_path(&dir, &config.directory).into());
        }
        ModuleSource::Local(_) => {}
    }
    let possible_addresses = list_branch_addresses(config, source).unwrap_or_else(|| vec![address.clone()]);
    if !is_missing {
        for suffix in possible_addresses.iter().filter_map(ModuleSource::to_path_suffix) {
            similar_dirs.extend(project.find_module_dirs_by_suffix(&suffix));
        }
    }
    similar_dirs.sort();
    similar_dirs.dedup();
    Err(Box::new(UnresolvedSource { address, span: source.span, is_missing, possible_addresses, similar_dirs }))
}

/// Returns the module directories of `project` whose whole path in the repository is a suffix of `external_dir`.
fn find_dirs_of_other_checkout(project: &Project, external_dir: &Path) -> Vec<PathBuf> {
    let mut dirs = project.find_module_dirs_by_suffix(Path::new(external_dir.file_name().unwrap_or_default()));
    dirs.retain(|dir| dir.strip_prefix(&project.repository_root).is_ok_and(|path| external_dir.ends_with(path)));
    dirs
}

/// Returns the address in each branch of `source`, or `None` unless it is a conditional expression that is unknown.
fn list_branch_addresses(config: &TerragruntConfig, source: &TerragruntSource) -> Option<Vec<ModuleSource>> {
    source.address.as_unknown()?;
    let file = config.parsed_files.iter().find(|file| file.source.id == source.span.file)?;
    let mut attributes = file.body.iter_blocks("terraform").filter_map(|block| block.body()?.get_attribute("source"));
    let mut pending_exprs: Vec<&Expr> = vec![attributes.find(|attribute| attribute.value_span == source.span)?.value()];
    let mut texts: Vec<String> = Vec::new();
    while let Some(expr) = pending_exprs.pop() {
        match &expr.kind {
            ExprKind::Conditional(operands) => pending_exprs.extend(&operands[1..]),
            ExprKind::String(text) => texts.push(text.to_string()),
            ExprKind::Template(parts) if let [TemplatePart::Interpolation(inner_expr)] = parts.as_slice() => {
                pending_exprs.push(inner_expr);
            }
            ExprKind::Template(parts) => texts.push(parts.iter().map(format_template_part).collect()),
            _ => texts.push(UNKNOWN_SEGMENT.into()),
        }
    }
    (texts.len() > 1).then(|| texts.iter().map(|text| parse_source_address(text)).collect())
}

/// Returns the text of `part` if it is a literal, and otherwise [`UNKNOWN_SEGMENT`].
fn format_template_part(part: &TemplatePart) -> String {
    match part {
        TemplatePart::Literal(text) => text.to_string(),
        _ => UNKNOWN_SEGMENT.into(),
    }
}

/// Returns the string `value`, with [`UNKNOWN_SEGMENT`] in place of each part that is unknown or sensitive.
pub(super) fn format_known_segments(value: &Value) -> String {
    match value.as_unknown() {
        Some(unknown) if !unknown.segments.is_empty() => unknown.segments.iter().map(format_known_segments).collect(),
        _ if value.origin.has_any_mark(Marks::SENSITIVE) => UNKNOWN_SEGMENT.into(),
        _ => value.as_str().map_or(UNKNOWN_SEGMENT.into(), Str::to_string),
    }
}

/// Parses `text`, a Terragrunt source address. Terragrunt writes a registry address as `tfr://ADDRESS?version=VERSION`.
fn parse_source_address(text: &str) -> ModuleSource {
    if let Some(address) = text.strip_prefix("tfr://") {
        let version = address.split_once("?version=").map(|(_, version)| version);
        let known_version = version.filter(|version| !version.contains(UNKNOWN_SEGMENT));
        return ModuleSource::parse(address.trim_start_matches('/'), known_version);
    }
    // Unlike Terraform, Terragrunt takes an address with no host, such as `modules/aks`, as a path.
    let first_segment = text.split('/').next().unwrap_or_default();
    if text.starts_with([UNKNOWN_SEGMENT, '.']) || Path::new(text).is_absolute() || !first_segment.contains(['.', ':'])
    {
        let path = text.split('?').next().unwrap_or_default();
        return ModuleSource::Local(path.replace('\\', "/").into());
    }
    ModuleSource::parse(text, None)
}
