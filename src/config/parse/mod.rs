//! Parses and validates a config file.

mod config_block;
mod discovery_settings;
mod policy_blocks;

use std::sync::Arc;

use super::{Config, FailOn, Severity};
use crate::eval::{EvalError, Evaluator};
use crate::model::{Arch, VmSize};
use crate::source::{SourceFile, SourceKind, Span, Str};
use crate::suggest::format_suggestion;
use crate::syntax::{ParsedFile, SyntaxError};
use crate::workspace::{DiscoverySettings, Module, Project, Workspace};
use config_block::{BlockSchema, ConfigBlock};

const FILE_SCHEMA: BlockSchema = BlockSchema {
    attributes: &["baseline", "exclude", "fail_on"],
    blocks: &["rule", "root", "module", "classification", "label", "vm_sizes", "vm_size", "network", "check"],
    ..BlockSchema::EMPTY
};
const RULE_SCHEMA: BlockSchema =
    BlockSchema { label_description: Some("a rule name or check id"), attributes: &["severity"], ..BlockSchema::EMPTY };
const VM_SIZE_SCHEMA: BlockSchema = BlockSchema {
    label_description: Some("the VM size name"),
    attributes: &["vcpus", "memory_gib", "gpus", "arch"],
    ..BlockSchema::EMPTY
};

const SEVERITIES: &[(&str, Option<Severity>)] = &[
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("note", Some(Severity::Note)),
    ("off", None),
];
const FAIL_ON_VALUES: &[(&str, FailOn)] =
    &[("error", FailOn::Error), ("warning", FailOn::Warning), ("never", FailOn::Never)];

/// An error in a config file, with its location.
#[derive(Clone, Debug)]
pub struct ConfigError {
    pub span: Span,
    pub message: String,
}

/// The result of parsing part of a config file.
pub(super) type ConfigResult<T> = Result<T, ConfigError>;

impl ConfigError {
    /// Returns an error with `message` at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

impl From<&SyntaxError> for ConfigError {
    fn from(error: &SyntaxError) -> Self {
        Self::new(error.span, error.message.as_str())
    }
}

impl From<EvalError> for ConfigError {
    fn from(error: EvalError) -> Self {
        Self::new(error.span(), error.format_message())
    }
}

/// Parses `file` as the config of `project`. `builtin_names` are the built-in rule names and constraint ids, which
/// `rule` blocks may refer to.
pub(crate) fn parse_config(
    workspace: &Workspace,
    project: &Project,
    file: &Arc<SourceFile>,
    builtin_names: &[&str],
) -> Result<(Config, DiscoverySettings), ConfigError> {
    let parsed_file = ParsedFile::parse_hcl(Arc::clone(file));
    if let Some(error) = parsed_file.get_first_error() {
        return Err(error.into());
    }
    let empty_module = Module::new(project.dir.clone(), SourceKind::User, Vec::new());
    let evaluator = Evaluator::new(workspace, project, &empty_module, None);
    let top_level = ConfigBlock::from_file(&parsed_file, &FILE_SCHEMA, &evaluator)?;
    let policy = policy_blocks::read_policy(&top_level)?;
    let iter_rule_names = || builtin_names.iter().copied().chain(policy.checks.iter().map(|check| check.name.as_str()));
    let severities = top_level.read_blocks("rule", &RULE_SCHEMA, |block| {
        let name = &block.label;
        if !iter_rule_names().any(|rule_name| rule_name == name) {
            return Err(
                block.build_error(format!("unknown rule `{name}`{}", format_suggestion(name, iter_rule_names())))
            );
        }
        Ok((name.clone(), block.read_required("severity", |key| block.read_enum(key, SEVERITIES))?.value))
    })?;
    let fail_on = top_level.read_enum("fail_on", FAIL_ON_VALUES)?.map(|threshold| threshold.value);
    let config = Config {
        fail_on,
        severities,
        custom_vm_sizes: top_level.read_blocks("vm_size", &VM_SIZE_SCHEMA, read_custom_vm_size)?,
        policy,
    };
    Ok((config, discovery_settings::read_discovery_settings(&top_level, file.path.parent().unwrap_or(&project.dir))?))
}

/// Returns the name and the specification in the `vm_size` block `block`.
fn read_custom_vm_size(block: &ConfigBlock) -> ConfigResult<(Str, VmSize)> {
    let arch = block.read_enum("arch", &[("x86_64", Arch::X86), ("arm64", Arch::Arm)])?;
    let spec = VmSize {
        name: "",
        family: "",
        vcpu_count: block.read_required("vcpus", |key| block.read_count(key))?.value as u32,
        memory_gib: block.read_required("memory_gib", |key| block.read_non_negative_number(key))?.value,
        arch: arch.map_or(Arch::X86, |arch| arch.value),
        gpu_count: Some(block.read_count("gpus")?.map_or(0, |count| count.value as u32)),
        gpu_model: None,
        local_disk_gib: None,
        cache_gib: None,
        max_pods: None,
        retired_on: None,
        replacement: None,
    };
    Ok((block.label.clone(), spec))
}
