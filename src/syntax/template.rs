//! Lowers strings and heredocs. Applies escape sequences, `~` strip markers and the dedenting of `<<-`.

use std::ops::Range;

use hcl::edit::template::{Directive, Element, ForDirective, IfDirective, Strip, Template};

use super::lower::{ExprLowerer, LowerResult};
use super::{Expr, ExprKind, ForHeader, TemplatePart};
use crate::source::Str;

/// A token of a flattened template. Strip markers and dedenting apply to adjacent tokens regardless of nesting.
enum FlatTemplateToken {
    /// Unescaped text of at most one line.
    Literal(String),
    /// A `${…}` or `%{…}` sequence, with its strip markers.
    Sequence(Strip, TemplateSequence),
}

enum TemplateSequence {
    Interpolation(Expr),
    If(Expr),
    For(ForHeader),
    /// `else`, `endif` or `endfor`. An `If` always has one `End` for each of its two branches, even without `else`.
    End,
}

struct TemplateFlattener<'l> {
    lowerer: &'l ExprLowerer<'l>,
    /// The text between the quotes, or between the marker lines of a heredoc.
    content_range: Range<usize>,
    /// The template is a quoted string, the only form that has backslash escape sequences.
    is_quoted: bool,
    tokens: Vec<FlatTemplateToken>,
}

impl ExprLowerer<'_> {
    /// Lowers the string or heredoc at `range`. `template` is `None` if it has no interpolation or directive.
    pub(super) fn lower_template(&self, template: Option<&Template>, range: Range<usize>) -> LowerResult<ExprKind> {
        let raw_text = &self.text[range.clone()];
        let content_range = if raw_text.starts_with(b"<<") {
            let to_next_line_start = |newline: Option<usize>| range.start + newline.map_or(0, |offset| offset + 1);
            to_next_line_start(memchr::memchr(b'\n', raw_text))..to_next_line_start(memchr::memrchr(b'\n', raw_text))
        } else {
            range.start + 1..range.end - 1
        };
        let is_quoted = raw_text.starts_with(b"\"");
        if is_quoted && template.is_none() && memchr::memchr3(b'\\', b'$', b'%', raw_text).is_none() {
            return Ok(ExprKind::String(self.get_text(content_range)?.into()));
        }

        let mut flattener =
            TemplateFlattener { lowerer: self, content_range: content_range.clone(), is_quoted, tokens: Vec::new() };
        match template {
            Some(template) => flattener.flatten_elements(template)?,
            None => flattener.push_literal(content_range)?,
        }
        let mut tokens = flattener.tokens;
        apply_strip_markers(&mut tokens);
        if raw_text.starts_with(b"<<-") {
            dedent_heredoc(&mut tokens);
        }

        let parts = build_template_parts(&mut tokens.into_iter());
        Ok(match parts.as_slice() {
            [] => ExprKind::String(Str::new()),
            [TemplatePart::Literal(text)] => ExprKind::String(text.clone()),
            _ => ExprKind::Template(parts),
        })
    }
}

impl TemplateFlattener<'_> {
    fn flatten_elements(&mut self, template: &Template) -> LowerResult<()> {
        for element in template.iter() {
            match element {
                Element::Literal(_) => self.push_literal(ExprLowerer::get_node_range(element))?,
                Element::Interpolation(interpolation) => {
                    let expr = self.lowerer.lower_expression(&interpolation.expr)?;
                    self.push_sequence(interpolation.strip, TemplateSequence::Interpolation(expr));
                }
                Element::Directive(directive) => self.flatten_directive(directive)?,
            }
        }
        Ok(())
    }

    fn flatten_directive(&mut self, directive: &Directive) -> LowerResult<()> {
        match directive {
            Directive::If(if_directive) => self.flatten_if_directive(if_directive),
            Directive::For(for_directive) => self.flatten_for_directive(for_directive),
        }
    }

    fn flatten_if_directive(&mut self, directive: &IfDirective) -> LowerResult<()> {
        let condition = self.lowerer.lower_expression(&directive.if_expr.cond_expr)?;
        self.push_sequence(directive.if_expr.strip, TemplateSequence::If(condition));
        self.flatten_elements(&directive.if_expr.template)?;
        let endif_strip = directive.endif_expr.strip;
        if let Some(else_expr) = &directive.else_expr {
            self.push_sequence(else_expr.strip, TemplateSequence::End);
            self.flatten_elements(&else_expr.template)?;
        } else {
            self.push_sequence(endif_strip, TemplateSequence::End);
        }
        self.push_sequence(endif_strip, TemplateSequence::End);
        Ok(())
    }

    fn flatten_for_directive(&mut self, directive: &ForDirective) -> LowerResult<()> {
        let for_expr = &directive.for_expr;
        let header =
            self.lowerer.lower_for_header(for_expr.key_var.as_ref(), &for_expr.value_var, &for_expr.collection_expr)?;
        self.push_sequence(for_expr.strip, TemplateSequence::For(header));
        self.flatten_elements(&for_expr.template)?;
        self.push_sequence(directive.endfor_expr.strip, TemplateSequence::End);
        Ok(())
    }

    fn push_sequence(&mut self, strip: Strip, sequence: TemplateSequence) {
        self.tokens.push(FlatTemplateToken::Sequence(strip, sequence));
    }

    /// Pushes one token for each line of `range`. `range` is clamped to `content_range`, because the lexer rewrites a
    /// heredoc as a quoted string for hcl-rs, whose literals then include the `<<EOT` and `EOT` lines.
    fn push_literal(&mut self, range: Range<usize>) -> LowerResult<()> {
        let range = range.start.max(self.content_range.start)..range.end.min(self.content_range.end);
        if range.is_empty() {
            return Ok(());
        }
        for line in self.lowerer.get_text(range.clone())?.split_inclusive('\n') {
            let Some(text) = unescape_string(line, self.is_quoted) else {
                return Err(self.lowerer.make_error(range.start, "invalid escape sequence in the string"));
            };
            self.tokens.push(FlatTemplateToken::Literal(text));
        }
        Ok(())
    }
}

