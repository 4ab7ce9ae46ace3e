//! Parses HCL and Terraform's JSON syntax into syntax trees. No other layer uses the HCL parser, hcl-rs.
//!
//! Parsing is lazy. One pass of the lexer finds the top-level blocks of a file and the ranges that may contain a
//! syntax error. The body of a block and the expression of an attribute are parsed on first use.

mod body;
mod body_parser;
mod embedded_file;
mod error;
mod expr;
mod hcl1;
mod json;
mod lexer;
mod lower;
mod parsed_file;
mod recovery;
mod references;
mod span_mapping;
mod string_lexer;
mod template;
mod template_tags;
mod token_validator;
mod trivia;
mod yaml;

pub use body::Body;
pub(crate) use body::{Attribute, Block};
pub(crate) use error::SyntaxError;
pub(crate) use expr::{BinaryOp, ForExpr, ForHeader, TemplatePart, TraversalStep, UnaryOp};
pub use expr::{Expr, ExprKind};
pub(crate) use hcl1::Hcl1Validity;
pub(crate) use json::parse_json;
pub(crate) use lower::{parse_expression, parse_template};
pub use parsed_file::ParsedFile;
pub(crate) use recovery::RecoveredBlock;
pub(crate) use span_mapping::SpanMapping;
pub(crate) use template_tags::{
    TemplateSyntax, find_template_tags, find_template_tags_in_lines, is_environment_variable_name,
};
pub(crate) use trivia::TriviaIndex;
pub(crate) use yaml::{is_yaml_file, measure_yaml_scalar_length, strip_template_extension};

#[cfg(test)]
mod tests;
