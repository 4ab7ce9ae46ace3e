//! A syntax tree that is common to HCL, JSON and YAML. It records only nesting, names and byte ranges.

use std::ops::Range;
use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::source::{SourceFile, Str};
use crate::syntax::{Body, Expr, ExprKind, ParsedFile, SpanMapping, measure_yaml_scalar_length, parse_json};

const MAX_YAML_DEPTH: usize = 64;

/// The language of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileSyntax {
    Hcl,
    Json,
    Yaml,
}

/// The kind of a [`SyntaxNode`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SyntaxNodeKind {
    /// An HCL block, or the body of an HCL file.
    Block,
    /// An attribute or a map entry. Its only child is its value.
    Entry,
    List,
    Map,
    /// Any other value. Its children are the lists and maps inside it.
    Other,
}

/// A block, an entry or a value.
pub(super) struct SyntaxNode {
    pub kind: SyntaxNodeKind,
    /// The type of a block, the key of an entry, or the text of a YAML scalar.
    pub name: Str,
    pub range: Range<usize>,
    /// In source order.
    pub children: Vec<SyntaxNode>,
}

impl FileSyntax {
    /// Returns the syntax of the last recognized extension of `file`, so that `pools.yaml.tftpl` is YAML.
    pub(crate) fn from_file_name(file: &SourceFile) -> Option<Self> {
        file.path.file_name()?.to_str()?.rsplit('.').find_map(|extension| match extension {
            "tf" | "tofu" | "tfvars" | "hcl" => Some(Self::Hcl),
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        })
    }
}

impl SyntaxNode {
    /// Parses `file` as `syntax`. Returns `None` if a JSON or YAML file is invalid.
    pub(crate) fn from_file(file: &Arc<SourceFile>, syntax: FileSyntax) -> Option<Self> {
        let content_range = file.get_offset_after_bom()..file.bytes.len();
        let decode_content = || str::from_utf8(&file.bytes[content_range.clone()]).ok();
        match syntax {
            FileSyntax::Hcl => Some(Self::from_body(&ParsedFile::parse_hcl(Arc::clone(file)).body, "", content_range)),
            FileSyntax::Json => Some(Self::from_expr(
                &parse_json(decode_content()?, SpanMapping::Verbatim(file.make_span(content_range))).ok()?,
            )),
            FileSyntax::Yaml => parse_yaml_tree(decode_content()?, content_range.start),
        }
    }

    fn new(kind: SyntaxNodeKind, range: Range<usize>, children: Vec<Self>) -> Self {
        Self { kind, name: Str::new(), range, children }
    }

    fn new_entry(name: &str, start: usize, value: Self) -> Self {
        Self { name: name.into(), ..Self::new(SyntaxNodeKind::Entry, start..value.range.end, vec![value]) }
    }

    fn from_body(body: &Body, block_type: &str, range: Range<usize>) -> Self {
        let attributes = body.attributes.iter().map(|attribute| {
            let entry = Self::new_entry(
                &attribute.name,
                attribute.name_span.to_range().start,
                Self::from_expr(attribute.value()),
            );
            Self { range: entry.range.start..attribute.value_span.to_range().end, ..entry }
        });
        let blocks = body
            .blocks
            .iter()
            .filter_map(|block| Some(Self::from_body(block.body()?, &block.kind, block.span.to_range())));
        let mut children: Vec<_> = attributes.chain(blocks).collect();
        children.sort_by_key(|child| child.range.start);
        Self { name: block_type.into(), ..Self::new(SyntaxNodeKind::Block, range, children) }
    }

