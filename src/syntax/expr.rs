//! The expression nodes of the syntax tree.

pub(crate) use hcl::edit::expr::{BinaryOperator as BinaryOp, UnaryOperator as UnaryOp};

use super::SyntaxError;
use crate::source::{Span, Str};

/// An expression and its location.
#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

/// The form of an expression, and its children.
#[derive(Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The source text of the literal, which keeps its full precision.
    Number(Str),
    /// A string or heredoc without interpolations or directives, unescaped.
    String(Str),
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expr>),
    /// Keys and values in source order, including duplicate keys. An unquoted key is a `String`.
    Object(Vec<(Expr, Expr)>),
    /// A root name and the traversal steps after it, as in `var.pools["a"].size`.
    Reference(Str, Vec<TraversalStep>),
    /// Traversal steps after any other expression, as in `f(x)[0]`.
    Traversal(Box<Expr>, Vec<TraversalStep>),
    Call {
        name: Str,
        arguments: Vec<Expr>,
        /// The last argument is followed by `...`.
        expands_final_argument: bool,
    },
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// The condition, the true result and the false result.
    Conditional(Box<[Expr; 3]>),
    For(Box<ForExpr>),
    /// An expression that does not parse.
    Invalid(Box<SyntaxError>),
}

/// An attribute access, index or splat operator.
#[derive(Debug)]
pub enum TraversalStep {
    /// `.name`
    Attribute(Str),
    /// `[key]`
    Index(Expr),
    /// `[*]`, which applies all later steps to each element.
    FullSplat,
    /// `.*`, which applies only the directly following attribute and legacy index steps to each element.
    AttributeSplat,
    /// `.0`
    LegacyIndex(Expr),
}

/// The `for key_variable, value_variable in collection` of a `for` expression or template directive.
#[derive(Debug)]
pub struct ForHeader {
    pub key_variable: Option<Str>,
    pub value_variable: Str,
    pub collection: Expr,
}

/// A `for` expression.
#[derive(Debug)]
pub struct ForExpr {
    pub header: ForHeader,
    /// The expression before `=>`, or `None` if the result is a tuple.
    pub key: Option<Expr>,
    pub value: Expr,
    /// `value` is followed by `...`, which groups the results by key.
    pub is_grouped: bool,
    /// The condition of the `if` clause.
    pub filter: Option<Expr>,
}

/// An element of a string template.
#[derive(Debug)]
pub enum TemplatePart {
    Literal(Str),
    Interpolation(Expr),
    /// `%{ if }`: the condition, the true branch and the false branch.
    If(Expr, Vec<TemplatePart>, Vec<TemplatePart>),
    /// `%{ for }`: the header and the loop body.
    For(ForHeader, Vec<TemplatePart>),
}

impl TraversalStep {
    /// Returns the `name` of `.name` or `["name"]`.
    pub fn as_name(&self) -> Option<&Str> {
        match self {
            Self::Attribute(name) => Some(name),
            Self::Index(index) => index.as_str(),
            _ => None,
        }
    }
}

impl Expr {
    /// Returns an [`ExprKind::Invalid`] expression at the span of `error`.
    pub(super) fn from_error(error: SyntaxError) -> Self {
        Self { span: error.span, kind: ExprKind::Invalid(Box::new(error)) }
    }

    /// Returns the text of a string literal.
    pub fn as_str(&self) -> Option<&Str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// Returns the name of a reference without traversal steps, such as the keyword `string`.
    pub fn as_name(&self) -> Option<&Str> {
        match &self.kind {
            ExprKind::Reference(name, steps) if steps.is_empty() => Some(name),
            _ => None,
        }
    }

    /// Returns the syntax error of an expression that does not parse.
    pub fn as_error(&self) -> Option<&SyntaxError> {
        match &self.kind {
            ExprKind::Invalid(error) => Some(error),
            _ => None,
        }
    }

    /// Calls `visit` on this expression and on every expression inside it.
    pub fn visit_expressions<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        visit(self);
        match &self.kind {
            ExprKind::Template(parts) => visit_template_parts(parts, visit),
            ExprKind::Tuple(items) | ExprKind::Call { arguments: items, .. } => visit_all_expressions(items, visit),
            ExprKind::Object(items) => visit_all_expressions(items.iter().flat_map(|(key, value)| [key, value]), visit),
            ExprKind::Reference(_, steps) => visit_all_expressions(iter_index_expressions(steps), visit),
            ExprKind::Traversal(base, steps) => {
                base.visit_expressions(visit);
                visit_all_expressions(iter_index_expressions(steps), visit);
            }
            ExprKind::Unary(_, operand) => operand.visit_expressions(visit),
            ExprKind::Binary(_, operands) => visit_all_expressions(operands.iter(), visit),
            ExprKind::Conditional(operands) => visit_all_expressions(operands.iter(), visit),
            ExprKind::For(for_expr) => {
                for_expr.header.collection.visit_expressions(visit);
                for_expr.value.visit_expressions(visit);
                visit_all_expressions(for_expr.key.iter().chain(&for_expr.filter), visit);
            }
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Invalid(_) => {}
        }
    }
}

fn iter_index_expressions(steps: &[TraversalStep]) -> impl Iterator<Item = &Expr> {
    steps.iter().filter_map(|step| match step {
        TraversalStep::Index(index) => Some(index),
        _ => None,
    })
}

fn visit_all_expressions<'e>(exprs: impl IntoIterator<Item = &'e Expr>, visit: &mut dyn FnMut(&'e Expr)) {
    for expr in exprs {
        expr.visit_expressions(visit);
    }
}

fn visit_template_parts<'e>(parts: &'e [TemplatePart], visit: &mut dyn FnMut(&'e Expr)) {
    for part in parts {
        match part {
            TemplatePart::Literal(_) => {}
            TemplatePart::Interpolation(expr) => expr.visit_expressions(visit),
            TemplatePart::If(condition, if_true, if_false) => {
                condition.visit_expressions(visit);
                visit_template_parts(if_true, visit);
                visit_template_parts(if_false, visit);
            }
            TemplatePart::For(header, body) => {
                header.collection.visit_expressions(visit);
                visit_template_parts(body, visit);
            }
        }
    }
}
