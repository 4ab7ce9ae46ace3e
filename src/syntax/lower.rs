//! Parses an expression with hcl-rs, and lowers the result to an [`Expr`].
//!
//! hcl-rs parses the lexer's normalized text: a copy of equal length without the syntax that hcl-rs mishandles, in
//! which `{ a = 1.5 }` is `[ a , 000 ]`. So its tree supplies only the structure, and literals are read from the
//! original text.

use std::ops::Range;

use ecow::eco_format;
use hcl::edit::expr::{self as hcl_expr, Expression, FuncCall, Traversal, TraversalOperator};
use hcl::edit::parser::Error as HclError;
use hcl::edit::{Decorated, Ident};

use super::error::{LexError, LexErrorKind, MAX_TOKEN_COUNT};
use super::lexer::{Delimiter, Lexer};
use super::{Expr, ExprKind, ForExpr, ForHeader, SpanMapping, SyntaxError, TraversalStep, UnaryOp};
use crate::source::{SourceFile, Span, Str};

/// The text by which an hcl-rs error about its limits on nesting and on chained operators is recognized. The message
/// must be matched, because `HclError` has no error kind.
const HCL_LIMIT_MESSAGE_FRAGMENT: &str = "at most ";

/// Parses `text` as one expression, with spans from `span_mapping`. An error is returned as [`ExprKind::Invalid`].
pub(crate) fn parse_expression(text: &[u8], span_mapping: SpanMapping) -> Expr {
    let mut lexer = Lexer::with_normalized_text(text);
    match lexer.scan_tokens(Delimiter::EndOfInput, 0) {
        Ok(_) => ExprLowerer { text, span_mapping, padding_bytes: 0 }.parse_normalized_text(&lexer),
        Err(error) => Expr::from_error(error.to_syntax_error(span_mapping)),
    }
}

/// Parses `range` of `source` as one expression. An error is returned as [`ExprKind::Invalid`].
pub(super) fn parse_source_range(source: &SourceFile, range: Range<usize>) -> Expr {
    parse_expression(&source.bytes[range.clone()], SpanMapping::Verbatim(source.make_span(range)))
}

/// Parses all of `text` as a template, as `templatefile` does, with spans from `span_mapping`. An error is returned
/// as [`ExprKind::Invalid`].
pub(crate) fn parse_template(text: &str, span_mapping: SpanMapping) -> Expr {
    // In the normalized text, the lexer overwrites the padding byte at each end with a quote.
    let padded_text = [b"_", text.as_bytes(), b"_"].concat();
    let mut lexer = Lexer::with_normalized_text(&padded_text);
    match lexer.scan_template_text(0, None, 0) {
        Ok(()) => ExprLowerer { text: &padded_text, span_mapping, padding_bytes: 1 }.parse_normalized_text(&lexer),
        Err(error) => Expr::from_error(LexError::new(error.offset - 1, error.kind).to_syntax_error(span_mapping)),
    }
}

/// Converts the hcl-rs tree of one normalized text to an [`Expr`].
pub(super) struct ExprLowerer<'t> {
    /// The original text, before normalization.
    pub text: &'t [u8],
    span_mapping: SpanMapping,
    /// The number of bytes at the start of `text` that are not part of the source.
    padding_bytes: usize,
}

/// The result of lowering a node.
pub(super) type LowerResult<T> = Result<T, SyntaxError>;

