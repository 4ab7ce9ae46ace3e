//! Detects whether the code installs or configures a component such as Karpenter, from the identifiers in its syntax
//! trees.
//!
//! An identifier is the label of a resource or a module call, the name of an argument or a key that is not set to
//! `false`, a module source, a chart, an object's name, the path of a file that is read, or a word of a command.
//! Comments, descriptions, outputs and other free text never count.

use memchr::memmem;

use super::builder::ModelBuilder;
use super::embedded::shell::parse_commands;
use super::embedded::yaml::split_yaml_entry;
use super::partly_unknown_string::to_literal_text;
use crate::source::SourceKind;
use crate::syntax::{Block, Expr, ExprKind, ParsedFile};

/// The arguments and keys whose values are identifiers.
const IDENTIFIER_KEYS: [&str; 9] =
    ["source", "chart", "repository", "name", "addon_name", "apiVersion", "kind", "image", "url"];
/// The arguments that hold prose, and are never searched.
const FREE_TEXT_ARGUMENTS: [&str; 2] = ["description", "error_message"];
/// The functions whose arguments are file paths.
const FILE_FUNCTIONS: [&str; 3] = ["file", "templatefile", "fileset"];

impl ModelBuilder<'_, '_> {
    /// Returns `true` if an identifier in the user's modules contains one of `terms`, ignoring case.
    pub(crate) fn has_identifier_containing(&self, terms: &[&str]) -> bool {
        self.has_identifier_in_blocks(terms, |block| block.kind != "output")
    }

    /// Like [`Self::has_identifier_containing`], but searches only the top-level blocks for which `is_searched` returns
    /// `true`.
    pub(crate) fn has_identifier_in_blocks(&self, terms: &[&str], is_searched: impl Fn(&Block) -> bool) -> bool {
        let matcher =
            IdentifierMatcher { lowercase_terms: terms.iter().map(|term| term.to_ascii_lowercase()).collect() };
        let user_modules = self.module_tree.modules.iter().filter(|module| module.source_kind == SourceKind::User);
        user_modules.flat_map(|module| &module.files).any(|parsed_file| matcher.matches_file(parsed_file, &is_searched))
    }
}

/// Searches syntax trees for an identifier that contains one of `lowercase_terms`.
struct IdentifierMatcher {
    lowercase_terms: Vec<String>,
}

impl IdentifierMatcher {
    fn has_term(&self, lowercase_text: &[u8]) -> bool {
        self.lowercase_terms.iter().any(|term| memmem::find(lowercase_text, term.as_bytes()).is_some())
    }

    /// Text with an inner space is prose, and does not match.
    fn matches_identifier(&self, identifier: &str) -> bool {
        !identifier.trim().contains(' ') && self.has_term(identifier.to_ascii_lowercase().as_bytes())
    }

    fn matches_file(&self, parsed_file: &ParsedFile, is_searched: &impl Fn(&Block) -> bool) -> bool {
        // Blocks are parsed lazily, and the byte prefilters avoid parsing nearly all of them.
        let lowercase_bytes = parsed_file.source.bytes.to_ascii_lowercase();
        self.has_term(&lowercase_bytes)
            && parsed_file.body.blocks.iter().any(|block| {
                self.has_term(lowercase_bytes.get(block.span.to_range()).unwrap_or(&lowercase_bytes))
                    && is_searched(block)
                    && self.matches_block(block)
            })
    }

    fn matches_block(&self, block: &Block) -> bool {
        let Some(body) = block.body() else { return false };
        let is_declaration = matches!(block.kind.as_str(), "resource" | "module");
        let mut arguments = body.attributes.iter().filter(|argument| !FREE_TEXT_ARGUMENTS.contains(&&*argument.name));
        (is_declaration && block.labels.iter().any(|label| self.matches_identifier(label)))
            || arguments.any(|argument| {
                self.matches_entry(&argument.name, argument.value()) || self.matches_expression(argument.value())
            })
            || body.blocks.iter().any(|nested_block| self.matches_block(nested_block))
    }

    /// Matches an argument or an object entry, `key = value`.
    fn matches_entry(&self, key: &str, value: &Expr) -> bool {
        if self.matches_identifier(key) {
            // A flag such as `enable_karpenter = false` shows that the component is not installed.
            return !matches!(value.kind, ExprKind::Bool(false) | ExprKind::Null);
        }
        match key {
            "command" => to_literal_text(value).is_some_and(|script| {
                parse_commands(&script).iter().flatten().any(|word| self.matches_identifier(&word.text))
            }),
            _ => IDENTIFIER_KEYS.contains(&key) && self.matches_literal(value),
        }
    }

    fn matches_literal(&self, expression: &Expr) -> bool {
        to_literal_text(expression).is_some_and(|text| self.matches_identifier(&text))
    }

    fn matches_expression(&self, expression: &Expr) -> bool {
        let mut is_match = false;
        expression.visit_expressions(&mut |subexpression| {
            is_match |= match &subexpression.kind {
                ExprKind::Object(entries) => entries
                    .iter()
                    .any(|(key, value)| to_literal_text(key).is_some_and(|key| self.matches_entry(&key, value))),
                ExprKind::Call { name, arguments, .. } if FILE_FUNCTIONS.contains(&name.as_str()) => {
                    arguments.iter().any(|path| self.matches_literal(path))
                }
                _ => to_literal_text(subexpression).is_some_and(|text| self.matches_embedded_document(&text)),
            };
        });
        is_match
    }

    /// Matches the entries of `text`, a string that may hold YAML or JSON.
    fn matches_embedded_document(&self, text: &str) -> bool {
        text.lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .flat_map(|line| line.split(['{', ',']))
            .filter_map(|entry| split_yaml_entry(entry.trim_start_matches([' ', '\t', '-'])))
            .any(|(key, value)| {
                self.matches_identifier(key) || (IDENTIFIER_KEYS.contains(&key) && self.matches_identifier(value))
            })
    }
}
