//! Validates a block of the config file against its schema, and reads its attributes as typed values.

use std::sync::Arc;

use ecow::eco_format;
use rustc_hash::FxHashSet;

use super::{ConfigError, ConfigResult};
use crate::config::expression::validate_references;
use crate::config::{PolicyExpression, PolicyScope, Spanned};
use crate::eval::{self, Evaluator};
use crate::source::{SourceFile, Span, Str};
use crate::suggest::format_suggestion;
use crate::syntax::{Block, Body, ParsedFile};
use crate::value::{MappingEntry, Type, Value};

/// The label, attributes and nested blocks that a block type accepts.
pub(super) struct BlockSchema {
    /// Describes the block's single label in error messages. `None` if the block has no label.
    pub label_description: Option<&'static str>,
    pub attributes: &'static [&'static str],
    pub blocks: &'static [&'static str],
}

impl BlockSchema {
    /// A schema that accepts no label, attributes or blocks.
    pub(crate) const EMPTY: Self = Self { label_description: None, attributes: &[], blocks: &[] };
}

/// A block, or the top level of the file, that conforms to its [`BlockSchema`].
pub(super) struct ConfigBlock<'a, 'w> {
    /// Empty if the block has no label.
    pub label: Str,
    pub header_span: Span,
    pub span: Span,
    display_name: Str,
    body: &'a Body,
    file: &'a Arc<SourceFile>,
    evaluator: &'a Evaluator<'w>,
}

/// Returns an error at `value` that says that `expected` was required.
pub(super) fn build_type_error(value: &Value, expected: &str) -> ConfigError {
    ConfigError::new(value.origin.span, format!("expected {expected}, found {}", value.format_description()))
}

/// Returns `value` with its span, or an error if it is not a string.
pub(super) fn require_string(value: &Value) -> ConfigResult<Spanned<Str>> {
    let text = value.as_str().ok_or_else(|| build_type_error(value, "a string"))?;
    Ok(Spanned { value: text.clone(), span: value.origin.span })
}

/// Returns the value that `variants` maps `literal` to, or an error that lists the valid names.
pub(super) fn parse_enum_value<T: Copy>(literal: &Spanned<Str>, variants: &[(&str, T)]) -> ConfigResult<T> {
    if let Some((_, value)) = variants.iter().find(|(name, _)| literal.value == *name) {
        return Ok(*value);
    }
    let names: Vec<_> = variants.iter().map(|(name, _)| *name).collect();
    let suggestion = format_suggestion(&literal.value, names.iter().copied());
    let message = format!("`{}` is not one of `{}`{suggestion}", literal.value, names.join("`, `"));
    Err(ConfigError::new(literal.span, message))
}

impl<'a, 'w> ConfigBlock<'a, 'w> {
    /// Returns the top level of `parsed_file`, validated against `schema`. `evaluator` evaluates its attributes.
    pub(crate) fn from_file(
        parsed_file: &'a ParsedFile,
        schema: &BlockSchema,
        evaluator: &'a Evaluator<'w>,
    ) -> ConfigResult<Self> {
        let file = &parsed_file.source;
        Self {
            label: Str::new(),
            header_span: file.make_span(0..0),
            span: file.make_span(0..0),
            display_name: "the config file".into(),
            body: &parsed_file.body,
            file,
            evaluator,
        }
        .validate_schema(schema)
    }

    fn validate_schema(self, schema: &BlockSchema) -> ConfigResult<Self> {
        let build_hint = |name: &str| {
            let valid_names = schema.attributes.iter().chain(schema.blocks).copied();
            let suggestion = format_suggestion(name, valid_names.clone());
            if suggestion.is_empty() {
                format!("; expected one of `{}`", valid_names.collect::<Vec<_>>().join("`, `"))
            } else {
                suggestion
            }
        };
        for attribute in self.body.attributes.iter() {
            let name = attribute.name.as_str();
            if !schema.attributes.contains(&name) {
                let hint = if schema.blocks.contains(&name) {
                    format!("; use a block: `{name} {{ … }}`")
                } else {
                    build_hint(name)
                };
                let message = format!("unsupported argument `{name}` in {}{hint}", self.display_name);
                return Err(ConfigError::new(attribute.name_span, message));
            }
        }
        for block in self.body.blocks.iter() {
            let name = block.kind.as_str();
            if !schema.blocks.contains(&name) {
                let hint = if schema.attributes.contains(&name) {
                    format!("; use an argument: `{name} = …`")
                } else {
                    build_hint(name)
                };
                let message = format!("unsupported block type `{name}` in {}{hint}", self.display_name);
                return Err(ConfigError::new(block.header_span, message));
            }
        }
        Ok(self)
    }

