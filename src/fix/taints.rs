//! Locates the syntax nodes of a taint, and formats a new taint in the style of the existing ones.

use std::ops::Range;

use super::file_editor::{FileEditor, is_escape_free};
use super::syntax_tree::{FileSyntax, SyntaxNode, SyntaxNodeKind};
use crate::diagnostics::{Edit, NewTaint};
use crate::model::{EffectFormat, TaintEffect};
use crate::source::Str;

/// The syntax in which a node pool's taints are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TaintForm {
    /// `["key=value:Effect"]`
    Strings,
    /// `[{ key = …, value = …, effect = … }]`
    Objects,
    /// `{ name = { key = … } }`
    NamedObjects,
    /// `{ key = "value" }`, where the code that reads it adds the effect.
    KeyValuePairs,
    /// `taint { key = … }`
    Blocks,
}

/// The syntax, argument name and effect format for a new taint.
pub(super) struct TaintStyle {
    form: TaintForm,
    argument_name: Str,
    effect_format: EffectFormat,
}

/// The syntax nodes of an existing taint.
pub(super) struct TaintNodes<'t> {
    form: TaintForm,
    /// The node of the whole taint, followed by its ancestors.
    pub nodes: Vec<&'t SyntaxNode>,
}

impl<'t> TaintNodes<'t> {
    /// Returns the taint whose key is the literal at `key_range`.
    pub(crate) fn find_by_key(editor: &'t FileEditor, key_range: &Range<usize>) -> Option<Self> {
        use SyntaxNodeKind::{Block, Entry, List, Map, Other};

        let nodes = editor.find_enclosing_nodes(key_range);
        // `kinds` is innermost first. `taint_index` is the index in `nodes` of the node of the whole taint.
        let kinds: Vec<SyntaxNodeKind> = nodes.iter().map(|node| node.kind).collect();
        let (form, taint_index) = match kinds.as_slice() {
            [Entry, Map, ..] if nodes[0].children.first()?.kind == Other => (TaintForm::KeyValuePairs, 0),
            _ if nodes.first()?.range != *key_range => return None,
            [Other, List, ..] if editor.get_text(key_range).contains(':') => (TaintForm::Strings, 0),
            [Other, Entry, ..] if nodes[1].name != "key" => return None,
            [Other, Entry, Block, _, ..] if nodes[2].name == "taint" => (TaintForm::Blocks, 2),
            [Other, Entry, Map, List, ..] => (TaintForm::Objects, 2),
            [Other, Entry, Map, Entry, Map, ..] => (TaintForm::NamedObjects, 3),
            _ => return None,
        };
        Some(Self { form, nodes: nodes[taint_index..].to_vec() })
    }

    /// Returns the style of this taint, for a new taint in the node pool that has `labels`. Returns `None` unless the
    /// two node pools are written alike: they are entries of the same map, or their labels arguments have the same
    /// name.
    pub(crate) fn infer_style(&self, editor: &FileEditor, labels: &LabelsAttribute) -> Option<TaintStyle> {
        let (member, parent) = if self.form == TaintForm::Blocks {
            (self.nodes[0], self.nodes[1])
        } else {
            find_innermost_entry(&self.nodes[1..])?
        };
        let taint_text = editor.get_text(&self.nodes[0].range);
        let detected_format = [EffectFormat::UpperSnakeCase, EffectFormat::Kubernetes]
            .into_iter()
            .find(|&format| TaintEffect::ALL.iter().any(|effect| taint_text.contains(effect.as_str(format))));
        let effect_format = match detected_format {
            Some(format) => format,
            None if self.form == TaintForm::KeyValuePairs => EffectFormat::Kubernetes,
            None => return None,
        };
        let are_in_same_map = self
            .nodes
            .array_windows()
            .any(|&[pool, _entry, map]| std::ptr::eq(pool, parent) && labels.is_pool_in_map(map));
        if !are_in_same_map && parent.find_child(&labels.entry.name).is_none() {
            return None;
        }
        Some(TaintStyle { form: self.form, argument_name: member.name.clone(), effect_format })
    }
}

/// Returns the first entry in `nodes`, which are ordered innermost first, and the block or map that contains it.
fn find_innermost_entry<'t>(nodes: &[&'t SyntaxNode]) -> Option<(&'t SyntaxNode, &'t SyntaxNode)> {
    nodes.windows(2).find(|pair| pair[0].kind == SyntaxNodeKind::Entry).map(|pair| (pair[0], pair[1]))
}

/// The argument or map entry that contains a node pool's labels.
pub(super) struct LabelsAttribute<'t> {
    editor: &'t FileEditor,
    /// The `labels = { … }` argument or map entry.
    entry: &'t SyntaxNode,
    /// The block or map that contains `entry`. The taints belong in it too.
    parent: &'t SyntaxNode,
    /// Whether the top-level block around `entry` is a `resource`.
    is_in_resource: bool,
}

impl<'t> LabelsAttribute<'t> {
    /// Returns the attribute that contains the label whose key is at `key_range`.
    pub(crate) fn find_by_key(editor: &'t FileEditor, key_range: &Range<usize>) -> Option<Self> {
        let nodes = editor.find_enclosing_nodes(key_range);
        let (label, ancestors) = nodes.split_first()?;
        if label.kind != SyntaxNodeKind::Entry {
            return None;
        }
        let (entry, parent) = find_innermost_entry(ancestors)?;
        let is_in_resource =
            nodes.iter().rev().nth(1).is_some_and(|top_level_block| top_level_block.name == "resource");
        Some(Self { editor, entry, parent, is_in_resource })
    }

