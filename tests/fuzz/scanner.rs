//! Fuzzes the parsers: none panics, and the lexer reports every error that the expression parser would.
#![no_main]

use poolint::testing::{SourceKind, SourceMap, Body, ParsedFile};

fn has_expression_error(body: &Body) -> bool {
    let mut errors = body.attributes.iter().filter_map(|attribute| Some((attribute, attribute.value().as_error()?)));
    // Two errors are excluded, because they are detected only when the block is parsed: a redefined argument, whose
    // error is at `name_span`, and an exceeded limit.
    errors.any(|(attribute, error)| error.span != attribute.name_span && !error.exceeds_limit)
        | body.blocks.iter().filter_map(|block| block.body()).any(has_expression_error)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = SourceMap::default().add_file("main.tf".into(), bytes.into(), SourceKind::User);
    let parsed_file = ParsedFile::parse_hcl(source.clone());
    assert!(!has_expression_error(&parsed_file.body) || parsed_file.get_first_error().is_some());
    for parsed_file in
        [parsed_file, ParsedFile::parse_json_module(source.clone()), ParsedFile::parse_json_var_file(source.clone())]
    {
        parsed_file.get_first_error().map(|error| source.get_position(error.span.end));
    }
});
