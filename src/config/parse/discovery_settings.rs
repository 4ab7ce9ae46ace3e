//! Parses the settings that locate files: `exclude`, `baseline`, and the `root` and `module` blocks.

use std::path::Path;

use globset::{Glob, GlobSet};

use super::config_block::{BlockSchema, ConfigBlock};
use super::{ConfigError, ConfigResult};
use crate::config::pattern::build_glob;
use crate::source::{Span, join_normalized};
use crate::value::{Origin, ReferenceKind, Value};
use crate::workspace::{
    DiscoverySettings, Environment, ModuleSource, ModuleSourceOverride, RootSettings, VariableSource,
};

const ROOT_SCHEMA: BlockSchema =
    BlockSchema { label_description: Some("a directory glob"), attributes: &[], blocks: &["environment"] };
const ENVIRONMENT_SCHEMA: BlockSchema = BlockSchema {
    label_description: Some("the environment name"),
    attributes: &["var_files", "vars", "workspace"],
    ..BlockSchema::EMPTY
};
const MODULE_SCHEMA: BlockSchema =
    BlockSchema { label_description: Some("the module source"), attributes: &["path"], ..BlockSchema::EMPTY };
const INVALID_VARS_MESSAGE: &str =
    "`vars` must be a map with unique keys and valid, constant values; strings must be quoted";

/// Reads the discovery settings from `top_level`. Paths are relative to `config_dir`, the directory of the config file.
pub(super) fn read_discovery_settings(top_level: &ConfigBlock, config_dir: &Path) -> ConfigResult<DiscoverySettings> {
    let exclude_globs = top_level.read_list_or_empty("exclude", |literal| {
        // `dir/**` excludes the directory itself too.
        let text = literal.value.strip_suffix("/**").unwrap_or(&literal.value);
        build_path_glob(text, literal.span)
    })?;
    let module_paths = top_level.read_blocks("module", &MODULE_SCHEMA, |block| read_module_path(block, config_dir))?;
    for (index, module_path) in module_paths.iter().enumerate() {
        if module_paths[..index].iter().any(|earlier| earlier.source.is_same_module(&module_path.source)) {
            return Err(ConfigError::new(
                module_path.path_span,
                "duplicate `module` block for this source; one block applies to every `ref`",
            ));
        }
    }
    let exclude = GlobSet::new(exclude_globs).map_err(|error| top_level.build_error(error.to_string()))?;
    let baseline_path =
        top_level.read_string("baseline")?.map(|path| join_normalized(config_dir, Path::new(path.value.as_str())));
    Ok(DiscoverySettings {
        exclude,
        roots: top_level.read_blocks("root", &ROOT_SCHEMA, read_root_settings)?,
        module_paths,
        baseline_path,
    })
}

fn build_path_glob(text: &str, span: Span) -> ConfigResult<Glob> {
    let components: Vec<_> = text.split('/').filter(|component| !matches!(*component, "" | ".")).collect();
    if components.contains(&"..") {
        return Err(ConfigError::new(
            span,
            "a glob cannot contain `..`: it must match paths inside the project directory",
        ));
    }
    if text.starts_with('!') {
        return Err(ConfigError::new(span, "a glob cannot be negated; write `./!` for a name that begins with `!`"));
    }
    build_glob(&components.join("/"), span, |builder| _ = builder.literal_separator(true))
}

fn read_root_settings(block: &ConfigBlock) -> ConfigResult<RootSettings> {
    Ok(RootSettings {
        dir_glob: build_path_glob(&block.label, block.header_span)?.compile_matcher(),
        environments: block.read_blocks("environment", &ENVIRONMENT_SCHEMA, read_environment)?,
        header_span: block.header_span,
    })
}

fn read_environment(block: &ConfigBlock) -> ConfigResult<Environment> {
    let mut variable_sources = block.read_list_or_empty("var_files", |file| {
        Ok(VariableSource::ConfiguredPath { path: file.value.as_str().into(), span: file.span })
    })?;
    let variables = block.read_map_entries("vars", |entry| {
        let key_span = entry.key_origin.span;
        let value = entry.value.clone().map_origin(&|origin| origin.with_reference(key_span, ReferenceKind::Argument));
        Ok(VariableSource::Value { name: entry.key.clone(), value })
    });
    // The message of `error` may quote a sensitive value, so it is replaced. Which variables are sensitive is unknown
    // here, because no module is loaded yet.
    variable_sources.extend(variables.map_err(|error| ConfigError::new(error.span, INVALID_VARS_MESSAGE))?);
    let workspace = block.read_string("workspace")?.map(|name| Value::new(name.value, Origin::from_span(name.span)));
    Ok(Environment { name: block.label.clone(), variable_sources, workspace })
}

fn read_module_path(block: &ConfigBlock, config_dir: &Path) -> ConfigResult<ModuleSourceOverride> {
    let ModuleSource::Remote(source) = ModuleSource::parse(&block.label, None) else {
        return Err(
            block.build_error("a `module` block requires a remote source; a local module is read from its own path")
        );
    };
    let path = block.read_required("path", |key| block.read_string(key))?;
    Ok(ModuleSourceOverride { source, dir: config_dir.join(path.value.as_str()), path_span: path.span })
}
