//! Builds edits for one file that preserve its quoting, commas, indentation and line endings.
//!
//! Each edit method returns `None` if the source text does not have the expected form.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::syntax_tree::{FileSyntax, SyntaxNode, SyntaxNodeKind};
use crate::diagnostics::{Edit, LiteralPart};
use crate::source::SourceFile;

/// Words that YAML or HCL does not parse as a string unless they are quoted.
const KEYWORDS: [&str; 10] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "for"];

/// A source file and its lazily parsed syntax tree.
pub(super) struct FileEditor {
    pub file: Arc<SourceFile>,
    pub syntax: FileSyntax,
    tree: OnceCell<Option<SyntaxNode>>,
}

/// Returns `true` if `text` needs no escaping between double quotes in HCL, JSON and YAML.
pub(super) fn is_escape_free(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:".contains(&byte))
}

impl FileEditor {
    /// Creates an editor for `file`. Returns `None` if its name does not indicate HCL, JSON or YAML.
    pub(crate) fn from_file(file: Arc<SourceFile>) -> Option<Self> {
        Some(Self { syntax: FileSyntax::from_file_name(&file)?, file, tree: OnceCell::new() })
    }

    /// Returns the nodes that contain `range`, innermost first.
    pub(crate) fn find_enclosing_nodes(&self, range: &Range<usize>) -> Vec<&SyntaxNode> {
        let tree = self.tree.get_or_init(|| SyntaxNode::from_file(&self.file, self.syntax));
        tree.as_ref().map(|tree| tree.find_enclosing_nodes(range)).unwrap_or_default()
    }

