//! A parsed HCL or JSON file, and the properties of it that are computed on first use.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::body_parser::parse_body;
use super::lower::parse_source_range;
use super::references::ReferencedNames;
use super::{
    Body, Hcl1Validity, RecoveredBlock, SpanMapping, SyntaxError, TemplateSyntax, hcl1, json, recovery, template_tags,
};
use crate::source::{SourceFile, Str, detect_wide_encoding};

/// A source file and its syntax tree. After a syntax error, the tree has the items that could still be parsed.
#[derive(Debug)]
pub struct ParsedFile {
    pub source: Arc<SourceFile>,
    pub body: Body,
    /// The first error that caused an attribute or a block to be missing from `body`.
    structural_error: Option<SyntaxError>,
    /// The attribute values that the lexer flagged as possibly invalid, in source order.
    suspect_ranges: Vec<Range<usize>>,
    cache: ParsedFileCache,
}

#[derive(Debug, Default)]
struct ParsedFileCache {
    first_error: OnceLock<Option<SyntaxError>>,
    template_syntax: OnceLock<Option<TemplateSyntax>>,
    hcl1_validity: OnceLock<Hcl1Validity>,
    recovered_blocks: OnceLock<Vec<RecoveredBlock>>,
    references: OnceLock<ReferencedNames>,
}

/// Parses the text of a JSON file into a body.
type JsonBodyParser = fn(&str, SpanMapping) -> Result<Body, SyntaxError>;

impl ParsedFile {
    /// Parses `source` as HCL native syntax.
    pub fn parse_hcl(source: Arc<SourceFile>) -> Self {
        if let Some(error) = find_encoding_error(&source).or_else(|| find_line_ending_error(&source)) {
            return Self::from_error(source, error);
        }
        let parsed_body = parse_body(&source.bytes, source.get_offset_after_bom()..source.bytes.len());
        let span_mapping = SpanMapping::Verbatim(source.make_span(0..source.bytes.len()));
        let mut parsed_file = Self {
            body: Body::from_items(&source, parsed_body.items),
            structural_error: parsed_body.first_error.map(|error| error.to_syntax_error(span_mapping)),
            suspect_ranges: parsed_body.suspect_ranges,
            cache: ParsedFileCache::default(),
            source,
        };
        if !parsed_file.has_valid_structure()
            && template_tags::has_top_level_directive(&parsed_file.source)
            && parsed_file.get_template_syntax().is_some()
        {
            // A template directive may repeat or omit any resource in the rendered file.
            for block in parsed_file.body.blocks.iter_mut().filter(|block| block.kind == "resource") {
                block.discard_body();
            }
        }
        parsed_file
    }

    /// Parses `source` as a `.tf.json` file.
    pub fn parse_json_module(source: Arc<SourceFile>) -> Self {
        Self::parse_json_with(source, json::parse_module_body)
    }

    /// Parses `source` as a JSON file with both arguments and blocks at its top level, such as `terragrunt.hcl.json`.
    pub fn parse_json_body(source: Arc<SourceFile>) -> Self {
        Self::parse_json_with(source, json::parse_mixed_body)
    }

    /// Parses `source` as a `.tfvars.json` file.
    pub fn parse_json_var_file(source: Arc<SourceFile>) -> Self {
        Self::parse_json_with(source, json::parse_var_file_body)
    }

    fn parse_json_with(source: Arc<SourceFile>, parse: JsonBodyParser) -> Self {
        if let Some(error) = find_encoding_error(&source) {
            return Self::from_error(source, error);
        }
        let range = source.get_offset_after_bom()..source.bytes.len();
        let result = match str::from_utf8(&source.bytes[range.clone()]) {
            Ok(text) => parse(text, SpanMapping::Verbatim(source.make_span(range))),
            Err(_) => Err(SyntaxError::new_invalid_utf8(source.make_span(0..0))),
        };
        match result {
            Ok(body) => Self::new(source, body, None),
            Err(error) => Self::from_error(source, error),
        }
    }

    /// Returns a file with an empty body, for a `source` that `error` prevents from being parsed at all.
    pub fn from_error(source: Arc<SourceFile>, error: SyntaxError) -> Self {
        Self::new(source, Body::default(), Some(error))
    }

    /// Returns the file with `body`, whose spans are in `source`. `structural_error` hides part of it.
    pub(super) fn new(source: Arc<SourceFile>, body: Body, structural_error: Option<SyntaxError>) -> Self {
        Self { source, body, structural_error, suspect_ranges: Vec::new(), cache: ParsedFileCache::default() }
    }

    /// Returns `true` if `body` has every attribute and block of the file. Their expressions may still be invalid.
    pub fn has_valid_structure(&self) -> bool {
        self.structural_error.is_none()
    }