/// Returns `raw_text` with `$${` and `%%{` unescaped, and also backslash escape sequences if `is_quoted` is `true`.
/// Returns `None` if an escape sequence is invalid.
pub(super) fn unescape_string(raw_text: &str, is_quoted: bool) -> Option<String> {
    let mut text = String::with_capacity(raw_text.len());
    let mut rest = raw_text;
    while let Some(offset) = memchr::memchr3(b'$', b'%', b'\\', rest.as_bytes()) {
        text.push_str(&rest[..offset]);
        rest = &rest[offset..];
        let (character, length) = match rest.as_bytes() {
            [b'$', b'$', b'{', ..] => ('$', 2),
            [b'%', b'%', b'{', ..] => ('%', 2),
            [b'\\', selector, ..] if is_quoted => match selector {
                b'n' => ('\n', 2),
                b'r' => ('\r', 2),
                b't' => ('\t', 2),
                b'"' | b'\\' => (char::from(*selector), 2),
                b'u' => (parse_code_point(rest.get(2..6)?)?, 6),
                b'U' => (parse_code_point(rest.get(2..10)?)?, 10),
                _ => return None,
            },
            bytes => (char::from(bytes[0]), 1),
        };
        text.push(character);
        rest = &rest[length..];
    }
    Some(text + rest)
}

fn parse_code_point(hex_digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(hex_digits, 16).ok()?)
}

/// Trims the whitespace of each literal that is adjacent to a `~`.
fn apply_strip_markers(tokens: &mut [FlatTemplateToken]) {
    for index in 1..tokens.len() {
        match &mut tokens[index - 1..=index] {
            [FlatTemplateToken::Literal(text), FlatTemplateToken::Sequence(strip, _)] if strip.strip_start() => {
                text.truncate(text.trim_end().len());
            }
            [FlatTemplateToken::Sequence(strip, _), FlatTemplateToken::Literal(text)] if strip.strip_end() => {
                *text = text.trim_start().into();
            }
            _ => {}
        }
    }
}

/// Removes the indentation that all lines have in common. Blank lines are ignored and left unchanged.
fn dedent_heredoc(tokens: &mut [FlatTemplateToken]) {
    let mut leading_literals = Vec::new();
    let mut is_at_line_start = true;
    for token in tokens {
        match token {
            // A line that starts with a sequence has no indentation, so there is nothing to remove.
            FlatTemplateToken::Sequence(..) if is_at_line_start => return,
            FlatTemplateToken::Sequence(..) => {}
            FlatTemplateToken::Literal(text) => {
                let ends_line = text.ends_with('\n');
                if is_at_line_start && !(ends_line && text.trim().is_empty()) {
                    leading_literals.push(text);
                }
                is_at_line_start = ends_line;
            }
        }
    }
    let measure_indent = |text: &str| text.chars().take_while(|character| character.is_whitespace()).count();
    let common_indent = leading_literals.iter().map(|text| measure_indent(text)).min().unwrap_or(0);
    for text in leading_literals {
        *text = text.chars().skip(common_indent).collect();
    }
}

/// Consumes `tokens` through the next unmatched [`TemplateSequence::End`], and returns them as a tree.
fn build_template_parts(tokens: &mut impl Iterator<Item = FlatTemplateToken>) -> Vec<TemplatePart> {
    let mut parts = Vec::new();
    while let Some(token) = tokens.next() {
        match token {
            FlatTemplateToken::Literal(text) => match parts.last_mut() {
                Some(TemplatePart::Literal(previous_text)) => previous_text.push_str(&text),
                _ => parts.push(TemplatePart::Literal(text.into())),
            },
            FlatTemplateToken::Sequence(_, sequence) => parts.push(match sequence {
                TemplateSequence::Interpolation(expr) => TemplatePart::Interpolation(expr),
                TemplateSequence::If(condition) => {
                    TemplatePart::If(condition, build_template_parts(tokens), build_template_parts(tokens))
                }
                TemplateSequence::For(header) => TemplatePart::For(header, build_template_parts(tokens)),
                TemplateSequence::End => break,
            }),
        }
    }
    parts
}