    /// Returns the source text in `range`.
    pub(crate) fn get_text(&self, range: &Range<usize>) -> Cow<'_, str> {
        self.file.get_text(range.clone())
    }

    /// Returns an edit that replaces `range` with `text`.
    pub(crate) fn build_edit(&self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { span: self.file.make_span(range), text: text.into() }
    }

    /// Returns the range of the line that contains `offset`, without its line ending.
    pub(crate) fn get_line_range(&self, offset: usize) -> Range<usize> {
        self.file.get_line_range(self.file.get_position(offset as u32).line)
    }

    /// Returns an edit that replaces `from` with `to` in the literal at `range`. `from` is either the whole literal or
    /// the given `part` of a `key=value:Effect` string.
    pub(crate) fn replace_in_literal(
        &self,
        range: Range<usize>,
        part: LiteralPart,
        from: &str,
        to: &str,
    ) -> Option<Edit> {
        let literal = str::from_utf8(self.file.bytes.get(range.clone())?).ok()?;
        let quoted_content = ['"', '\''].into_iter().find_map(|quote| literal.strip_prefix(quote)?.strip_suffix(quote));
        if !is_escape_free(to) || (quoted_content.is_none() && !is_escape_free(literal)) {
            return None;
        }
        let content = quoted_content.unwrap_or(literal);
        let offset = match part {
            _ if content == from => 0,
            LiteralPart::Key if content.strip_prefix(from)?.starts_with(['=', ':']) => 0,
            LiteralPart::Value => content.find(&format!("={from}:"))? + 1,
            LiteralPart::Effect => content.strip_suffix(from).filter(|rest| rest.ends_with(':'))?.len(),
            LiteralPart::Key | LiteralPart::Whole => return None,
        };
        let start = range.start + usize::from(quoted_content.is_some()) + offset;
        let needs_quotes = literal == from && !self.is_valid_unquoted(to);
        Some(self.build_edit(start..start + from.len(), if needs_quotes { format!("\"{to}\"") } else { to.into() }))
    }

    fn is_valid_unquoted(&self, word: &str) -> bool {
        word.starts_with(|first: char| first.is_ascii_alphabetic())
            && !KEYWORDS.contains(&word.to_ascii_lowercase().as_str())
            && (self.syntax == FileSyntax::Yaml || !word.contains(['.', '/', '=', ':']))
    }

    /// Returns an edit that removes `member` and its comma from `parent`, which is a block, a list or a map.
    ///
    /// Returns `None` if that would delete a comment, or turn a block-style YAML collection into null.
    pub(crate) fn remove_member(&self, member: &SyntaxNode, parent: &SyntaxNode) -> Option<Edit> {
        let Range { mut start, mut end } = member.range;
        let is_in_yaml_block = self.is_yaml_block(parent);
        let has_comment = ["#", "//", "/*"].iter().any(|marker| self.get_text(&member.range).contains(marker));
        if has_comment || (is_in_yaml_block && parent.children.len() == 1) {
            return None;
        }
        if let Some(previous) = parent.children.iter().rfind(|sibling| sibling.range.end <= start) {
            let separator = self.get_text(&(previous.range.end..start));
            if separator.trim() == "," && (self.syntax == FileSyntax::Json || !separator.contains('\n')) {
                return Some(self.build_edit(previous.range.end..end, ""));
            }
        }
        let (first_line, last_line) = (self.get_line_range(start), self.get_line_range(end));
        let (text_before, text_after) =
            (self.get_text(&(first_line.start..start)), self.get_text(&(end..last_line.end)));
        let trailing_text = text_after.trim_start().strip_prefix(',').unwrap_or(&text_after).trim_start();
        end = last_line.end.checked_sub(trailing_text.len())?;
        let text_before = if is_in_yaml_block && parent.kind == SyntaxNodeKind::List {
            text_before.trim_end().strip_suffix('-')?
        } else {
            &text_before
        };
        start = first_line.start + text_before.len();
        if text_before.trim().is_empty() && trailing_text.is_empty() {
            // The member is alone on its lines, so delete them. For a block, also delete a blank line above it.
            let line = self.file.get_position(start as u32).line;
            let previous_line = self.file.get_line_range(line - 1);
            start = if member.kind == SyntaxNodeKind::Block && previous_line.is_empty() {
                previous_line.start
            } else {
                first_line.start
            };
            end = self.file.get_line_range(self.file.get_position(end as u32).line + 1).start;
        }
        Some(self.build_edit(start..end, ""))
    }

    /// Returns `true` if `node` is a YAML collection in block style, which has no brackets or commas.
    fn is_yaml_block(&self, node: &SyntaxNode) -> bool {
        self.syntax == FileSyntax::Yaml && !matches!(self.file.bytes.get(node.range.start), Some(b'[' | b'{'))
    }

    /// Returns the edits that insert `member` into `parent` after `previous`, on a new line if `previous` is on a line
    /// of its own. A tab in `member` stands for one level of indentation.
    pub(crate) fn insert_member_after(
        &self,
        previous: &SyntaxNode,
        parent: &SyntaxNode,
        member: &str,
    ) -> Option<Vec<Edit>> {
        let Range { start, end } = previous.range;
        let line_end = self.get_line_range(end).end;
        let (text_before, text_after) =
            (self.get_text(&(self.get_line_range(start).start..start)), self.get_text(&(end..line_end)));
        let has_comma = text_after.trim_start().starts_with(',');
        let trailing_text = text_after.trim_start().trim_start_matches(',').trim_start();
        let is_last_on_line =
            trailing_text.is_empty() || trailing_text.starts_with('#') || trailing_text.starts_with("//");
        let is_in_yaml_block = self.is_yaml_block(parent);
        let is_alone_on_line = is_in_yaml_block || (text_before.trim().is_empty() && is_last_on_line);
        if !is_alone_on_line {
            if parent.kind == SyntaxNodeKind::Block {
                return None;
            }
            return Some(vec![self.build_edit(end..end, format!(", {member}"))]);
        }
        let dash = if is_in_yaml_block && parent.kind == SyntaxNodeKind::List { "- " } else { "" };
        let line_prefix = if dash.is_empty() { &text_before } else { text_before.trim_end().strip_suffix('-')? };
        let indent = line_prefix.replace('-', " ");
        let line_ending = self.file.detect_line_ending();
        let member = member.replace('\t', if indent.contains('\t') { "\t" } else { "  " });
        let lines = member.split('\n').map(|line| match line {
            "" => line_ending.to_owned(),
            line => format!("{line_ending}{indent}{dash}{line}"),
        });
        let mut inserted_text: String = lines.collect();
        if has_comma {
            inserted_text.push(',');
        }
        let needs_comma =
            !has_comma && !is_in_yaml_block && (parent.kind == SyntaxNodeKind::List || self.syntax != FileSyntax::Hcl);
        Some(match (needs_comma, end == line_end) {
            (false, _) => vec![self.build_edit(line_end..line_end, inserted_text)],
            (true, true) => vec![self.build_edit(end..end, format!(",{inserted_text}"))],
            (true, false) => vec![self.build_edit(end..end, ","), self.build_edit(line_end..line_end, inserted_text)],
        })
    }

    /// Returns `name = value` for HCL, or `name: value` for JSON and YAML. Quotes `name` where necessary.
    pub(crate) fn format_entry(&self, name: &str, value: &str) -> String {
        let quote = if self.syntax != FileSyntax::Json && self.is_valid_unquoted(name) { "" } else { "\"" };
        format!("{quote}{name}{quote}{} {value}", if self.syntax == FileSyntax::Hcl { " =" } else { ":" })
    }
}
