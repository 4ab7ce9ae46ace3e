//! Evaluates the sections of a Terragrunt file, such as `inputs` and `generate`, merged with those of its includes.
//!
//! An exposed include and the result of `read_terragrunt_config` are objects of these sections.

use std::path::Path;

use ecow::eco_format;

use super::blocks::make_object;
use super::includes::MergeStrategy;
use super::merge::distribute_condition;
use crate::eval::{EvalResult, EvalScope, Evaluator, FileError};
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind};
use crate::value::{Mapping, MappingEntry, MappingKind, ModuleId, Origin, UnknownKind, UnknownReason, Value};
use crate::workspace::VarFile;

/// The sections that [`Evaluator::evaluate_section`] evaluates.
pub(super) const SECTION_NAMES: [&str; 6] = ["locals", "inputs", "dependency", "generate", "remote_state", "terraform"];

/// Returns the value of the section `name` in a file that does not have it, located at `span`.
fn make_absent_section(name: &str, span: Span) -> Value {
    if matches!(name, "dependency" | "generate") {
        make_object(Vec::new(), span)
    } else {
        Value::new_null(Origin::from_span(span))
    }
}

impl<'w> Evaluator<'w> {
    /// Returns the section `name` of `file_id` with its includes merged in, for the reference at `span`. The result is
    /// an object, an unknown, or null if the section is absent.
    pub(super) fn evaluate_section(&self, file_id: ModuleId, name: &str, span: Span) -> EvalResult {
        self.get_dialect().sections.get_or_compute((file_id, name.into()), span, || {
            self.merge_section(file_id, name, span)
                .unwrap_or_else(|error| self.report_error_as_unknown(error, &EvalScope::new(file_id)))
        })
    }

    fn merge_section(&self, file_id: ModuleId, name: &str, span: Span) -> EvalResult {
        let mut section = self.evaluate_own_section(file_id, name, span)?;
        // Terragrunt merges the last include first, which matters if the strategies differ.
        for include in self.get_includes(file_id).iter().rev().filter(|_| name != "locals") {
            let Some(strategy) = include.merge_strategy else { continue };
            let parent = match &include.file {
                Ok(included_file) => self.evaluate_section(*included_file, name, span)?,
                Err(unknown) => unknown.clone(),
            };
            if section.is_null() {
                section = parent;
            } else if !parent.is_null() && name != "remote_state" {
                let strategy = if name == "inputs" { strategy } else { MergeStrategy::Shallow };
                section = self.merge_objects(&parent, &section, strategy)?;
            }
        }
        Ok(section)
    }

    /// Like [`Self::evaluate_section`], but without the includes.
    fn evaluate_own_section(&self, file_id: ModuleId, name: &str, span: Span) -> EvalResult {
        let file = self.get_parsed_file(file_id);
        // In JSON, an object is both a block and an attribute. Of the sections, only `inputs` is never a block.
        let first_block = file.body.iter_blocks(name).next().filter(|_| name != "inputs");
        let Some(block) = first_block else {
            return Ok(match file.body.get_attribute(name) {
                Some(attribute) => self.evaluate_object_attribute(file_id, attribute),
                None => self.find_unparsed_part(file_id).unwrap_or_else(|| make_absent_section(name, span)),
            });
        };
        let mut entries = Vec::new();
        match name {
            "locals" => {
                let bodies = file.body.iter_blocks(name).filter_map(|block| block.body());
                for local in bodies.flat_map(|body| &body.attributes) {
                    let value = self.evaluate_local(file_id, &local.name, span)?;
                    let key_origin = Origin::from_span(local.name_span);
                    entries.push(MappingEntry { key: local.name.clone(), key_origin, value });
                }
            }
            "dependency" | "generate" => {
                for (label, block) in self.list_labeled_blocks(file_id, &file.body, name) {
                    let value = if name == "dependency" {
                        self.make_dependency_unknown(file_id, eco_format!("dependency.{label}"), block.header_span)
                    } else {
                        self.evaluate_block_arguments(file_id, block)
                    };
                    entries.push(MappingEntry::new(label.clone(), value));
                }
            }
            _ => return Ok(self.evaluate_block_arguments(file_id, block)),
        }
        let unknown_remainder = self.find_unparsed_part(file_id).and_then(|unknown| unknown.find_unknown_reason());
        Ok(Value::new(
            Mapping::new(MappingKind::Object, entries, unknown_remainder),
            Origin::from_span(block.header_span),
        ))
    }

