//! Converts a rule's [`FixAction`] into byte edits.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::file_editor::FileEditor;
use super::hard_links::HardLinks;
use super::syntax_tree::SyntaxNodeKind;
use super::taints::{LabelsAttribute, TaintNodes};
use crate::analysis::Occurrence;
use crate::diagnostics::{Edit, FixAction, LiteralPart, NewTaint};
use crate::source::{FileId, SourceKind, Span};
use crate::workspace::Workspace;

/// The edits of one fix.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct EditSet {
    /// Sorted by path and offset. No two overlap.
    pub edits: Vec<Edit>,
    /// The source text whose value the edits change, such as a whole literal or taint. The fix changes every node pool
    /// that takes a value from one of these spans.
    pub affected_spans: Vec<Span>,
}

/// The end offset of each edit in a set, by file and start offset.
#[derive(Default)]
pub(super) struct EditedRanges(FxHashMap<FileId, BTreeMap<u32, u32>>);

impl EditedRanges {
    /// Returns `true` if none of `edits` overlaps or touches an edit in the set.
    pub(crate) fn is_disjoint(&self, edits: &[Edit]) -> bool {
        edits.iter().all(|Edit { span, .. }| {
            let previous = self.0.get(&span.file).and_then(|ends| ends.range(..=span.end).next_back());
            previous.is_none_or(|(_, &end)| end < span.start)
        })
    }

    /// Adds the ranges of `edits` to the set.
    pub(crate) fn insert(&mut self, edits: &[Edit]) {
        for Edit { span, .. } in edits {
            self.0.entry(span.file).or_default().insert(span.start, span.end);
        }
    }
}

/// Builds and caches the [`EditSet`] of each [`FixAction`].
pub(super) struct EditBuilder<'s> {
    workspace: &'s Workspace,
    file_editors: FxHashMap<FileId, Option<Rc<FileEditor>>>,
    edit_sets: FxHashMap<FixAction, Option<Rc<EditSet>>>,
    hard_links: HardLinks,
    /// The other hard links to each file.
    other_links_by_file: FxHashMap<FileId, Vec<FileId>>,
}

impl<'s> EditBuilder<'s> {
    /// Creates a builder for the files of `workspace`.
    pub(crate) fn new(workspace: &'s Workspace) -> Self {
        Self {
            workspace,
            file_editors: FxHashMap::default(),
            edit_sets: FxHashMap::default(),
            hard_links: HardLinks::default(),
            other_links_by_file: FxHashMap::default(),
        }
    }

    /// Returns the edit set of `action`, with each edit repeated for every hard link to its file.
    pub(crate) fn get_or_build_edit_set(&mut self, action: &FixAction) -> Option<Rc<EditSet>> {
        if !self.edit_sets.contains_key(action) {
            let edit_set = self.build_edit_set(action).map(|edit_set| self.repeat_for_hard_links(edit_set));
            let edit_set = edit_set.and_then(|edit_set| self.normalize_edit_set(edit_set));
            self.edit_sets.insert(action.clone(), edit_set.map(Rc::new));
        }
        self.edit_sets[action].clone()
    }

    /// Returns the edit set of the fix that the finding of `occurrence` suggests.
    pub(crate) fn get_occurrence_edit_set(&mut self, occurrence: &Occurrence) -> Option<Rc<EditSet>> {
        self.get_or_build_edit_set(&occurrence.finding.fix_suggestion.as_ref()?.action)
    }

    /// Returns the edits of `action`, without repeating them for hard links.
    pub(crate) fn build_edits(&mut self, action: &FixAction) -> Option<Vec<Edit>> {
        let edit_set = self.build_edit_set(action)?;
        Some(self.normalize_edit_set(edit_set)?.edits)
    }

    /// Returns `edit_set` with its edits and spans repeated for every hard link to their files.
    fn repeat_for_hard_links(&mut self, edit_set: EditSet) -> EditSet {
        let mut edits = Vec::new();
        for Edit { span, text } in edit_set.edits {
            edits.extend(self.find_hard_linked_spans(span).into_iter().map(|span| Edit { span, text: text.clone() }));
        }
        EditSet {
            edits,
            affected_spans: edit_set
                .affected_spans
                .into_iter()
                .flat_map(|span| self.find_hard_linked_spans(span))
                .collect(),
        }
    }

    /// Returns `span`, and the same range in each hard link to its file.
    fn find_hard_linked_spans(&mut self, span: Span) -> Vec<Span> {
        let aliases = self.other_links_by_file.entry(span.file).or_insert_with(|| {
            let file = self.workspace.sources.get(span.file);
            let paths = self.hard_links.find_other_links(&file.path).into_iter();
            let aliases = paths.filter_map(|path| self.workspace.read_file(&path, SourceKind::User).ok());
            // An unsaved editor buffer differs from the other links.
            aliases.filter(|alias| alias.bytes == file.bytes).map(|alias| alias.id).collect()
        });
        aliases.iter().map(|&file| Span { file, ..span }).chain([span]).collect()
    }

