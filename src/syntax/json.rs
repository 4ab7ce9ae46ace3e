//! Parses JSON, and lowers Terraform's JSON syntax to the same syntax tree as the native syntax.

use jsonc_parser::ast::{Object, ObjectProp, StringLit, Value as Json};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ParseStringErrorKind};

use super::error::MAX_TOKEN_COUNT;
use super::{Attribute, Block, Body, Expr, ExprKind, SpanMapping, SyntaxError, parse_expression, parse_template};
use crate::source::{Span, Str};

const STRICT_PARSE_OPTIONS: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A nested JSON object may be a block or a map argument, so it is lowered as both, which duplicates its contents. From
/// this nesting depth on, an object is lowered only as an attribute, to limit that duplication.
const MAX_BLOCK_DEPTH: usize = 10;

/// How the content of a JSON string is interpreted.
#[derive(Clone, Copy)]
enum JsonStringMode {
    Literal,
    /// A template, which may contain `${…}` and `%{…}`.
    Template,
    /// An expression in native syntax, as in the `type` of a variable.
    Expression,
}

/// Parses `text` as plain JSON into an expression of literals, with spans from `span_mapping`.
pub(crate) fn parse_json(text: &str, span_mapping: SpanMapping) -> Result<Expr, SyntaxError> {
    let json = parse_json_ast(text, span_mapping)?;
    Ok(JsonLowerer::new(span_mapping).lower_expression(&json, JsonStringMode::Literal))
}

/// Parses `text` as a `.tfvars.json` file, in which every property is an attribute with a literal value.
pub(super) fn parse_var_file_body(text: &str, span_mapping: SpanMapping) -> Result<Body, SyntaxError> {
    let root = parse_root_object(text, span_mapping)?;
    let lowerer = JsonLowerer::new(span_mapping);
    let attributes = iter_properties(&root).map(|property| lowerer.lower_attribute(property, JsonStringMode::Literal));
    Ok(Body { attributes: attributes.collect(), blocks: Vec::new() })
}

/// Parses `text` as a body in which each property may be an attribute or a block without labels.
pub(super) fn parse_mixed_body(text: &str, span_mapping: SpanMapping) -> Result<Body, SyntaxError> {
    Ok(JsonLowerer::new(span_mapping).lower_body("", &parse_root_object(text, span_mapping)?))
}

/// Parses `text` as a `.tf.json` file, in which every property is a block type.
pub(super) fn parse_module_body(text: &str, span_mapping: SpanMapping) -> Result<Body, SyntaxError> {
    let lowerer = JsonLowerer::new(span_mapping);
    let mut body = Body::default();
    for property in iter_properties(&parse_root_object(text, span_mapping)?) {
        let kind = property.name.as_str();
        let label_count = match kind {
            "resource" | "data" => 2,
            "variable" | "output" | "module" | "provider" => 1,
            _ => 0,
        };
        lowerer.lower_blocks(kind, &[], label_count, property, &mut body.blocks);
    }
    Ok(body)
}

fn parse_json_ast(text: &str, span_mapping: SpanMapping) -> Result<Json<'_>, SyntaxError> {
    // Each comma separates values, so it accounts for at least two tokens.
    if memchr::memchr_iter(b',', text.as_bytes()).count() > MAX_TOKEN_COUNT / 2 {
        return Err(SyntaxError::new_too_many_tokens(span_mapping.map_range(0..1)));
    }
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT_PARSE_OPTIONS)
        .map_err(|error| convert_parser_error(&error, span_mapping))?;
    parsed.value.ok_or_else(|| SyntaxError::new(span_mapping.map_range(0..0), "invalid JSON: the input is empty"))
}

fn convert_parser_error(error: &ParseError, span_mapping: SpanMapping) -> SyntaxError {
    let span = span_mapping.map_range(error.range().start..error.range().end);
    let kind = error.kind();
    SyntaxError {
        exceeds_limit: matches!(kind, ParseErrorKind::NestingDepthExceeded),
        // The parser reports this error for a `\u` escape whose four hexadecimal digits are not a valid character. Only
        // a surrogate is such a value.
        is_unpaired_surrogate: matches!(
            kind,
            ParseErrorKind::String(ParseStringErrorKind::InvalidUnicodeEscapeSequence(_))
        ),
        ..SyntaxError::new(span, format!("invalid JSON: {kind}"))
    }
}

fn parse_root_object(text: &str, span_mapping: SpanMapping) -> Result<Object<'_>, SyntaxError> {
    match parse_json_ast(text, span_mapping)? {
        Json::Object(object) => Ok(object),
        _ => Err(SyntaxError::new(span_mapping.map_range(0..1), "the root value of the file must be a JSON object")),
    }
}

/// Returns the properties of `body` except those named `//`, which Terraform treats as comments.
fn iter_properties<'j, 't>(body: &'j Object<'t>) -> impl Iterator<Item = &'j ObjectProp<'t>> {
    body.properties.iter().filter(|property| property.name.as_str() != "//")
}