    /// Returns the value of `attribute` in `file_id` as an object, an unknown or null.
    pub(super) fn evaluate_object_attribute(&self, file_id: ModuleId, attribute: &Attribute) -> Value {
        let value =
            distribute_condition(&self.evaluate_entries_separately(attribute.value(), &EvalScope::new(file_id)));
        if value.is_null() || value.as_mapping().is_some() || value.as_unknown().is_some() {
            value
        } else {
            self.reject_argument(&value, &attribute.name, "an object", attribute.value_span)
        }
    }

    /// Evaluates `expr`. In an object literal, also as an argument of `merge`, an error makes only its own entry
    /// unknown, so that an input on which no node pool depends cannot hide the others.
    fn evaluate_entries_separately(&self, expr: &Expr, scope: &EvalScope) -> Value {
        // `capture_fallibility` keeps a possible failure of `expr` from being recorded for the enclosing expression.
        let (result, _) = self.capture_fallibility(|| {
            self.budget.run_with_limits(expr.span, || match &expr.kind {
                ExprKind::Object(items) => self.evaluate_object(items, expr.span, scope, |value| {
                    Ok(self.evaluate_entries_separately(value, scope))
                }),
                ExprKind::Call { name, arguments, expands_final_argument: false } if name == "merge" => {
                    let arguments = arguments.iter().map(|argument| self.evaluate_entries_separately(argument, scope));
                    self.call_by_name(name, &arguments.collect::<Vec<_>>(), expr.span, scope)
                }
                _ => self.evaluate_expr(expr, scope),
            })
        });
        result.unwrap_or_else(|error| self.report_error_as_unknown(error, scope))
    }

    /// Returns all sections and top-level attributes of `file_id` as an object, for the expression at `span`.
    pub(super) fn convert_file_to_object(&self, file_id: ModuleId, span: Span) -> EvalResult {
        let mut entries = Vec::new();
        for attribute in &self.get_parsed_file(file_id).body.attributes {
            if !SECTION_NAMES.contains(&attribute.name.as_str()) {
                let value = self.evaluate_or_unknown(attribute.value(), &EvalScope::new(file_id));
                entries.push(MappingEntry::new(attribute.name.clone(), value));
            }
        }
        for name in SECTION_NAMES {
            entries.push(MappingEntry::new(name, self.evaluate_section(file_id, name, span)?));
        }
        let description = "poolint does not evaluate this part of a Terragrunt file";
        let unknown_remainder = Some(UnknownReason::new(UnknownKind::NotModeled, description));
        Ok(Value::new(Mapping::new(MappingKind::Object, entries, unknown_remainder), Origin::from_span(span)))
    }

    /// Returns the result of `read_terragrunt_config(path)` at `span`, or the reason why the file cannot be read.
    pub(in crate::eval) fn read_terragrunt_config(&self, path: &Path, span: Span) -> Result<EvalResult, FileError> {
        let (file, dir) = self.load_file_or_unit(path)?;
        Ok(self.get_dialect().read_configs.get_or_compute(path.into(), span, || {
            let file_id = self.add_file(file, dir, None);
            self.load_includes(file_id);
            self.convert_file_to_object(file_id, span)
                .unwrap_or_else(|error| self.report_error_as_unknown(error, &EvalScope::new(file_id)))
        }))
    }

    /// Returns the assignments of the var file at `path` as an object, located at `span`.
    pub(in crate::eval) fn read_var_file(&self, path: &Path, span: Span) -> Result<Value, FileError> {
        let file = VarFile::from_entry(self.workspace(), &self.find_file_entry(path)?).parsed_file;
        let file_id = self.add_file(file, path.parent().unwrap_or(path).into(), None);
        Ok(self.evaluate_assignments(file_id, &EvalScope::new(file_id).without_visible_names(), span))
    }

    /// Returns the top-level attributes of `file_id`, evaluated in `scope`, as an object located at `span`.
    pub(super) fn evaluate_assignments(&self, file_id: ModuleId, scope: &EvalScope, span: Span) -> Value {
        self.find_unparsed_part(file_id)
            .unwrap_or_else(|| self.evaluate_attributes(&self.get_parsed_file(file_id).body.attributes, scope, span))
    }

    /// Returns the section `name` of `file_id`, with an empty object in place of null.
    pub(super) fn evaluate_section_or_empty(&self, file_id: ModuleId, name: &str) -> Value {
        let span = self.get_parsed_file(file_id).source.make_span(0..0);
        match self.evaluate_section(file_id, name, span) {
            Ok(section) if section.is_null() => make_object(Vec::new(), span),
            Ok(section) => section,
            Err(error) => self.report_error_as_unknown(error, &EvalScope::new(file_id)),
        }
    }
}