    fn get_file_editor(&mut self, span: Span) -> Option<Rc<FileEditor>> {
        if !span.is_user_code() {
            return None;
        }
        let create_editor = || FileEditor::from_file(self.workspace.sources.get(span.file)).map(Rc::new);
        self.file_editors.entry(span.file).or_insert_with(create_editor).clone()
    }

    /// Sorts and deduplicates `edit_set`. Returns `None` if it is empty or two of its edits overlap.
    fn normalize_edit_set(&self, mut edit_set: EditSet) -> Option<EditSet> {
        let get_sort_key = |span: &Span| (self.workspace.sources.get(span.file).path.clone(), span.start);
        edit_set.edits.sort_by_cached_key(|edit| get_sort_key(&edit.span));
        edit_set.affected_spans.sort_by_cached_key(get_sort_key);
        edit_set.edits.dedup();
        let are_disjoint =
            |[first, second]: &[Edit; 2]| first.span.file != second.span.file || first.span.end <= second.span.start;
        if edit_set.edits.is_empty() || !edit_set.edits.array_windows().all(are_disjoint) {
            return None;
        }
        Some(edit_set)
    }

    fn build_edit_set(&mut self, action: &FixAction) -> Option<EditSet> {
        let edits_with_affected_spans: Vec<(Edit, Span)> = match action {
            FixAction::ReplaceText { targets, from, to } => {
                targets.iter().map(|&(span, part)| self.replace_text(span, part, from, to)).collect::<Option<_>>()?
            }
            FixAction::RemoveTaints { key_spans } => {
                key_spans.iter().map(|&key_span| self.remove_taint(key_span)).collect::<Option<_>>()?
            }
            FixAction::RenameKey { span, from, to } => vec![self.rename_key(*span, from, to)?],
            FixAction::QuoteNumber { span, number } => vec![self.quote_number(*span, number)?],
            FixAction::AddTaint(taint) => return self.add_taint(taint),
        };
        let (edits, affected_spans) = edits_with_affected_spans.into_iter().unzip();
        Some(EditSet { edits, affected_spans })
    }

    fn replace_text(&mut self, span: Span, part: LiteralPart, from: &str, to: &str) -> Option<(Edit, Span)> {
        Some((self.get_file_editor(span)?.replace_in_literal(span.to_range(), part, from, to)?, span))
    }

    fn quote_number(&mut self, span: Span, number: &str) -> Option<(Edit, Span)> {
        let editor = self.get_file_editor(span)?;
        if editor.get_text(&span.to_range()) != number {
            return None;
        }
        Some((editor.build_edit(span.to_range(), format!("\"{number}\"")), span))
    }

    fn remove_taint(&mut self, key_span: Span) -> Option<(Edit, Span)> {
        let editor = self.get_file_editor(key_span)?;
        let [taint, parent, ..] = TaintNodes::find_by_key(&editor, &key_span.to_range())?.nodes[..] else {
            return None;
        };
        Some((editor.remove_member(taint, parent)?, key_span.with_range(taint.range.clone())))
    }

    fn rename_key(&mut self, span: Span, from: &str, to: &str) -> Option<(Edit, Span)> {
        let editor = self.get_file_editor(span)?;
        let [entry, map, ..] = editor.find_enclosing_nodes(&span.to_range())[..] else { return None };
        if entry.kind != SyntaxNodeKind::Entry || map.find_child(to).is_some() {
            return None;
        }
        let value = entry.children.first()?;
        // Renaming `instance_type` to `instance_types` would pass a string where a list is expected, and vice versa.
        let causes_type_mismatch = match value.kind {
            SyntaxNodeKind::List => from.strip_suffix('s') == Some(to),
            SyntaxNodeKind::Other => {
                to.strip_suffix('s') == Some(from) && editor.get_text(&value.range).parse::<f64>().is_err()
            }
            _ => false,
        };
        if causes_type_mismatch {
            return None;
        }
        let edit = editor.replace_in_literal(span.to_range(), LiteralPart::Whole, from, to)?;
        Some((edit, span.with_range(entry.range.clone())))
    }

    fn add_taint(&mut self, taint: &NewTaint) -> Option<EditSet> {
        let editor = self.get_file_editor(taint.label_span)?;
        let labels = LabelsAttribute::find_by_key(&editor, &taint.label_span.to_range())?;
        let inferred_style = taint.existing_taint_key_spans.iter().find_map(|&key_span| {
            let example_editor = self.get_file_editor(key_span)?;
            TaintNodes::find_by_key(&example_editor, &key_span.to_range())?.infer_style(&example_editor, &labels)
        });
        let edits = labels.build_add_taint_edits(taint, &inferred_style.or_else(|| labels.get_provider_style())?)?;
        Some(EditSet { edits, affected_spans: vec![taint.label_span] })
    }
}
