//! A state machine that checks the order of the tokens inside one pair of brackets.
//!
//! It may reject valid code, which only costs a run of the parser. It must never accept invalid code.

/// A token of an expression. Nested brackets and their contents are a single token.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExprToken<'t> {
    Identifier(&'t [u8]),
    Number,
    /// A string, a heredoc, an object, a tuple or an expression in parentheses.
    Operand,
    /// The `(…)` of a function call.
    Arguments,
    /// A `[…]` after a value.
    Index,
    Dot,
    Star,
    Minus,
    Not,
    /// A binary operator other than `*` and `-`, which have further uses.
    BinaryOperator,
    Question,
    Colon,
    /// The `=>` of a `for` expression.
    Arrow,
    Comma,
    /// A token that is invalid, or is rare enough to be left to the parser.
    Unrecognized,
}

/// The construct that a pair of brackets encloses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BracketKind {
    /// A single expression.
    Expression,
    /// An index expression, or the `*` of a splat.
    Index,
    /// The arguments of a function call.
    Arguments,
    /// The elements of a tuple, or a `for` expression that produces one.
    Tuple,
    /// A `for` expression that produces an object.
    ObjectFor,
}

#[derive(Clone, Copy, PartialEq)]
enum ExpectedToken {
    /// The start of a value or, in a comma-separated list, the closing bracket.
    Item,
    Value,
    /// The name, index or `*` after a dot.
    Member,
    /// An operator, a traversal step or a terminator, after a complete value.
    Operator,
    /// The same, after an identifier that may be a function name.
    OperatorOrArguments,
    /// Only the closing bracket, as in `[*]`.
    End,
}

/// The position in `for FIRST, SECOND in COLLECTION : KEY => VALUE if FILTER`.
#[derive(Clone, Copy, PartialEq)]
enum ForClause {
    /// Not in a `for` expression.
    Outside,
    FirstVariable,
    CommaOrIn,
    SecondVariable,
    In,
    Collection,
    Key,
    Value,
    Filter,
}

/// The state of the validation of one token sequence.
pub(super) struct TokenValidator {
    bracket_kind: BracketKind,
    expected: ExpectedToken,
    for_clause: ForClause,
    /// The number of `?` tokens that have no `:` yet.
    open_conditional_count: u32,
    is_first_item: bool,
}

impl TokenValidator {
    /// Returns the initial state for the contents of `bracket_kind`.
    pub(crate) fn new(bracket_kind: BracketKind) -> Self {
        Self {
            bracket_kind,
            expected: ExpectedToken::Item,
            for_clause: ForClause::Outside,
            open_conditional_count: 0,
            is_first_item: true,
        }
    }

    /// Returns `true` before the first token and after a comma.
    pub(crate) fn is_at_item_start(&self) -> bool {
        self.expected == ExpectedToken::Item
    }

    /// Returns `true` if the last token is a `.`.
    pub(crate) fn is_after_dot(&self) -> bool {
        self.expected == ExpectedToken::Member
    }

    /// Returns `true` if the last token ends a value.
    pub(crate) fn is_after_value(&self) -> bool {
        matches!(self.expected, ExpectedToken::Operator | ExpectedToken::OperatorOrArguments)
    }

    /// Returns `true` if the next `:` belongs to a conditional expression.
    pub(crate) fn has_open_conditional(&self) -> bool {
        self.open_conditional_count > 0
    }

    /// Returns `true` if the sequence may end after the last token.
    pub(crate) fn is_complete(&self) -> bool {
        let may_end_here = match self.expected {
            ExpectedToken::Item => matches!(self.bracket_kind, BracketKind::Arguments | BracketKind::Tuple),
            expected => self.is_after_value() || expected == ExpectedToken::End,
        };
        may_end_here
            && !self.has_open_conditional()
            && matches!(self.for_clause, ForClause::Outside | ForClause::Value | ForClause::Filter)
    }

