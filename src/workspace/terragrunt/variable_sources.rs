//! Lists what sets the variables of a Terragrunt unit above its `inputs`: var files and `extra_arguments` blocks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::source::{UNKNOWN_SEGMENT, format_known_segments};
use super::{ExtraArguments, TerragruntConfig};
use crate::source::{Str, format_relative_path, join_normalized};
use crate::value::{Mapping, MappingEntry, MappingKind, Unknown, UnknownKind, UnknownReason, Value};
use crate::workspace::file_names::is_auto_loaded_var_file;
use crate::workspace::{DirectoryListing, FileEntry, VarFile, VariableSource, Workspace};

/// The var file in which Terragrunt passes the inputs that are null, which `TF_VAR_` cannot express.
const NULL_INPUTS_FILE: &str = ".terragrunt-null-vars.auto.tfvars.json";

/// Collects the variable sources of one unit.
pub(super) struct VariableSourceBuilder<'a> {
    workspace: &'a Workspace,
    config: &'a TerragruntConfig,
    /// The directories that the copy of the module is made of, in increasing order of precedence.
    copied_dirs: Vec<&'a Path>,
    /// The var files in the top directory of the copy, by name.
    copied_files: BTreeMap<String, Vec<VariableSource>>,
    sources: Vec<VariableSource>,
    /// The paths of the var files that the unit loads, or would load if they existed.
    paths_read: Vec<PathBuf>,
}

impl<'a> VariableSourceBuilder<'a> {
    /// Returns a builder for the unit `config`. `module_listing` is the directory of its source, if that is on disk.
    pub(super) fn new(
        workspace: &'a Workspace,
        config: &'a TerragruntConfig,
        module_listing: Option<&'a DirectoryListing>,
        unit_listing: &'a DirectoryListing,
    ) -> Self {
        let mut builder = Self {
            workspace,
            config,
            copied_dirs: Vec::new(),
            copied_files: BTreeMap::new(),
            sources: Vec::new(),
            paths_read: Vec::new(),
        };
        for listing in module_listing.into_iter().chain([unit_listing]) {
            builder.copied_dirs.push(&listing.dir);
            for entry in listing.var_files.iter().filter(|entry| is_auto_loaded_var_file(entry.get_file_name())) {
                // Terragrunt copies no hidden file.
                if config.source.is_none() || !entry.get_file_name().starts_with('.') {
                    let sources = builder.load_var_file(entry);
                    builder.copied_files.insert(entry.get_file_name().into(), sources);
                }
            }
        }
        builder
    }

    /// Returns the sources of the var file `file_name` in the copy of the module.
    pub(super) fn get_copied_file(&self, file_name: &str) -> Option<&VariableSource> {
        self.copied_files.get(file_name)?.first()
    }

    /// Writes the var file `file_name`, which consists of `sources`, into the copy of the module.
    pub(super) fn insert_generated_file(&mut self, file_name: &str, sources: Vec<VariableSource>) {
        self.copied_files.insert(file_name.into(), sources);
    }

    /// Returns the sources in increasing order of precedence, and the paths of the var files that they depend on.
    pub(super) fn build_sources(mut self) -> (Vec<VariableSource>, Vec<PathBuf>) {
        let config = self.config;
        for block in &config.extra_arguments {
            self.add_conditionally(block, |builder| builder.add_env_vars(block));
        }
        let entries = config.inputs.as_mapping().into_iter().flat_map(Mapping::entries);
        let null_inputs = entries
            .filter(|entry| entry.value.is_null())
            .map(|entry| VariableSource::Value { name: entry.key.clone(), value: entry.value.clone() });
        self.copied_files.insert(NULL_INPUTS_FILE.into(), null_inputs.collect());
        let mut auto_loaded_files: Vec<_> =
            self.copied_files.iter().filter(|(name, _)| is_auto_loaded_var_file(name)).collect();
        auto_loaded_files.sort_by_key(|(name, _)| !name.starts_with("terraform.tfvars"));
        self.sources.extend(auto_loaded_files.into_iter().flat_map(|(_, sources)| sources).cloned());
        for block in &config.extra_arguments {
            self.add_conditionally(block, |builder| {
                builder.add_arguments(block);
                for (paths, is_required) in [(&block.required_var_files, true), (&block.optional_var_files, false)] {
                    for path in builder.list_items(paths.as_ref()) {
                        builder.add_var_file(path, path.as_str().map(Str::as_str), is_required);
                    }
                }
            });
        }
        // `missing_config` is an unknown, so as a `TerragruntInputs` source it may set any variable.
        self.sources.extend(config.missing_config.clone().map(VariableSource::TerragruntInputs));
        (self.sources, self.paths_read)
    }

    /// Calls `add_sources`. If it is unknown whether `block` applies, an unknown replaces the sources that this adds.
    fn add_conditionally(&mut self, block: &ExtraArguments, add_sources: impl FnOnce(&mut Self)) {
        let initial_count = self.sources.len();
        add_sources(self);
        if let Some(unknown_commands) = &block.unknown_commands
            && self.sources.len() > initial_count
        {
            self.sources.truncate(initial_count);
            self.add_unknown_source(unknown_commands);
        }
    }

