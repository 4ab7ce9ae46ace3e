//! Recovers the `resource` and `module` blocks of a file that is not valid HCL 2, using only its tokens.

use std::ops::Range;

use super::lexer::{Lexer, is_identifier_byte};
use super::lower::parse_source_range;
use super::{Attribute, Block, Body};
use crate::source::{SourceFile, Span, Str};

/// After this many lexer errors, [`tokenize_file`] stops recognizing strings and heredocs, because each unterminated
/// string or heredoc may cost a scan to the end of the file.
const MAX_LEX_ERROR_COUNT: usize = 50;
const TOP_LEVEL_KEYWORDS: [&[u8]; 8] =
    [b"resource", b"module", b"data", b"variable", b"output", b"locals", b"provider", b"terraform"];

/// An approximation of a block, which extends from its header to the next top-level block header.
#[derive(Debug)]
pub struct RecoveredBlock {
    /// Its body has the arguments of every nesting level, each with the rest of its line as the value.
    pub block: Block,
    /// The quoted strings and heredocs in the block.
    pub string_spans: Vec<Span>,
}

struct RecoveryToken {
    range: Range<usize>,
    /// Only whitespace, comments or a template engine's tag, such as `{% endif %}`, precede the token on its line.
    starts_line: bool,
}

/// Returns the `resource` and `module` blocks of `source`, in source order.
pub(super) fn recover_blocks(source: &SourceFile) -> Vec<RecoveredBlock> {
    let tokens = tokenize_file(source);
    let get_text = |index: usize| tokens.get(index).map_or(&[][..], |token| &source.bytes[token.range.clone()]);
    let is_block_start = |&index: &usize| {
        tokens[index].starts_line
            && TOP_LEVEL_KEYWORDS.contains(&get_text(index))
            && tokens.get(index + 1).is_some_and(|next_token| !next_token.starts_line)
            && !matches!(get_text(index + 1), b"=" | b":" | b"." | b",")
    };
    let boundaries: Vec<usize> = (0..tokens.len()).filter(is_block_start).chain([tokens.len()]).collect();
    boundaries
        .array_windows()
        .filter(|&&[start, _]| matches!(get_text(start), b"resource" | b"module"))
        .map(|&[start, end]| build_block(source, &tokens[start..end]))
        .collect()
}

/// Builds a block from `tokens`, of which the first is the block type.
fn build_block(source: &SourceFile, tokens: &[RecoveryToken]) -> RecoveredBlock {
    let get_text = |token: &RecoveryToken| Str::from(source.get_text(token.range.clone()).trim_matches('"'));
    let get_first_byte = |token: &RecoveryToken| source.bytes[token.range.start];

    let is_label = |token: &&RecoveryToken| get_first_byte(token) == b'"' || is_identifier_byte(get_first_byte(token));
    let label_count = tokens[1..].iter().take(2).take_while(is_label).count();
    let label_tokens = &tokens[1..=label_count];
    let labels = [0, 1].map(|index| label_tokens.get(index).map(get_text).unwrap_or_default());

    let lines = tokens.chunk_by(|_, next_token| !next_token.starts_line);
    let attributes = lines.filter_map(|line| match line {
        [name, equals, .., last_token] if get_first_byte(equals) == b'=' => {
            let value = parse_source_range(source, line[2].range.start..last_token.range.end);
            Some(Attribute::new(get_text(name), source.make_span(name.range.clone()), value))
        }
        _ => None,
    });
    // Reversed, because `Body::get_attribute` returns the last match, and a module's `source` argument usually
    // precedes any nested one.
    let body = Body { attributes: attributes.rev().collect(), blocks: Vec::new() };

    let start = tokens[0].range.start;
    let header_span = source.make_span(start..tokens[label_count].range.end);
    let span = source.make_span(start..tokens[tokens.len() - 1].range.end);
    let string_tokens = tokens.iter().filter(|token| matches!(get_first_byte(token), b'"' | b'<'));
    RecoveredBlock {
        block: Block::new(get_text(&tokens[0]), labels, header_span, span, body),
        string_spans: string_tokens.map(|token| source.make_span(token.range.clone())).collect(),
    }
}

/// Splits `source` into identifiers, strings, heredocs and single bytes. Comments are omitted.
fn tokenize_file(source: &SourceFile) -> Vec<RecoveryToken> {
    let text = &source.bytes[..];
    let mut lexer = Lexer::new(text, source.get_offset_after_bom());
    let mut tokens: Vec<RecoveryToken> = Vec::new();
    let mut error_count = 0;
    while lexer.skip_trivia(true).is_ok() && lexer.offset < text.len() {
        let start = lexer.offset;
        lexer.offset += 1;
        let result = match &text[start..] {
            [b'"', ..] if error_count < MAX_LEX_ERROR_COUNT => lexer.scan_quoted_string(0),
            [b'<', b'<', ..] if error_count < MAX_LEX_ERROR_COUNT => lexer.scan_heredoc(start, 0),
            [first_byte, ..] if is_identifier_byte(*first_byte) => {
                lexer.scan_identifier();
                Ok(())
            }
            _ => Ok(()),
        };
        if result.is_err() {
            error_count += 1;
            lexer.offset = lexer.find_line_end(start);
        }
        let starts_line = tokens.last().is_none_or(|previous_token| {
            let (preceding_text, trivia) = text[..start].split_at(previous_token.range.end);
            let follows_template_tag = matches!(preceding_text, [.., b'}' | b'%', b'}'] | [.., b'%', b'>']);
            (follows_template_tag && is_identifier_byte(text[start])) || trivia.contains(&b'\n')
        });
        tokens.push(RecoveryToken { range: start..lexer.offset, starts_line });
    }
    tokens
}