impl ExprLowerer<'_> {
    fn parse_normalized_text(&self, lexer: &Lexer) -> Expr {
        if lexer.token_count > MAX_TOKEN_COUNT {
            return Expr::from_error(SyntaxError::new_too_many_tokens(self.make_byte_span(0)));
        }
        self.try_parse_normalized_text(&lexer.normalized_text).unwrap_or_else(Expr::from_error)
    }

    fn try_parse_normalized_text(&self, normalized_text: &[u8]) -> LowerResult<Expr> {
        let normalized_text = str::from_utf8(normalized_text)
            .map_err(|error| SyntaxError::new_invalid_utf8(self.make_byte_span(error.valid_up_to())))?;
        // hcl-rs accepts whitespace around an expression only inside parentheses. They shift every offset by 1.
        let tree = hcl::edit::parser::parse_expr(&["(", normalized_text, ")"].concat())
            .map_err(|error| self.convert_parser_error(&error, normalized_text))?;
        match &tree {
            Expression::Parenthesis(parenthesis) => self.lower_expression(parenthesis.inner()),
            _ => Err(self.make_error(0, "invalid expression: expected a single expression")),
        }
    }

    /// Converts `error`, which hcl-rs reported for `normalized_text`, to an error that describes the original text.
    fn convert_parser_error(&self, error: &HclError, normalized_text: &str) -> SyntaxError {
        let error_offset = error.location().offset().saturating_sub(1);
        if error.message().contains(HCL_LIMIT_MESSAGE_FRAGMENT) {
            return SyntaxError::from_lex_error_kind(self.make_byte_span(error_offset), LexErrorKind::NestingTooDeep);
        }
        let token_offset = normalized_text
            .get(error_offset..)
            .map_or(error_offset, |rest| normalized_text.len() - rest.trim_start().len());
        let message = match String::from_utf8_lossy(self.text.get(token_offset..).unwrap_or_default()).chars().next() {
            Some('\n' | '\r') | None => "invalid expression: unexpected end of expression".into(),
            // The message omits `character`, because a letter may be part of a sensitive value.
            Some(character) if character.is_alphabetic() => "invalid expression: unexpected identifier".into(),
            Some(character) => eco_format!("invalid expression: unexpected `{character}`"),
        };
        self.make_error(token_offset, message)
    }

    /// Returns an error with `message` at the byte `offset` of `text`.
    pub(crate) fn make_error(&self, offset: usize, message: impl Into<Str>) -> SyntaxError {
        SyntaxError::new(self.make_byte_span(offset), message)
    }

    fn make_byte_span(&self, offset: usize) -> Span {
        self.make_span(offset..offset + 1)
    }

    fn make_span(&self, range: Range<usize>) -> Span {
        let remove_padding = |offset: usize| offset.saturating_sub(self.padding_bytes);
        self.span_mapping.map_range(remove_padding(range.start)..remove_padding(range.end))
    }

    /// Returns the range of `node` in `text`, correcting for the `(` that is prepended to the input of hcl-rs.
    pub(crate) fn get_node_range(node: &impl hcl::edit::Span) -> Range<usize> {
        node.span().map_or(0..0, |span| span.start - 1..span.end - 1)
    }

    /// Returns `range` of `text`, or an error if it is not UTF-8.
    pub(crate) fn get_text(&self, range: Range<usize>) -> LowerResult<&str> {
        let start = range.start;
        str::from_utf8(&self.text[range])
            .map_err(|error| SyntaxError::new_invalid_utf8(self.make_byte_span(start + error.valid_up_to())))
    }

    /// Lowers `node` and its children.
    pub(crate) fn lower_expression(&self, node: &Expression) -> LowerResult<Expr> {
        let range = Self::get_node_range(node);
        let first_byte = self.text.get(range.start).copied().unwrap_or(0);
        let kind = match node {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) if first_byte == b'-' => {
                ExprKind::Unary(UnaryOp::Neg, Box::new(self.lower_prefixed_number(range.clone())?))
            }
            Expression::Number(_) => ExprKind::Number(self.get_text(range.clone())?.into()),
            Expression::String(_) => self.lower_template(None, range.clone())?,
            Expression::StringTemplate(template) => self.lower_template(Some(template), range.clone())?,
            Expression::Array(items) if first_byte == b'{' => {
                self.lower_object(&items.iter().collect::<Vec<_>>(), range.end)?
            }
            Expression::Array(items) => ExprKind::Tuple(self.lower_expressions(items.iter())?),
            Expression::Parenthesis(parenthesis) => return self.lower_expression(parenthesis.inner()),
            Expression::Variable(name) => ExprKind::Reference(name.as_str().into(), Vec::new()),
            Expression::Traversal(traversal) => self.lower_traversal(traversal)?,
            Expression::FuncCall(call) => self.lower_function_call(call)?,
            Expression::UnaryOp(operation) => {
                ExprKind::Unary(*operation.operator.value(), Box::new(self.lower_expression(&operation.expr)?))
            }
            Expression::BinaryOp(operation) => ExprKind::Binary(
                *operation.operator.value(),
                Box::new([self.lower_expression(&operation.lhs_expr)?, self.lower_expression(&operation.rhs_expr)?]),
            ),
            Expression::Conditional(conditional) => ExprKind::Conditional(Box::new([
                self.lower_expression(&conditional.cond_expr)?,
                self.lower_expression(&conditional.true_expr)?,
                self.lower_expression(&conditional.false_expr)?,
            ])),
            Expression::ForExpr(for_expr) => self.lower_for_expression(for_expr)?,
            // Normalization turns every well-formed object into a tuple, and every heredoc into a quoted template.
            Expression::Object(_) | Expression::HeredocTemplate(_) => {
                return Err(self.make_error(range.start, "invalid expression: malformed object or heredoc"));
            }
        };
        Ok(Expr { span: self.make_span(range), kind })
    }

    fn lower_expressions<'n>(&self, nodes: impl Iterator<Item = &'n Expression>) -> LowerResult<Vec<Expr>> {
        nodes.map(|node| self.lower_expression(node)).collect()
    }

    /// Lowers the number in `range`, which follows a `-` or a `.` and optional trivia.
    fn lower_prefixed_number(&self, range: Range<usize>) -> LowerResult<Expr> {
        let mut lexer = Lexer::new(self.text, range.start + 1);
        lexer
            .skip_trivia(true)
            .map_err(|error| SyntaxError::from_lex_error_kind(self.make_byte_span(error.offset), error.kind))?;
        let number_range = lexer.offset.min(range.end)..range.end;
        let kind = ExprKind::Number(self.get_text(number_range.clone())?.into());
        Ok(Expr { span: self.make_span(number_range), kind })
    }

    /// Lowers the object that ends at `end_offset`. Normalization made it a tuple of alternating `keys_and_values`.
    fn lower_object(&self, keys_and_values: &[&Expression], end_offset: usize) -> LowerResult<ExprKind> {
        let (pairs, []) = keys_and_values.as_chunks() else {
            return Err(self.make_error(end_offset - 1, "missing attribute value: expected an expression before `}`"));
        };
        let items = pairs.iter().map(|&[key, value]| Ok((self.lower_object_key(key)?, self.lower_expression(value)?)));
        items.collect::<LowerResult<_>>().map(ExprKind::Object)
    }

    /// Lowers `key`. An unquoted identifier or keyword is a literal string.
    fn lower_object_key(&self, key: &Expression) -> LowerResult<Expr> {
        if !matches!(key, Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_)) {
            return self.lower_expression(key);
        }
        let range = Self::get_node_range(key);
        Ok(Expr { span: self.make_span(range.clone()), kind: ExprKind::String(self.get_text(range)?.into()) })
    }

    fn lower_for_expression(&self, node: &hcl_expr::ForExpr) -> LowerResult<ExprKind> {
        let intro = &node.intro;
        Ok(ExprKind::For(Box::new(ForExpr {
            header: self.lower_for_header(intro.key_var.as_ref(), &intro.value_var, &intro.collection_expr)?,
            key: node.key_expr.as_ref().map(|key| self.lower_expression(key)).transpose()?,
            value: self.lower_expression(&node.value_expr)?,
            is_grouped: node.grouping,
            filter: node.cond.as_ref().map(|filter| self.lower_expression(&filter.expr)).transpose()?,
        })))
    }

    /// Lowers `for key_variable, value_variable in collection`, of an expression or a template directive.
    pub(crate) fn lower_for_header(
        &self,
        key_variable: Option<&Decorated<Ident>>,
        value_variable: &Decorated<Ident>,
        collection: &Expression,
    ) -> LowerResult<ForHeader> {
        Ok(ForHeader {
            key_variable: key_variable.map(|name| name.as_str().into()),
            value_variable: value_variable.as_str().into(),
            collection: self.lower_expression(collection)?,
        })
    }

    fn lower_traversal(&self, traversal: &Traversal) -> LowerResult<ExprKind> {
        let steps = traversal.operators.iter().map(|operator| {
            Ok(match operator.value() {
                TraversalOperator::GetAttr(name) => TraversalStep::Attribute(name.as_str().into()),
                TraversalOperator::Index(index) => TraversalStep::Index(self.lower_expression(index)?),
                TraversalOperator::LegacyIndex(_) => {
                    TraversalStep::LegacyIndex(self.lower_prefixed_number(Self::get_node_range(operator))?)
                }
                TraversalOperator::FullSplat(_) => TraversalStep::FullSplat,
                TraversalOperator::AttrSplat(_) => TraversalStep::AttributeSplat,
            })
        });
        let steps = steps.collect::<LowerResult<_>>()?;
        Ok(match &traversal.expr {
            Expression::Variable(name) => ExprKind::Reference(name.as_str().into(), steps),
            base => ExprKind::Traversal(Box::new(self.lower_expression(base)?), steps),
        })
    }

    fn lower_function_call(&self, call: &FuncCall) -> LowerResult<ExprKind> {
        let mut name = Str::new();
        for namespace in &call.name.namespace {
            name.push_str(namespace.as_str());
            name.push_str("::");
        }
        name.push_str(call.name.name.as_str());
        Ok(ExprKind::Call {
            name,
            arguments: self.lower_expressions(call.args.iter())?,
            expands_final_argument: call.args.expand_final(),
        })
    }
}