    fn from_expr(expr: &Expr) -> Self {
        let build_entry = |(key, value): &(Expr, Expr)| {
            Self::new_entry(key.as_str().map_or("", Str::as_str), key.span.to_range().start, Self::from_expr(value))
        };
        match &expr.kind {
            ExprKind::Tuple(items) => {
                Self::new(SyntaxNodeKind::List, expr.span.to_range(), items.iter().map(Self::from_expr).collect())
            }
            ExprKind::Object(items) => {
                Self::new(SyntaxNodeKind::Map, expr.span.to_range(), items.iter().map(build_entry).collect())
            }
            _ => {
                let mut collections: Vec<Self> = Vec::new();
                expr.visit_expressions(&mut |nested_expr| {
                    let is_outermost =
                        collections.last().is_none_or(|last| last.range.end <= nested_expr.span.to_range().start);
                    if is_outermost && matches!(nested_expr.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) {
                        collections.push(Self::from_expr(nested_expr));
                    }
                });
                Self::new(SyntaxNodeKind::Other, expr.span.to_range(), collections)
            }
        }
    }

    /// Returns the nodes that contain `range`, innermost first.
    pub(crate) fn find_enclosing_nodes(&self, range: &Range<usize>) -> Vec<&Self> {
        let outermost_first = std::iter::successors(Some(self), |node| {
            let candidate_count = node.children.partition_point(|child| child.range.start <= range.start);
            node.children[..candidate_count].last().filter(|child| range.end <= child.range.end)
        });
        let mut nodes: Vec<_> = outermost_first.collect();
        nodes.reverse();
        nodes
    }

    /// Returns the last child called `name`.
    pub(crate) fn find_child(&self, name: &str) -> Option<&Self> {
        self.children.iter().rfind(|child| child.name == name)
    }
}

/// Parses the first YAML document of `text`, which begins at byte `base_offset` of its file.
fn parse_yaml_tree(text: &str, base_offset: usize) -> Option<SyntaxNode> {
    // The parser reports character indexes, not byte offsets.
    let byte_offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
    let mut open_collections: Vec<SyntaxNode> = Vec::new();
    for parse_result in Parser::new_from_str(text) {
        let (event, span) = parse_result.ok()?;
        let (start, end) = (*byte_offsets.get(span.start.index())?, *byte_offsets.get(span.end.index())?);
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open_collections.len() < MAX_YAML_DEPTH => {
                let kind =
                    if matches!(event, Event::SequenceStart(..)) { SyntaxNodeKind::List } else { SyntaxNodeKind::Map };
                open_collections.push(SyntaxNode::new(kind, base_offset + start..base_offset + start, Vec::new()));
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => return None,
            Event::SequenceEnd | Event::MappingEnd => {
                let node = open_collections.pop()?;
                let is_flow = text[node.range.start - base_offset..].starts_with(['[', '{']);
                finish_yaml_collection(node, is_flow.then_some(base_offset + start + 1))
            }
            Event::Scalar(name, style, ..) => {
                let range =
                    base_offset + start..base_offset + start + measure_yaml_scalar_length(text.get(start..end)?, style);
                SyntaxNode { name: name.as_ref().into(), ..SyntaxNode::new(SyntaxNodeKind::Other, range, Vec::new()) }
            }
            Event::Alias(_) => {
                let length = measure_yaml_scalar_length(text.get(start..end)?, ScalarStyle::Plain);
                SyntaxNode::new(SyntaxNodeKind::Other, base_offset + start..base_offset + start + length, Vec::new())
            }
            _ => continue,
        };
        match open_collections.last_mut() {
            Some(parent) => parent.children.push(node),
            None => return Some(node),
        }
    }
    None
}

/// Sets the end of the collection `node` to `bracket_end`, or else to the end of its last member. In a map, also pairs
/// keys and values into entries.
fn finish_yaml_collection(mut node: SyntaxNode, bracket_end: Option<usize>) -> SyntaxNode {
    node.range.end = bracket_end.or(node.children.last().map(|last| last.range.end)).unwrap_or(node.range.end);
    if node.kind == SyntaxNodeKind::Map {
        let mut members = std::mem::take(&mut node.children).into_iter();
        while let Some((key, value)) = members.next().zip(members.next()) {
            node.children.push(SyntaxNode::new_entry(&key.name, key.range.start, value));
        }
    }
    node
}
