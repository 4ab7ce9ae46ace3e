//! Finds Karpenter NodePools and Provisioners in text that need not be valid YAML, such as a Helm template.

use std::ops::Range;

use memchr::memmem;

use super::yaml::{split_flow_mapping, split_yaml_entry};
use crate::providers::partly_unknown_string::{UNKNOWN_SEGMENT, to_literal_text};
use crate::syntax::{Expr, ExprKind};

/// The start of the `apiVersion` of a NodePool or a Provisioner.
pub(in crate::providers) const API_GROUP_PREFIX: &str = "karpenter.sh/";
/// The `kind` of a Karpenter NodePool.
pub(in crate::providers) const NODE_POOL_KIND: &str = "NodePool";
/// The `kind` that NodePool replaced in Karpenter 0.32.
pub(in crate::providers) const PROVISIONER_KIND: &str = "Provisioner";

/// A NodePool or a Provisioner in a YAML text.
pub(crate) struct NodePoolDocument {
    /// `NodePool` or `Provisioner`.
    pub kind: &'static str,
    /// The byte range of the value of `kind` in the text.
    pub kind_range: Range<usize>,
}

/// What the `apiVersion`, `kind` and `spec` keys scanned so far show about one YAML mapping.
#[derive(Default)]
struct MappingState {
    indentation: usize,
    /// Set once the mapping has a `kind` of NodePool or Provisioner.
    document: Option<NodePoolDocument>,
    has_karpenter_api_version: bool,
    has_spec: bool,
}

impl MappingState {
    /// Records the entry `key: value`. `value` must be a slice of `text`.
    fn add_entry(&mut self, key: &str, value: &str, text: &[u8]) {
        match key {
            "apiVersion" => self.has_karpenter_api_version |= may_be_karpenter_api_version(value),
            "spec" => self.has_spec = true,
            "kind" if let Some(kind) = parse_karpenter_kind(value) => {
                let start = value.as_ptr().addr() - text.as_ptr().addr();
                self.document = Some(NodePoolDocument { kind, kind_range: start..start + value.len() });
            }
            _ => {}
        }
    }

    fn into_document(self) -> Option<NodePoolDocument> {
        // A nested mapping without `spec` is a reference to an object, as in `ownerReferences`.
        if self.has_karpenter_api_version && (self.has_spec || self.indentation == 0) { self.document } else { None }
    }
}

/// Scans `text` line by line, and tracks nested block mappings by their indentation.
struct DocumentScanner<'t> {
    text: &'t [u8],
    /// The block mappings that enclose the current line, outermost first.
    mapping_stack: Vec<MappingState>,
    documents: Vec<NodePoolDocument>,
}

impl DocumentScanner<'_> {
    /// `line` must be a slice of `self.text`.
    fn scan_line(&mut self, line: &str) {
        if line.starts_with("---") {
            self.close_mappings(0);
        } else if line.starts_with('{') {
            self.scan_flow_mapping(line);
        } else {
            self.scan_block_entry(line);
        }
    }

    fn scan_flow_mapping(&mut self, line: &str) {
        let mut mapping = MappingState::default();
        for (key, value) in split_flow_mapping(line).into_iter().filter_map(split_yaml_entry) {
            mapping.add_entry(key, value, self.text);
        }
        self.documents.extend(mapping.into_document());
    }

    fn scan_block_entry(&mut self, line: &str) {
        let entry = line.trim_start_matches([' ', '\t', '-']);
        let Some((key, value)) = split_yaml_entry(entry) else { return };
        let indentation = line.len() - entry.len();
        // A list item starts a new mapping. Any other entry continues the mapping that has the same indentation.
        let starts_list_item = line[..indentation].contains('-');
        self.close_mappings(if starts_list_item { indentation } else { indentation + 1 });
        let mapping = match self.mapping_stack.last_mut() {
            Some(mapping) if mapping.indentation == indentation => mapping,
            _ => self.mapping_stack.push_mut(MappingState { indentation, ..MappingState::default() }),
        };
        mapping.add_entry(key, value, self.text);
    }

    /// Ends the mappings whose indentation is at least `min_indentation`.
    fn close_mappings(&mut self, min_indentation: usize) {
        while let Some(mapping) = self.mapping_stack.pop_if(|mapping| mapping.indentation >= min_indentation) {
            self.documents.extend(mapping.into_document());
        }
    }
}

/// Returns `false` if `text` has no NodePool or Provisioner. This is the prefilter of [`find_node_pool_documents`].
pub(in crate::providers) fn may_contain_node_pool(text: &[u8]) -> bool {
    memmem::find(text, b"karpenter").is_some()
}

/// Returns the NodePools and Provisioners in `text`, in source order.
///
/// They are found at any depth, since a `List` or the values of a Helm chart can nest them.
pub(crate) fn find_node_pool_documents(text: &[u8]) -> Vec<NodePoolDocument> {
    if !may_contain_node_pool(text) {
        return Vec::new();
    }
    let mut scanner = DocumentScanner { text, mapping_stack: Vec::new(), documents: Vec::new() };
    for line_bytes in text.split(|byte| matches!(byte, b'\n' | b'\r')) {
        let valid_prefix = line_bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        scanner.scan_line(valid_prefix.trim_start_matches('\u{feff}'));
    }
    scanner.close_mappings(0);
    scanner.documents.sort_unstable_by_key(|document| document.kind_range.start);
    scanner.documents
}

/// Returns `true` if `expression` contains a literal NodePool or Provisioner, as an object or as YAML text.
pub(in crate::providers) fn declares_node_pool(expression: &Expr) -> bool {
    let mut has_node_pool = false;
    expression.visit_expressions(&mut |subexpression| {
        has_node_pool |= match &subexpression.kind {
            ExprKind::Object(entries) => is_node_pool_object(entries),
            _ => {
                to_literal_text(subexpression).is_some_and(|text| !find_node_pool_documents(text.as_bytes()).is_empty())
            }
        };
    });
    has_node_pool
}

fn is_node_pool_object(entries: &[(Expr, Expr)]) -> bool {
    let get_text = |name: &str| {
        let (_, value) = entries.iter().find(|(key, _)| key.as_str().is_some_and(|key| key == name))?;
        Some(to_literal_text(value).unwrap_or_else(|| UNKNOWN_SEGMENT.into()))
    };
    get_text("kind").is_some_and(|kind| parse_karpenter_kind(&kind).is_some())
        && get_text("apiVersion").is_some_and(|api_version| may_be_karpenter_api_version(&api_version))
}

/// Returns [`NODE_POOL_KIND`] or [`PROVISIONER_KIND`] if `text` equals one of them.
pub(in crate::providers) fn parse_karpenter_kind(text: &str) -> Option<&'static str> {
    [NODE_POOL_KIND, PROVISIONER_KIND].into_iter().find(|kind| *kind == text)
}

/// Returns `true` if `api_version` is in Karpenter's API group, or is computed by a template and so may be.
fn may_be_karpenter_api_version(api_version: &str) -> bool {
    api_version.starts_with(API_GROUP_PREFIX) || api_version.starts_with(['{', '$', UNKNOWN_SEGMENT])
}
