//! Recognizes YAML files, and finds what the YAML parser does not report: comments and the exact end of a scalar.

use std::ops::Range;

use saphyr_parser::ScalarStyle;

use crate::source::SourceFile;

/// Returns `true` if `name` is the name of a YAML file, or of a template from which YAML is usually rendered.
pub(crate) fn is_yaml_file(name: &str) -> bool {
    let has_yaml_extension = |name: &str| name.ends_with(".yaml") || name.ends_with(".yml");
    has_yaml_extension(name)
        || [".tpl", ".tmpl", ".tftpl"].iter().any(|extension| name.ends_with(extension))
        || strip_template_extension(name).is_some_and(has_yaml_extension)
}

/// Returns the name of the rendered file, if `name` has the extension of a template language.
pub(crate) fn strip_template_extension(name: &str) -> Option<&str> {
    let (rendered_name, extension) = name.rsplit_once('.')?;
    matches!(extension, "j2" | "jinja" | "jinja2" | "tpl" | "tmpl" | "tftpl" | "gtpl" | "gotmpl" | "erb")
        .then_some(rendered_name)
}

/// Returns the rest of each line from a `#` that starts a word. `file` may be a template, so it is not parsed.
pub(super) fn find_comments(file: &SourceFile) -> Vec<Range<usize>> {
    let mut comments: Vec<Range<usize>> = Vec::new();
    for start in memchr::memchr_iter(b'#', &file.bytes) {
        let starts_word = start == file.get_offset_after_bom() || file.bytes[start - 1].is_ascii_whitespace();
        if starts_word && comments.last().is_none_or(|previous| previous.end <= start) {
            comments.push(start..file.get_line_range(file.get_position(start as u32).line).end);
        }
    }
    comments
}

/// Returns the length in bytes of the scalar of `style` at the start of `text`. The range that the parser reports
/// may include trailing whitespace and a comment.
pub(crate) fn measure_yaml_scalar_length(text: &str, style: ScalarStyle) -> usize {
    let (quote, escape) = match style {
        ScalarStyle::DoubleQuoted => (b'"', b'\\'),
        ScalarStyle::SingleQuoted => (b'\'', b'\''),
        _ => return text.trim_end().len(),
    };
    let mut offset = 1;
    loop {
        match text.as_bytes().get(offset..).unwrap_or_default() {
            [] => return text.len(),
            [byte, next_byte, ..] if *byte == escape && (escape != quote || *next_byte == quote) => offset += 2,
            [byte, ..] if *byte == quote => return offset + 1,
            _ => offset += 1,
        }
    }
}
