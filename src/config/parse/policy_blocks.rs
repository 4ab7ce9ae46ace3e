//! Parses the policy blocks: `classification`, `label`, `vm_sizes`, `network` and `check`.

use super::config_block::{BlockSchema, ConfigBlock, build_type_error, parse_enum_value, require_string};
use super::{ConfigError, ConfigResult, SEVERITIES};
use crate::config::pattern::parse_cidr;
use crate::config::{
    ClassificationLevel, ClassificationPolicy, CustomCheck, GlobPattern, LabelPolicy, Policy, PoolField,
    RequiredSetting, ReservedCidr, Spanned, SubnetPattern, VmSizeLimit, VmSizeMetric, VmSizePolicy,
};
use crate::descriptors::constraints::common;
use crate::descriptors::{RuleId, Severity};
use crate::model::{EffectFormat, TaintEffect, validate_key_syntax, validate_value_syntax};
use crate::source::Span;
use crate::suggest::format_suggestion;
use crate::value::{MappingEntry, Type};

const CLASSIFICATION_SCHEMA: BlockSchema =
    BlockSchema { label_description: None, attributes: &["key", "when"], blocks: &["level"] };
const LEVEL_SCHEMA: BlockSchema = BlockSchema {
    label_description: Some("the level name"),
    attributes: &["subnets", "require"],
    ..BlockSchema::EMPTY
};
const LABEL_SCHEMA: BlockSchema = BlockSchema {
    label_description: Some("the node label key"),
    attributes: &["when", "required", "values", "taint", "untainted_values"],
    ..BlockSchema::EMPTY
};
const VM_SIZES_SCHEMA: BlockSchema = BlockSchema {
    label_description: Some("the policy name"),
    attributes: &[
        "when",
        "allow",
        "deny",
        "min_vcpus",
        "max_vcpus",
        "min_memory_gib",
        "max_memory_gib",
        "max_gpus",
        "max_total_vcpus",
    ],
    ..BlockSchema::EMPTY
};
const NETWORK_SCHEMA: BlockSchema = BlockSchema { attributes: &["reserved", "disjoint"], ..BlockSchema::EMPTY };
const CHECK_SCHEMA: BlockSchema = BlockSchema {
    label_description: Some("the rule name"),
    attributes: &["when", "assert", "message", "severity"],
    ..BlockSchema::EMPTY
};

/// Built-in rules that are newer than the config format, so an existing `check` block may have the same name.
const RULES_ALLOWED_AS_CHECK_NAMES: [RuleId; 1] = [RuleId::PoolsUnchecked];

/// Reads the policy blocks in `top_level`.
pub(super) fn read_policy(top_level: &ConfigBlock) -> ConfigResult<Policy> {
    let network_policy = top_level.read_blocks("network", &NETWORK_SCHEMA, read_network_policy)?.pop();
    let mut policy = Policy {
        classification: top_level.read_blocks("classification", &CLASSIFICATION_SCHEMA, read_classification)?.pop(),
        labels: top_level.read_blocks("label", &LABEL_SCHEMA, read_label_policy)?,
        vm_size_policies: top_level.read_blocks("vm_sizes", &VM_SIZES_SCHEMA, read_vm_size_policy)?,
        checks: top_level.read_blocks("check", &CHECK_SCHEMA, read_custom_check)?,
        ..network_policy.unwrap_or_default()
    };
    let header_spans = policy.iter_scopes().map(|scope| scope.header_span).chain(policy.first_block_header_span);
    policy.first_block_header_span = header_spans.min_by_key(|span| span.start);
    Ok(policy)
}

/// Returns a policy that consists only of the `network` block `block`.
fn read_network_policy(block: &ConfigBlock) -> ConfigResult<Policy> {
    Ok(Policy {
        first_block_header_span: Some(block.header_span),
        reserved_ranges: block.read_map_entries("reserved", read_reserved_cidr)?,
        disjoint_networks_span: block.read_enabled_flag_span("disjoint")?,
        ..Policy::default()
    })
}

/// Rejects a `key` that is not a valid Kubernetes label key, because no node pool could satisfy its block.
fn validate_label_key(key: &str, span: Span) -> ConfigResult<()> {
    match validate_key_syntax(&common::LABEL_KEY_SYNTAX, key) {
        Some(error) => Err(ConfigError::new(span, format!("the label key `{key}` {}", error.message))),
        None => Ok(()),
    }
}

fn read_classification(block: &ConfigBlock) -> ConfigResult<ClassificationPolicy> {
    let key = block.read_required("key", |key| block.read_string(key))?;
    validate_label_key(&key.value, key.span)?;
    let levels = block.read_blocks("level", &LEVEL_SCHEMA, read_level)?;
    if levels.is_empty() {
        return Err(block.build_error("`classification` requires at least one `level` block"));
    }
    Ok(ClassificationPolicy { scope: block.read_policy_scope()?, key, levels })
}