    /// Returns `true` if the node pool of these labels is the value of an entry of `map`.
    fn is_pool_in_map(&self, map: &SyntaxNode) -> bool {
        let [.., pool, _entry, _map] = map.find_enclosing_nodes(&self.parent.range)[..] else { return false };
        map.kind == SyntaxNodeKind::Map && std::ptr::eq(pool, self.parent)
    }

    /// Returns the style of the provider's resource schema, for use when there is no existing taint to copy. Returns
    /// `None` outside a `resource` block.
    pub(crate) fn get_provider_style(&self) -> Option<TaintStyle> {
        let (form, argument_name, effect_format) = match self.entry.name.as_str() {
            "node_labels" => (TaintForm::Strings, "node_taints", EffectFormat::Kubernetes),
            "labels" => (TaintForm::Blocks, "taint", EffectFormat::UpperSnakeCase),
            _ => return None,
        };
        if !self.is_in_resource {
            return None;
        }
        Some(TaintStyle { form, argument_name: argument_name.into(), effect_format })
    }

    /// Returns the edits that add `taint`, written in `style`, to the node pool of these labels.
    pub(crate) fn build_add_taint_edits(&self, taint: &NewTaint, style: &TaintStyle) -> Option<Vec<Edit>> {
        let Self { editor, entry, parent, .. } = self;
        let is_json_block = style.form == TaintForm::Blocks && editor.syntax == FileSyntax::Json;
        let form = if is_json_block { TaintForm::Objects } else { style.form };
        let taint_text = format_taint(editor, taint, form, style.effect_format)?;
        let (collection_kind, collection_text) = match form {
            TaintForm::Blocks if parent.kind != SyntaxNodeKind::Block => return None,
            TaintForm::Blocks => {
                let previous = parent.find_child(&style.argument_name).unwrap_or(entry);
                return editor.insert_member_after(previous, parent, &taint_text);
            }
            TaintForm::NamedObjects | TaintForm::KeyValuePairs => (SyntaxNodeKind::Map, format!("{{ {taint_text} }}")),
            TaintForm::Strings | TaintForm::Objects => (SyntaxNodeKind::List, format!("[{taint_text}]")),
        };
        let Some(taints_entry) = parent.find_child(&style.argument_name) else {
            let name = &*style.argument_name;
            let entry_text = editor.format_entry(name, &collection_text).replacen(name, &self.pad_name(name), 1);
            return editor.insert_member_after(entry, parent, &entry_text);
        };
        let value = taints_entry.children.first()?;
        let is_concat_or_merge =
            ["concat(", "merge("].iter().any(|call_prefix| editor.get_text(&value.range).starts_with(call_prefix));
        let target = if is_concat_or_merge { value.children.last()? } else { value };
        if target.kind != collection_kind || target.find_child(&taint.key).is_some() {
            return None;
        }
        match target.children.last() {
            Some(last_member) => editor.insert_member_after(last_member, target, &taint_text),
            // The collection is exactly `[]` or `{}`.
            None if editor.get_text(&target.range).len() == 2 => {
                Some(vec![editor.build_edit(target.range.clone(), collection_text)])
            }
            None => Some(vec![editor.build_edit(target.range.start + 1..target.range.start + 1, taint_text)]),
        }
    }

    /// Returns `name` padded with spaces so that its `=` aligns with the `=` of the labels argument, as `terraform fmt`
    /// does. Pads only in HCL, and only if the labels argument is on one line.
    fn pad_name(&self, name: &str) -> String {
        let labels_text = self.editor.get_text(&self.entry.range);
        if self.editor.syntax != FileSyntax::Hcl || labels_text.contains('\n') {
            return name.into();
        }
        let width = labels_text.find(" =").unwrap_or(0);
        format!("{name:width$}")
    }
}

/// Returns the source text of a taint in `form`, or `None` if its key or value would need escaping.
fn format_taint(
    editor: &FileEditor,
    NewTaint { key, value, effect, .. }: &NewTaint,
    form: TaintForm,
    effect_format: EffectFormat,
) -> Option<String> {
    if !is_escape_free(key) || !is_escape_free(value) {
        return None;
    }
    let effect = effect.as_str(effect_format);
    let parts = [("key", key.as_str()), ("value", value), ("effect", effect)];
    let format_object =
        || format!("{{ {} }}", parts.map(|(name, part)| editor.format_entry(name, &format!("\"{part}\""))).join(", "));
    Some(match form {
        TaintForm::Strings => format!("\"{key}{}{value}:{effect}\"", if value.is_empty() { "" } else { "=" }),
        TaintForm::Objects => format_object(),
        TaintForm::KeyValuePairs => editor.format_entry(key, &format!("\"{value}\"")),
        TaintForm::NamedObjects => editor.format_entry(&key.as_str().replace(['.', '/'], "_"), &format_object()),
        TaintForm::Blocks => {
            format!("\ntaint {{\n{}}}", parts.map(|(name, part)| format!("\t{name:6} = \"{part}\"\n")).concat())
        }
    })
}
