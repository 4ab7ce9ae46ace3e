//! The structural nodes of the syntax tree: bodies, blocks and attributes. Their contents are parsed on first use.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ecow::eco_format;
use rustc_hash::FxHashSet;

use super::body_parser::{BlockHeader, BodyItem, parse_body};
use super::lower::parse_source_range;
use super::template::unescape_string;
use super::{Expr, SyntaxError};
use crate::source::{SourceFile, Span, Str};

/// The contents of a file or a block, in source order.
#[derive(Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

/// A block, such as `resource "type" "name" { … }`.
#[derive(Debug)]
pub struct Block {
    /// The block type, such as `resource`.
    pub kind: Str,
    /// The first two labels. A missing label is empty.
    pub labels: [Str; 2],
    /// The span of the block type and the labels.
    pub header_span: Span,
    /// The span from the block type through the closing brace.
    pub span: Span,
    body: LazyNode<Body>,
}

/// A `name = value` definition in a body.
#[derive(Debug)]
pub struct Attribute {
    pub name: Str,
    pub name_span: Span,
    pub value_span: Span,
    value: LazyNode<Expr>,
}

/// A node that is already built, is parsed from a range of a file on first use, or is missing.
#[derive(Debug)]
struct LazyNode<T> {
    parsed: OnceLock<T>,
    source: Option<(Arc<SourceFile>, Span)>,
}

impl<T> LazyNode<T> {
    fn from_value(value: T) -> Self {
        Self { parsed: OnceLock::from(value), source: None }
    }

    fn from_source(source: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { parsed: OnceLock::new(), source: Some((Arc::clone(source), source.make_span(range))) }
    }

    fn new_missing() -> Self {
        Self { parsed: OnceLock::new(), source: None }
    }

    fn get_or_parse(&self, parse: impl FnOnce(&Arc<SourceFile>, Range<usize>) -> T) -> Option<&T> {
        match &self.source {
            Some((source, span)) => Some(self.parsed.get_or_init(|| parse(source, span.to_range()))),
            None => self.parsed.get(),
        }
    }
}

impl Body {
    /// Returns the body that consists of `items`, whose ranges are offsets in `source`.
    pub(super) fn from_items(source: &Arc<SourceFile>, items: Vec<BodyItem>) -> Self {
        let mut body = Self::default();
        for item in items {
            match item {
                BodyItem::Attribute { name, value } => {
                    body.attributes.push(Attribute::from_source(source, name, value));
                }
                BodyItem::Block { header, body: body_range } => {
                    body.blocks.push(Block::from_source(source, header, body_range));
                }
            }
        }
        body.reject_duplicate_attributes();
        body
    }

    /// If an attribute is defined more than once, which Terraform rejects, replaces the value of each later definition
    /// with an error. [`Self::get_attribute`] returns the last definition, so callers get that error instead of any of
    /// the values.
    fn reject_duplicate_attributes(&mut self) {
        let mut seen_names = FxHashSet::default();
        for attribute in &mut self.attributes {
            if !seen_names.insert(attribute.name.clone()) {
                let message = eco_format!("attribute redefined: the argument `{}` is already set", attribute.name);
                let error =
                    SyntaxError { is_redefined_argument: true, ..SyntaxError::new(attribute.name_span, message) };
                attribute.value = LazyNode::from_value(Expr::from_error(error));
            }
        }
    }

    /// Returns the last attribute called `name`.
    pub fn get_attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().rfind(|attribute| attribute.name == name)
    }

    /// Returns the blocks of type `kind`. It does not expand `dynamic` blocks.
    pub fn iter_blocks<'b>(&'b self, kind: &str) -> impl Iterator<Item = &'b Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

impl Block {
    /// Returns a block whose `body` is already parsed.
    pub(super) fn new(kind: Str, labels: [Str; 2], header_span: Span, span: Span, body: Body) -> Self {
        Self { kind, labels, header_span, span, body: LazyNode::from_value(body) }
    }

    fn from_source(source: &Arc<SourceFile>, header: BlockHeader, body_range: Option<Range<usize>>) -> Self {
        let start = header.kind.start;
        let (end, body) = match body_range {
            Some(range) => (range.end + 1, LazyNode::from_source(source, range)),
            None => (header.end_offset, LazyNode::new_missing()),
        };
        Self {
            kind: source.get_text(header.kind).into(),
            labels: header.labels.map(|range| range.map(|range| read_label(source, range)).unwrap_or_default()),
            header_span: source.make_span(start..header.end_offset),
            span: source.make_span(start..end),
            body,
        }
    }

    /// Returns the body, or `None` if it is unusable: it has a syntax error, or a directive of a template engine, such
    /// as `{% for %}`, may repeat or omit the block.
    pub fn body(&self) -> Option<&Body> {
        self.body.get_or_parse(|source, range| Body::from_items(source, parse_body(&source.bytes, range).items))
    }

    /// Makes [`Self::body`] return `None`.
    pub(super) fn discard_body(&mut self) {
        self.body = LazyNode::new_missing();
    }

    /// Returns the block type or, for a `dynamic` block, the type of the blocks that it generates.
    pub fn get_effective_kind(&self) -> &Str {
        if self.kind == "dynamic" { &self.labels[0] } else { &self.kind }
    }

    /// Calls `visit` on every expression in the block, at any depth.
    pub fn visit_expressions<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        let Some(body) = self.body() else { return };
        for attribute in &body.attributes {
            attribute.value().visit_expressions(visit);
        }
        for block in &body.blocks {
            block.visit_expressions(visit);
        }
    }
}

/// Returns the unescaped block label at `range` of `source`, or its raw text if it has an invalid escape sequence.
fn read_label(source: &SourceFile, range: Range<usize>) -> Str {
    let raw_text = source.get_text(range);
    if raw_text.contains('\\')
        && let Some(label) = unescape_string(&raw_text, true)
    {
        return label.into();
    }
    raw_text.into()
}

impl Attribute {
    /// Returns an attribute whose `value` is already parsed.
    pub(super) fn new(name: Str, name_span: Span, value: Expr) -> Self {
        Self { name, name_span, value_span: value.span, value: LazyNode::from_value(value) }
    }

    fn from_source(source: &Arc<SourceFile>, name_range: Range<usize>, value_range: Range<usize>) -> Self {
        Self {
            name: source.get_text(name_range.clone()).into(),
            name_span: source.make_span(name_range),
            value_span: source.make_span(value_range.clone()),
            value: LazyNode::from_source(source, value_range),
        }
    }

    /// Returns the expression of the attribute, which is parsed on the first call.
    pub fn value(&self) -> &Expr {
        self.value
            .get_or_parse(|source, range| parse_source_range(source, range))
            .expect("an attribute is constructed with a parsed value or a source range")
    }
}