/// Returns `value` if it is an object, or the objects among its elements if it is an array.
fn iter_objects<'j, 't>(value: &'j Json<'t>) -> impl Iterator<Item = &'j Object<'t>> {
    let elements = value.as_array().map_or(std::slice::from_ref(value), |array| &array.elements);
    elements.iter().filter_map(Json::as_object)
}

struct JsonLowerer {
    span_mapping: SpanMapping,
    /// The number of enclosing blocks.
    depth: usize,
}

impl JsonLowerer {
    fn new(span_mapping: SpanMapping) -> Self {
        Self { span_mapping, depth: 0 }
    }

    fn get_span(&self, node: &impl Ranged) -> Span {
        self.span_mapping.map_range(node.start()..node.end())
    }

    /// Appends the blocks of type `kind` under `property` to `blocks`. Each level of nested objects adds its keys to
    /// `labels` until there are `label_count` of them.
    fn lower_blocks(
        &self,
        kind: &str,
        labels: &[Str],
        label_count: usize,
        property: &ObjectProp,
        blocks: &mut Vec<Block>,
    ) {
        for object in iter_objects(&property.value) {
            if labels.len() < label_count {
                for label_property in iter_properties(object) {
                    let extended_labels = [labels, &[label_property.name.as_str().into()]].concat();
                    self.lower_blocks(kind, &extended_labels, label_count, label_property, blocks);
                }
            } else {
                let labels = [0, 1].map(|index| labels.get(index).cloned().unwrap_or_default());
                let body = Self { depth: self.depth + 1, ..*self }.lower_body(kind, object);
                let header_span = self.get_span(&property.name);
                blocks.push(Block::new(kind.into(), labels, header_span, self.get_span(property), body));
            }
        }
    }

    /// Lowers `object` as the body of a block of type `kind`. Only a provider's schema distinguishes a nested block
    /// from a map argument, so a nested object is lowered as both.
    fn lower_body(&self, kind: &str, object: &Object) -> Body {
        let may_have_blocks =
            !matches!(kind, "locals" | "variable" | "module" | "output") && self.depth < MAX_BLOCK_DEPTH;
        let mut body = Body::default();
        for property in iter_properties(object) {
            let name = property.name.as_str();
            let string_mode = match (kind, name) {
                ("variable", "type") | ("dynamic", "iterator") | ("resource" | "data", "provider") => {
                    JsonStringMode::Expression
                }
                ("variable", _) => JsonStringMode::Literal,
                _ => JsonStringMode::Template,
            };
            if may_have_blocks {
                self.lower_blocks(name, &[], usize::from(name == "dynamic"), property, &mut body.blocks);
            }
            if name != "dynamic" || matches!(kind, "locals" | "module") {
                body.attributes.push(self.lower_attribute(property, string_mode));
            }
        }
        body
    }

    fn lower_attribute(&self, property: &ObjectProp, string_mode: JsonStringMode) -> Attribute {
        let value = self.lower_expression(&property.value, string_mode);
        Attribute::new(property.name.as_str().into(), self.get_span(&property.name), value)
    }

    fn lower_expression(&self, value: &Json, string_mode: JsonStringMode) -> Expr {
        let kind = match value {
            Json::NullKeyword(_) => ExprKind::Null,
            Json::BooleanLit(boolean) => ExprKind::Bool(boolean.value),
            Json::NumberLit(number) => ExprKind::Number(number.value.into()),
            Json::StringLit(string) => return self.lower_string(string, string_mode),
            Json::Array(array) => {
                ExprKind::Tuple(array.elements.iter().map(|item| self.lower_expression(item, string_mode)).collect())
            }
            Json::Object(object) => {
                let items = object.properties.iter().map(|property| {
                    let key = StringLit { range: property.name.range(), value: property.name.as_str().into() };
                    (self.lower_string(&key, string_mode), self.lower_expression(&property.value, string_mode))
                });
                ExprKind::Object(items.collect())
            }
        };
        Expr { span: self.get_span(value), kind }
    }

    fn lower_string(&self, string: &StringLit, string_mode: JsonStringMode) -> Expr {
        let span = self.get_span(string);
        let content_span = self.span_mapping.map_range(string.start() + 1..string.end() - 1);
        let has_escapes = content_span.to_range().len() != string.value.len();
        let span_mapping = if has_escapes { SpanMapping::Fixed(span) } else { SpanMapping::Verbatim(content_span) };
        match string_mode {
            JsonStringMode::Expression => parse_expression(string.value.as_bytes(), span_mapping),
            JsonStringMode::Template if string.value.contains('{') => parse_template(&string.value, span_mapping),
            JsonStringMode::Template | JsonStringMode::Literal => {
                Expr { span, kind: ExprKind::String(string.value.as_ref().into()) }
            }
        }
    }
}