    fn read_nested_block(&self, block: &'a Block, schema: &BlockSchema) -> ConfigResult<Self> {
        let kind = &block.kind;
        let [label, second_label] = &block.labels;
        // The header is the block type followed by any labels, including an empty `""`.
        let has_labels = block.header_span.to_range().len() > kind.len();
        match schema.label_description {
            None if has_labels => {
                return Err(ConfigError::new(block.header_span, format!("the `{kind}` block takes no label")));
            }
            Some(description) if label.is_empty() || !second_label.is_empty() => {
                return Err(ConfigError::new(
                    block.header_span,
                    format!("the `{kind}` block takes one label: {description}"),
                ));
            }
            _ => {}
        }
        let Some(body) = block.body() else {
            return Err(ConfigError::new(block.header_span, format!("this `{kind}` block has a syntax error")));
        };
        let display_name = if has_labels { eco_format!("`{kind} {label:?}`") } else { eco_format!("`{kind}`") };
        Self { label: label.clone(), header_span: block.header_span, span: block.span, display_name, body, ..*self }
            .validate_schema(schema)
    }

    /// Validates each nested block of type `kind` against `schema`, and converts it with `read_block`. Two blocks may
    /// have the same label only if they are `label` blocks with different `when` conditions.
    pub(crate) fn read_blocks<T>(
        &self,
        kind: &str,
        schema: &BlockSchema,
        read_block: impl Fn(&Self) -> ConfigResult<T>,
    ) -> ConfigResult<Vec<T>> {
        let mut seen_keys = FxHashSet::default();
        let mut results = Vec::new();
        for block in self.body.iter_blocks(kind) {
            let block = self.read_nested_block(block, schema)?;
            let when = if kind == "label" { block.body.get_attribute("when") } else { None };
            let when_text = when.map(|when| self.file.get_text(when.value_span.to_range()));
            if !seen_keys.insert((block.label.clone(), when_text)) {
                return Err(block.build_error(format!("duplicate {} block", block.display_name)));
            }
            results.push(read_block(&block)?);
        }
        Ok(results)
    }

    /// Returns an error with `message` at the block's header.
    pub(crate) fn build_error(&self, message: impl Into<String>) -> ConfigError {
        ConfigError::new(self.header_span, message)
    }

    /// Reads the attribute `key` with `read_optional`, and returns an error if it is absent.
    pub(crate) fn read_required<T>(
        &self,
        key: &str,
        read_optional: impl Fn(&str) -> ConfigResult<Option<T>>,
    ) -> ConfigResult<T> {
        read_optional(key)?
            .ok_or_else(|| self.build_error(format!("{} is missing the required argument `{key}`", self.display_name)))
    }

    /// Evaluates the attribute `key`, which must be constant, and applies `convert`. Returns `None` if it is absent.
    fn read_attribute<T>(
        &self,
        key: &str,
        convert: impl Fn(&Value) -> ConfigResult<T>,
    ) -> ConfigResult<Option<Spanned<T>>> {
        let Some(attribute) = self.body.get_attribute(key) else { return Ok(None) };
        // The attribute must be constant, so `pool` is not in scope (`is_pool_in_scope` is `false`), and
        // `without_visible_names` returns a scope in which no name is visible.
        validate_references(attribute.value(), false)?;
        let value = self
            .evaluator
            .evaluate_expr(attribute.value(), &eval::EvalScope::new(Evaluator::ROOT).without_visible_names())?;
        if let Some(diagnostic) = self.evaluator.take_diagnostics().first() {
            return Err(ConfigError::new(diagnostic.span, diagnostic.message.as_str()));
        }
        let span = attribute.value_span;
        if let Some(reason) = value.find_unknown_reason() {
            return Err(ConfigError::new(span, format!("`{key}` must be a known value: {reason}")));
        }
        // A value that a function computed or read from another file has a span outside the attribute, so its error is
        // reported at the attribute.
        let clamp_span =
            |error: ConfigError| if span.contains(error.span) { error } else { ConfigError { span, ..error } };
        Ok(Some(Spanned { value: convert(&value).map_err(clamp_span)?, span }))
    }