    /// Advances the state by `token`, and returns `true` if `token` is valid at this position.
    #[inline]
    pub(crate) fn accept_token(&mut self, token: ExprToken) -> bool {
        let is_after_value = self.is_after_value();
        let expects_value = matches!(self.expected, ExpectedToken::Item | ExpectedToken::Value);
        if let Some(is_valid) = self.accept_for_clause_token(token, is_after_value) {
            return is_valid;
        }
        let (is_valid, next_expected) = match token {
            ExprToken::Identifier(_) | ExprToken::Number | ExprToken::Star if self.is_after_dot() => {
                (true, ExpectedToken::Operator)
            }
            ExprToken::Identifier(b"true" | b"false" | b"null") | ExprToken::Number | ExprToken::Operand => {
                (expects_value, ExpectedToken::Operator)
            }
            ExprToken::Identifier(name) => (expects_value && name != b"for", ExpectedToken::OperatorOrArguments),
            ExprToken::Arguments => (self.expected == ExpectedToken::OperatorOrArguments, ExpectedToken::Operator),
            ExprToken::Index => (is_after_value, ExpectedToken::Operator),
            ExprToken::Dot => (is_after_value, ExpectedToken::Member),
            ExprToken::Star if self.is_at_item_start() => (self.bracket_kind == BracketKind::Index, ExpectedToken::End),
            ExprToken::Minus => (expects_value || is_after_value, ExpectedToken::Value),
            ExprToken::Not => (expects_value, ExpectedToken::Value),
            ExprToken::Star | ExprToken::BinaryOperator => (is_after_value, ExpectedToken::Value),
            ExprToken::Question => {
                self.open_conditional_count += 1;
                (is_after_value, ExpectedToken::Value)
            }
            ExprToken::Colon if self.has_open_conditional() => {
                self.open_conditional_count -= 1;
                (is_after_value, ExpectedToken::Value)
            }
            ExprToken::Comma => {
                let is_list = matches!(self.bracket_kind, BracketKind::Arguments | BracketKind::Tuple)
                    && self.for_clause == ForClause::Outside;
                self.is_first_item = false;
                (is_after_value && is_list && !self.has_open_conditional(), ExpectedToken::Item)
            }
            ExprToken::Colon | ExprToken::Arrow | ExprToken::Unrecognized => (false, ExpectedToken::Value),
        };
        self.expected = next_expected;
        is_valid
    }

    /// Like [`Self::accept_token`], for the keywords, variables and separators of a `for` expression. Returns `None`
    /// for any other `token`.
    #[inline]
    fn accept_for_clause_token(&mut self, token: ExprToken, is_after_value: bool) -> Option<bool> {
        let ends_clause = is_after_value && !self.has_open_conditional();
        self.for_clause = match (self.for_clause, token) {
            (ForClause::Outside, ExprToken::Identifier(b"for"))
                if self.is_at_item_start()
                    && self.is_first_item
                    && matches!(self.bracket_kind, BracketKind::Tuple | BracketKind::ObjectFor) =>
            {
                ForClause::FirstVariable
            }
            (ForClause::FirstVariable, ExprToken::Identifier(_)) => ForClause::CommaOrIn,
            (ForClause::CommaOrIn, ExprToken::Comma) => ForClause::SecondVariable,
            (ForClause::SecondVariable, ExprToken::Identifier(_)) => ForClause::In,
            (ForClause::CommaOrIn | ForClause::In, ExprToken::Identifier(b"in")) => ForClause::Collection,
            (ForClause::FirstVariable | ForClause::CommaOrIn | ForClause::SecondVariable | ForClause::In, _) => {
                return Some(false);
            }
            (ForClause::Collection, ExprToken::Colon) if ends_clause && self.bracket_kind == BracketKind::ObjectFor => {
                ForClause::Key
            }
            (ForClause::Collection, ExprToken::Colon) | (ForClause::Key, ExprToken::Arrow) if ends_clause => {
                ForClause::Value
            }
            (ForClause::Value, ExprToken::Identifier(b"if")) if ends_clause => ForClause::Filter,
            _ => return None,
        };
        self.expected = ExpectedToken::Value;
        Some(true)
    }
}