fn read_level(block: &ConfigBlock) -> ConfigResult<ClassificationLevel> {
    if let Some(error) = validate_value_syntax(&common::LABEL_VALUE_SYNTAX, &block.label) {
        return Err(block.build_error(format!(
            "a level name must be a valid label value, but `{}` {}",
            block.label, error.message
        )));
    }
    let subnets = block.read_list("subnets", SubnetPattern::parse)?;
    Ok(ClassificationLevel {
        name: block.label.clone(),
        subnets,
        required_settings: block.read_map_entries("require", read_required_setting)?,
    })
}

fn read_required_setting(entry: &MappingEntry) -> ConfigResult<RequiredSetting> {
    let iter_primitive_fields = || PoolField::iter_all().filter(|field| field.get_type().is_primitive());
    let field = iter_primitive_fields().find(|field| entry.key == field.name).ok_or_else(|| {
        let suggestion = format_suggestion(&entry.key, iter_primitive_fields().map(|field| field.name));
        ConfigError::new(
            entry.key_origin.span,
            format!("`require` accepts only string, number and bool fields of `pool`, not `{}`{suggestion}", entry.key),
        )
    })?;
    if entry.value.is_null() || entry.value.get_type() != field.get_type() {
        return Err(build_type_error(&entry.value, &field.get_type().to_string()));
    }
    if let Some(enum_values) = field.get_enum_values() {
        parse_enum_value(
            &require_string(&entry.value)?,
            &enum_values.iter().map(|name| (*name, ())).collect::<Vec<_>>(),
        )?;
    }
    Ok(RequiredSetting { field, expected: entry.value.clone() })
}

fn read_label_policy(block: &ConfigBlock) -> ConfigResult<LabelPolicy> {
    validate_label_key(&block.label, block.header_span)?;
    let taint =
        block.read_enum("taint", &TaintEffect::ALL.map(|effect| (effect.as_str(EffectFormat::Kubernetes), effect)))?;
    let untainted_values = block.read_list_or_empty("untainted_values", GlobPattern::new_case_sensitive)?;
    if taint.is_none()
        && let Some(first_value) = untainted_values.first()
    {
        return Err(ConfigError::new(first_value.span, "`untainted_values` has no effect without `taint`"));
    }
    Ok(LabelPolicy {
        scope: block.read_policy_scope()?,
        key: block.label.clone(),
        required_span: block.read_enabled_flag_span("required")?,
        values: block.read_list("values", GlobPattern::new_case_sensitive)?,
        taint,
        untainted_values,
    })
}

fn read_vm_size_policy(block: &ConfigBlock) -> ConfigResult<VmSizePolicy> {
    let mut limits = Vec::new();
    for (metric, min, max) in [
        (VmSizeMetric::Vcpus, block.read_count("min_vcpus")?, block.read_count("max_vcpus")?),
        (
            VmSizeMetric::MemoryGib,
            block.read_non_negative_number("min_memory_gib")?,
            block.read_non_negative_number("max_memory_gib")?,
        ),
        (VmSizeMetric::Gpus, None, block.read_count("max_gpus")?),
    ] {
        if let (Some(min), Some(max)) = (min, max)
            && min.value > max.value
        {
            let message = format!("the minimum of {} exceeds the maximum of {}", min.value, max.value);
            return Err(ConfigError::new(min.span, message));
        }
        if let Some(bound) = min {
            limits.push(VmSizeLimit { metric, is_maximum: false, bound });
        }
        if let Some(bound) = max {
            limits.push(VmSizeLimit { metric, is_maximum: true, bound });
        }
    }
    Ok(VmSizePolicy {
        scope: block.read_policy_scope()?,
        allow: block.read_list("allow", GlobPattern::new_case_insensitive)?,
        deny: block.read_list_or_empty("deny", GlobPattern::new_case_insensitive)?,
        max_total_vcpus: block.read_count("max_total_vcpus")?,
        limits,
    })
}

fn read_reserved_cidr(entry: &MappingEntry) -> ConfigResult<ReservedCidr> {
    let literal = require_string(&entry.value)?;
    Ok(ReservedCidr { name: entry.key.clone(), cidr: Spanned { value: parse_cidr(&literal)?, span: literal.span } })
}

fn read_custom_check(block: &ConfigBlock) -> ConfigResult<CustomCheck> {
    let name = &block.label;
    let rule = RuleId::from_name(name);
    if !rule.is_custom() && !RULES_ALLOWED_AS_CHECK_NAMES.contains(&rule) {
        return Err(block.build_error(format!("`{name}` is a built-in rule; rename this `check` block")));
    }
    // The name must be usable in `--select` and in an ignore comment.
    if !name.chars().all(|character| character.is_alphanumeric() || "-_./".contains(character)) {
        return Err(block.build_error("a `check` name may contain only letters, digits, `-`, `_`, `.` and `/`"));
    }
    Ok(CustomCheck {
        scope: block.read_policy_scope()?,
        name: name.clone(),
        assertion: block.read_required("assert", |key| block.read_expression(key, &Type::Bool))?,
        message: block.read_expression("message", &Type::String)?,
        severity: block.read_enum("severity", SEVERITIES)?.map_or(Some(Severity::Error), |severity| severity.value),
        span: block.span,
    })
}