    /// Reads the attribute `key` as a string.
    pub(crate) fn read_string(&self, key: &str) -> ConfigResult<Option<Spanned<Str>>> {
        self.read_attribute(key, |value| Ok(require_string(value)?.value))
    }

    /// Reads the attribute `key` as one of the names in `variants`.
    pub(crate) fn read_enum<T: Copy>(&self, key: &str, variants: &[(&str, T)]) -> ConfigResult<Option<Spanned<T>>> {
        self.read_attribute(key, |value| parse_enum_value(&require_string(value)?, variants))
    }

    /// Reads the attribute `key` as a boolean, and returns its span if it is `true`.
    pub(crate) fn read_enabled_flag_span(&self, key: &str) -> ConfigResult<Option<Span>> {
        let flag = self
            .read_attribute(key, |value| value.as_bool().ok_or_else(|| build_type_error(value, "`true` or `false`")))?;
        Ok(flag.filter(|flag| flag.value).map(|flag| flag.span))
    }

    /// Reads the attribute `key` as a non-negative number.
    pub(crate) fn read_non_negative_number(&self, key: &str) -> ConfigResult<Option<Spanned<f64>>> {
        self.read_number(key, "a non-negative number", |_| true)
    }

    /// Reads the attribute `key` as a non-negative integer.
    pub(crate) fn read_count(&self, key: &str) -> ConfigResult<Option<Spanned<f64>>> {
        self.read_number(key, "a non-negative integer", |number| number.fract() == 0.0)
    }

    fn read_number(&self, key: &str, expected: &str, is_valid: fn(f64) -> bool) -> ConfigResult<Option<Spanned<f64>>> {
        self.read_attribute(key, |value| {
            let number = value.as_number().map(|number| number.to_f64());
            number.filter(|&number| number >= 0.0 && is_valid(number)).ok_or_else(|| build_type_error(value, expected))
        })
    }

    /// Reads the attribute `key` as a list of strings, and applies `convert` to each.
    pub(crate) fn read_list<T>(
        &self,
        key: &str,
        convert: impl Fn(Spanned<Str>) -> ConfigResult<T>,
    ) -> ConfigResult<Option<Spanned<Vec<T>>>> {
        self.read_attribute(key, |value| {
            let list = value.as_sequence().ok_or_else(|| build_type_error(value, "a list of strings"))?;
            list.items.iter().map(|item| convert(require_string(item)?)).collect()
        })
    }

    /// Like [`Self::read_list`], but returns an empty list if the attribute `key` is absent.
    pub(crate) fn read_list_or_empty<T>(
        &self,
        key: &str,
        convert: impl Fn(Spanned<Str>) -> ConfigResult<T>,
    ) -> ConfigResult<Vec<T>> {
        Ok(self.read_list(key, convert)?.map(|list| list.value).unwrap_or_default())
    }

    /// Reads the attribute `key` as a map, and applies `convert` to each entry. An absent attribute has no entries.
    pub(crate) fn read_map_entries<T>(
        &self,
        key: &str,
        convert: impl Fn(&MappingEntry) -> ConfigResult<T>,
    ) -> ConfigResult<Vec<T>> {
        let map = self.read_attribute(key, |value| {
            value.as_mapping().ok_or_else(|| build_type_error(value, "a map"))?.entries().iter().map(&convert).collect()
        });
        Ok(map?.map(|map| map.value).unwrap_or_default())
    }

    /// Reads the attribute `key` as an expression over `pool` that has `expected_type`.
    pub(crate) fn read_expression(&self, key: &str, expected_type: &Type) -> ConfigResult<Option<PolicyExpression>> {
        let Some(attribute) = self.body.get_attribute(key) else { return Ok(None) };
        if let Some(error) = attribute.value().as_error() {
            return Err(error.into());
        }
        PolicyExpression::parse(self.file, attribute.value_span, expected_type, self.evaluator).map(Some)
    }

    /// Returns the scope of this policy block, including its `when` condition.
    pub(crate) fn read_policy_scope(&self) -> ConfigResult<PolicyScope> {
        Ok(PolicyScope {
            display_name: self.display_name.clone(),
            header_span: self.header_span,
            when: self.read_expression("when", &Type::Bool)?,
        })
    }
}