    /// Returns `true` if a block with `header`, such as `module "pool"`, may be missing from `body` because of a syntax
    /// error in its header.
    ///
    /// This is assumed if the line of `structural_error` is a prefix of `header`, ignoring whitespace, quotes and `{`.
    pub fn may_have_skipped_block(&self, header: &str) -> bool {
        let Some(error) = &self.structural_error else { return false };
        let normalize = |text: &str| text.replace([' ', '\t', '"', '{'], "");
        let line_range = self.source.get_line_range(self.source.get_position(error.span.start).line);
        let line = normalize(&self.source.get_text(line_range));
        !line.is_empty() && normalize(header).starts_with(&line)
    }

    /// Returns the first syntax error in the file, whether structural or inside an expression.
    pub fn get_first_error(&self) -> Option<&SyntaxError> {
        self.cache.first_error.get_or_init(|| self.find_first_error()).as_ref()
    }

    /// Returns `true` if the file has the extension `.json`.
    pub fn is_json(&self) -> bool {
        self.source.path.extension().is_some_and(|extension| extension == "json")
    }

    /// Returns `true` if the file could not be read as text. Such an error has an empty span at offset 0.
    fn is_unreadable(&self) -> bool {
        self.structural_error.as_ref().is_some_and(|error| error.span.end == 0)
    }

    /// If a template engine's tag, such as Jinja's `{{ name }}`, causes the file's first syntax error, returns the
    /// syntax of that engine.
    pub fn get_template_syntax(&self) -> Option<TemplateSyntax> {
        if self.is_unreadable() {
            return None;
        }
        let detect = || template_tags::detect_template_syntax(&self.source, self.get_first_error()?.span.start);
        *self.cache.template_syntax.get_or_init(detect)
    }

    /// Returns whether the file is valid in the syntax of Terraform 0.11 and earlier.
    pub fn get_hcl1_validity(&self) -> Hcl1Validity {
        if self.is_unreadable() {
            return Hcl1Validity::Invalid;
        }
        *self.cache.hcl1_validity.get_or_init(|| {
            let error_offset = self.get_first_error().map(|error| error.span.to_range().start);
            hcl1::validate_hcl1(&self.source, error_offset)
        })
    }

    /// Returns the `resource` and `module` blocks of a file with a syntax error, including those missing from `body`.
    pub fn get_recovered_blocks(&self) -> &[RecoveredBlock] {
        self.cache.recovered_blocks.get_or_init(|| recovery::recover_blocks(&self.source))
    }

    /// Returns `true` if an expression references the variable `name`, or a syntax error may hide such a reference.
    pub fn may_read_variable(&self, name: &str) -> bool {
        self.may_reference(name, |references| &references.variables)
    }

    /// Returns `true` if an expression reads `key` from an object, or a syntax error may hide such a read.
    pub fn may_read_key(&self, key: &str) -> bool {
        self.may_reference(key, |references| &references.keys)
    }

    fn may_reference(&self, name: &str, select_names: fn(&ReferencedNames) -> &FxHashSet<Str>) -> bool {
        if self.get_first_error().is_some() {
            return true;
        }
        // Avoid parsing every expression of a file that contains neither `name` nor an escape sequence.
        let contains_text = |text: &str| memchr::memmem::find(&self.source.bytes, text.as_bytes()).is_some();
        if self.cache.references.get().is_none() && !contains_text(name) && !contains_text("\\") {
            return false;
        }
        select_names(self.cache.references.get_or_init(|| ReferencedNames::from_body(&self.body))).contains(name)
    }

    fn find_first_error(&self) -> Option<SyntaxError> {
        let max_offset = self.structural_error.as_ref().map_or(usize::MAX, |error| error.span.to_range().start);
        for range in self.suspect_ranges.iter().take_while(|range| range.start <= max_offset) {
            if let Some(error) = parse_source_range(&self.source, range.clone()).as_error()
                && !error.exceeds_limit
            {
                return Some(error.clone());
            }
        }
        self.structural_error.clone()
    }
}

/// Returns an error if the first bytes of `source` show that it is not UTF-8 text.
fn find_encoding_error(source: &SourceFile) -> Option<SyntaxError> {
    let message = if let Some(encoding) = detect_wide_encoding(&source.bytes) {
        format!("invalid character encoding: the file is {encoding}, but Terraform requires UTF-8")
    } else if source.bytes.starts_with(&[0]) {
        "the file is binary, and may be encrypted".into()
    } else {
        return None;
    };
    Some(SyntaxError::new(source.make_span(0..0), message))
}

/// Returns an error if the lines of `source` end in CR without LF. Terraform reads such a file as a single line, so
/// its first line comment would extend to the end of the file.
fn find_line_ending_error(source: &SourceFile) -> Option<SyntaxError> {
    if source.bytes.contains(&b'\n') || !source.bytes.trim_ascii_end().contains(&b'\r') {
        return None;
    }
    Some(SyntaxError::new(source.make_span(0..0), "the file has CR line endings, but Terraform requires LF or CRLF"))
}