    fn add_env_vars(&mut self, block: &ExtraArguments) {
        let Some(env_vars) = block.env_vars.as_ref().filter(|env_vars| !env_vars.is_null()) else { return };
        let Some(mapping) = env_vars.as_mapping() else { return self.add_unknown_source(env_vars) };
        let entries = mapping
            .entries()
            .iter()
            .filter_map(|entry| Some(MappingEntry { key: entry.key.strip_prefix("TF_VAR_")?.into(), ..entry.clone() }));
        let variables = Mapping::new(MappingKind::Object, entries.collect(), mapping.unknown_remainder.clone());
        let variables = Value::new(variables, env_vars.origin.clone());
        if !variables.is_known() || !variables.is_empty() {
            self.sources.push(VariableSource::TerragruntInputs(variables));
        }
    }

    /// Adds the `-var` and `-var-file` options in the `arguments` of `block`.
    fn add_arguments(&mut self, block: &ExtraArguments) {
        let mut arguments = self.list_items(block.arguments.as_ref()).iter();
        while let Some(mut argument) = arguments.next() {
            let mut text = get_known_prefix(argument);
            if text.is_empty() && !argument.is_known() {
                self.add_unknown_source(argument);
                continue;
            }
            let (option, inline_operand) = text.split_once('=').map_or((text, None), |(name, rest)| (name, Some(rest)));
            let option = option.trim_start_matches('-');
            if !matches!(option, "var" | "var-file") {
                continue;
            }
            if let Some(operand) = inline_operand {
                text = operand;
            } else if let Some(next_argument) = arguments.next() {
                (argument, text) = (next_argument, get_known_prefix(next_argument));
            } else {
                break;
            }
            if option == "var-file" {
                self.add_var_file(argument, argument.is_known().then_some(text), true);
            } else if let Some((name, value_text)) = text.split_once('=') {
                let value = match argument.find_unknown_reason() {
                    Some(reason) => Value::new(Unknown::new_unique(reason), argument.origin.clone()),
                    None => {
                        let length = get_known_prefix(argument).len();
                        Value::new(value_text, argument.origin.narrow_to_byte_range(length - value_text.len()..length))
                    }
                };
                let variables = Mapping::new_object(vec![MappingEntry::new(name, value)]);
                self.sources.push(VariableSource::TerragruntInputs(Value::new(variables, argument.origin.clone())));
            } else {
                self.add_unknown_source(argument);
            }
        }
    }

    /// Returns the known items of `list`, and adds an unknown source if it may have others.
    fn list_items<'v>(&mut self, list: Option<&'v Value>) -> &'v [Value] {
        let Some(list) = list.filter(|list| !list.is_null()) else { return &[] };
        match list.as_sequence() {
            Some(sequence) if sequence.unknown_remainder.is_none() => &sequence.items,
            _ => {
                self.add_unknown_source(list);
                &[]
            }
        }
    }

    /// Adds the var file at `path`, which `argument` names. A relative `path` starts in the copy of the module.
    fn add_var_file(&mut self, argument: &Value, path: Option<&str>, is_required: bool) {
        let Some(path) = path else { return self.add_unknown_source(argument) };
        if let Some(sources) = self.copied_files.get(path.strip_prefix("./").unwrap_or(path)) {
            return self.sources.extend_from_slice(sources);
        }
        let (config, file_system) = (self.config, self.workspace.file_system());
        let mut candidates: Vec<_> = self.copied_dirs.iter().map(|dir| join_normalized(dir, Path::new(path))).collect();
        // The directory of a stack's unit exists only in memory.
        if let Ok(relative_path) = Path::new(path).strip_prefix(&config.directory) {
            candidates.push(join_normalized(&config.files_directory, relative_path));
        }
        self.paths_read.extend_from_slice(&candidates);
        let existing_path = candidates.iter().rfind(|candidate| file_system.path_exists(candidate));
        match existing_path.map(|path| self.workspace.canonicalize_within_repository(path, &config.files_directory)) {
            Some(Ok(path)) if file_system.is_file(&path) => {
                let sources = self.load_var_file(&FileEntry { path, is_regular_file: true });
                self.sources.extend(sources);
            }
            None if !is_required => {}
            _ => {
                let name = if format_known_segments(argument).contains(UNKNOWN_SEGMENT) {
                    UNKNOWN_SEGMENT.into()
                } else {
                    format_relative_path(&join_normalized(&config.directory, Path::new(path)), &config.directory)
                };
                let unknown = Unknown::new_unique(UnknownReason::new(UnknownKind::File, name));
                self.sources.push(VariableSource::TerragruntInputs(Value::new(unknown, argument.origin.clone())));
            }
        }
    }

    fn load_var_file(&mut self, entry: &FileEntry) -> Vec<VariableSource> {
        let file = VarFile::from_entry(self.workspace, entry);
        self.paths_read.extend([file.path.clone(), file.parsed_file.source.path.clone()]);
        file.build_variable_sources(self.copied_dirs[0])
    }

    fn add_unknown_source(&mut self, cause: &Value) {
        self.sources.push(build_unknown_source(cause));
    }
}

/// Returns a source that may set any variable, because `cause` is unknown or has an unexpected form.
pub(super) fn build_unknown_source(cause: &Value) -> VariableSource {
    let reason = cause.find_unknown_reason().unwrap_or_else(|| {
        UnknownReason::new(UnknownKind::NotModeled, "Terragrunt passes variables in a form that poolint cannot read")
    });
    VariableSource::TerragruntInputs(Value::new(Unknown::new_unique(reason), cause.origin.clone()))
}

/// Returns the text of the string `value` before its first unknown part.
fn get_known_prefix(value: &Value) -> &str {
    let first_segment = value.as_unknown().and_then(|unknown| unknown.segments.first()).unwrap_or(value);
    first_segment.as_str().map_or("", Str::as_str)
}
