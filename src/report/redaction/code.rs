//! Finds the parts of an HCL file that hold scripts, variable values or sensitive values.

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::RangeSet;
use super::excerpt::is_long_base64_token;
use crate::source::SourceFile;
use crate::syntax::{ParsedFile, TriviaIndex};

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A line that opens a heredoc, a call of `sensitive` or a `vars` argument.
static RESTRICTED_LINE: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"(?-u)(<<-?[\w-]+\s*\n|\bsensitive\s*\(|\bvars\s*=)"));
/// The password or the access token in a URL, before its host or in its query. A short user name alone, as in
/// `ssh://git@`, is neither.
pub(super) static URL_CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    let user_info = r#"://([^/@\s":]*:[^/@\s"]+|[^/@\s"]{20,})@"#;
    let query_parameter = r#"[?&][\w-]*(?i:key|secret|token|password|credential|sig)[\w-]*=[^&\s"=]+"#;
    compile_regex(&format!("(?-u){user_info}|{query_parameter}"))
});
/// The header of a `variable` or `output` block.
static DECLARATION_HEADER: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u)\b(variable|output)[ \t]+\S+\s*\{"));
static SENSITIVE_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u)\b(sensitive|ephemeral)\s*="));
static VALUE_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u)\b(default|value)\s*="));

/// Returns the byte ranges of the lines that must not be printed in full: those of heredocs, `sensitive()` calls,
/// `vars` arguments and the values of sensitive `variable` and `output` blocks.
///
/// The search is lexical, so that it also covers code that was not evaluated.
pub(super) fn find_lines_requiring_redaction(file: &Arc<SourceFile>) -> RangeSet {
    let bytes = &file.bytes;
    if !RESTRICTED_LINE.is_match(bytes) && !SENSITIVE_ARGUMENT.is_match(bytes) {
        return RangeSet::default();
    }
    // After a syntax error, the end of an argument or block cannot be determined, so the whole file is restricted.
    if !ParsedFile::parse_hcl(Arc::clone(file)).has_valid_structure() {
        return std::iter::once(0..bytes.len()).collect();
    }
    let trivia = TriviaIndex::from_file(file);
    // Returns the line of each match of `pattern`, extended to the end of any block, bracket or heredoc that it opens.
    let find_items = |pattern: &Regex| {
        let mut items = Vec::new();
        let mut offset = 0;
        while let Some(pattern_match) = pattern.find_at(bytes, offset) {
            let item = trivia.find_extended_line_range(file, pattern_match.start());
            offset = item.end.max(pattern_match.end());
            items.push(item);
        }
        items
    };
    let mut ranges = find_items(&RESTRICTED_LINE);
    for block in find_items(&DECLARATION_HEADER) {
        if SENSITIVE_ARGUMENT.is_match(&bytes[block.clone()]) {
            let arguments = VALUE_ARGUMENT.find_iter(&bytes[block.clone()]);
            ranges.extend(
                arguments.map(|argument| trivia.find_extended_line_range(file, block.start + argument.start())),
            );
        }
    }
    ranges.into_iter().collect()
}

/// Returns `true` if a quoted string on `line` may be a script or a document: its literal text has whitespace or an
/// escape sequence, or is base64.
pub(super) fn may_contain_script_or_document_string(line: &[u8]) -> bool {
    // The start offset of each open string, and `None` for each open brace or interpolation.
    let mut open_delimiters: Vec<Option<usize>> = Vec::new();
    for (index, &byte) in line.iter().enumerate() {
        match (open_delimiters.last().copied().flatten(), byte) {
            (Some(_), b' ' | b'\t' | b'\\') => return true,
            (Some(start), b'"') if is_long_base64_token(&line[start..index]) => return true,
            (Some(_), b'"') | (None, b'}') => _ = open_delimiters.pop(),
            (Some(_), b'{') if matches!(line[index - 1], b'$' | b'%') => open_delimiters.push(None),
            (None, b'{') => open_delimiters.push(None),
            (None, b'"') => open_delimiters.push(Some(index + 1)),
            (None, b'#') => return false,
            _ => {}
        }
    }
    false
}
