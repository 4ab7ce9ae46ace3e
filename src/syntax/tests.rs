//! Tests of the locations and messages of syntax errors, and of error recovery.

use super::*;
use crate::source::{SourceKind, SourceMap, Span};

fn parse_hcl(text: impl Into<Vec<u8>>) -> ParsedFile {
    ParsedFile::parse_hcl(SourceMap::default().add_file("main.tf".into(), text.into(), SourceKind::User))
}

fn format_first_error(text: impl Into<Vec<u8>>) -> Option<String> {
    let parsed_file = parse_hcl(text);
    let error = parsed_file.get_first_error()?;
    let position = parsed_file.source.get_position(error.span.start);
    Some(format!("{}:{} {}", position.line, position.column, error.message))
}

#[test]
fn syntax_error_is_located_without_parsing_block_body() {
    let invalid_inputs = [
        "a = = 2",
        "a =",
        "a = 1 2",
        "a = [1 2]",
        "a = [1,,2]",
        "a = f(1",
        "a = \"x",
        "a = \"\\q\"",
        "a = x ? 1",
        "a = 'x'",
        "a = { b = 1 c = 2 }",
        "a = { b }",
        "a = { b = }",
        "a = 1,",
        "a",
        "a = <<E\nx",
        "a = \"%{ if x }\"",
        "a = x.",
        "a = “x”",
    ];
    let errors = invalid_inputs
        .map(|input| format!("{input:?}: {}", format_first_error(format!("b {{\n  {input}\n}}\n")).unwrap()));
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn lexer_flags_expressions_that_parser_rejects() {
    let invalid_inputs = [
        "{ a = 1..., b = 2 }",
        "x...",
        "x..y",
        "{for xin [1] : x => x}",
        "[for 5, v in x : v]",
        "[for v in x]",
        "{for v in x : v}",
        "[for v in x : v => v]",
        "[for v in x : v, 1]",
        "fo.rmat(1)",
        "x[]",
        "x[1,]",
        "()",
        "(1, 2)",
        "x.\"a\"",
        "[*]",
        "\"${}\"",
        "1(2)",
        "x.111111111111111111111111",
    ];
    for input in invalid_inputs {
        assert!(format_first_error(format!("a = {input}\n")).is_some(), "{input}");
    }
    assert!(format_first_error(b"a = <<E\ncaf\xE9\nE\n".as_slice()).is_some());
}

#[test]
fn valid_input_has_no_error() {
    let text = "a = [for k, v in x : v.*.b[*].0 if !k]\nb { c = -1.e2 }\nd = { in = 1 }[0] /* x */\n";
    assert_eq!(format_first_error(text), None);
    assert_eq!(format_first_error(b"# caf\xE9\na = 1".as_slice()), None);
}

#[test]
fn parsing_resumes_after_invalid_block() {
    let parsed_file = parse_hcl("one {\n  a = [\n}\n\ntwo \"x\" {\n  b = 1\n}\n");
    let blocks: Vec<_> =
        parsed_file.body.blocks.iter().map(|block| (block.kind.as_str(), block.body().is_some())).collect();
    assert_eq!(blocks, [("one", false), ("two", true)]);
    assert!(!parsed_file.has_valid_structure());
}

#[test]
fn encoding_error_names_the_encoding() {
    assert!(format_first_error(b"\xFF\xFEa\0".as_slice()).unwrap().contains("UTF-16"));
    assert!(format_first_error(b"a = \"caf\xE9\"".as_slice()).unwrap().contains("not UTF-8"));
    assert!(format_first_error(b"\xFF\xFE\0\0a\0\0\0".as_slice()).unwrap().contains("UTF-32"));
    let json = ParsedFile::parse_json_var_file(SourceMap::default().add_file(
        "a.json".into(),
        b"\xFF\xFE{\0}\0".into(),
        SourceKind::User,
    ));
    assert!(json.get_first_error().unwrap().message.contains("UTF-16"));
}

#[test]
fn cr_line_endings_after_comment_are_an_error() {
    assert!(format_first_error("# pools\ra = 1\r").unwrap().contains("CR line endings"));
    assert_eq!(format_first_error("# pools\r\na = 1\r\n"), None);
}

#[test]
fn redefined_attribute_is_an_error() {
    let parsed_file = parse_hcl("a = 1\na = 2\n");
    let error = parsed_file.body.get_attribute("a").unwrap().value().as_error().unwrap();
    assert_eq!(error.message, "attribute redefined: the argument `a` is already set");
    assert!(error.is_redefined_argument);
}

#[test]
fn json_error_flags_only_unpaired_surrogates() {
    let parse_invalid_json = |text| parse_json(text, SpanMapping::Fixed(Span::DUMMY)).unwrap_err();
    assert!(parse_invalid_json(r#""\uD834""#).is_unpaired_surrogate);
    assert!(parse_invalid_json(r#""\uDC00""#).is_unpaired_surrogate);
    assert!(!parse_invalid_json(r#""\u12""#).is_unpaired_surrogate);
}
