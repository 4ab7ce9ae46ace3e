//! Function signatures: the types of parameters and results, and the errors of a call.

use ecow::eco_format;

use super::call_context::CallContext;
use crate::eval::EvalError;
use crate::eval::error::format_type_mismatch;
use crate::source::{Span, Str};
use crate::value::{ConversionError, Marks, Type, Value, ValueKind, convert_value};

/// A string parameter that must be known.
pub(super) const STRING: Parameter = SignatureType::String.require_known();
/// A string parameter that can be unknown or partly known.
pub(super) const POSSIBLY_UNKNOWN_STRING: Parameter = SignatureType::String.allow_unknown();
/// A parameter of any type, which can be unknown or null.
pub(super) const ANY_VALUE: Parameter = SignatureType::Any.allow_unknown().allow_null();
/// A number parameter that must be known.
pub(super) const NUMBER: Parameter = SignatureType::Number.require_known();

/// The signature and the implementation of a built-in function.
pub(super) struct Function {
    pub name: &'static str,
    required_parameters: &'static [Parameter],
    /// The parameter for optional or variadic arguments, and the maximum number of such arguments.
    extra_parameter: Option<(Parameter, usize)>,
    pub return_type: SignatureType,
    pub implementation: fn(&CallContext) -> CallResult,
    /// Whether calls with equal arguments can return different results, which rules out caching.
    pub is_impure: bool,
    /// Whether the cost of a call grows with the size of its first argument.
    pub traverses_first_argument: bool,
    /// The index of the argument in which a placeholder of another tool, such as `{{ name }}`, is literal text and not
    /// an unknown. The function searches for it or renders it, as in `replace(text, "{{ name }}", value)`.
    placeholder_argument_index: Option<usize>,
}

/// The result of a function implementation, by default a [`Value`].
pub(super) type CallResult<T = Value> = Result<T, CallError>;

/// An error from a function implementation.
pub(super) enum CallError {
    /// The function rejects its arguments. The message starts in lower case, and follows the function's name.
    InvalidArguments(Str),
    /// A nested evaluation failed or a limit was exceeded. The error propagates unchanged.
    Evaluation(EvalError),
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SignatureType {
    Any,
    Bool,
    Number,
    String,
    /// A tuple, a list or a set, which is not converted.
    Sequence,
    /// An object or a map, which is not converted.
    Mapping,
    /// Converted to `list(string)`.
    StringList,
    /// Converted to `list(any)`.
    List,
    /// Converted to `set(any)`.
    Set,
}

/// How much of an argument must be known for the implementation to run. Otherwise the call's result is unknown.
#[derive(Clone, Copy, PartialEq)]
enum UnknownPolicy {
    RequireKnown,
    /// The length or the keys must be known, but not the elements.
    RequireKnownShape,
    AllowUnknown,
}

/// The requirements on one argument.
#[derive(Clone, Copy)]
pub(super) struct Parameter {
    ty: SignatureType,
    is_nullable: bool,
    unknown_policy: UnknownPolicy,
}

impl Function {
    /// Declares the pure function `name`, which takes exactly `required_parameters`.
    pub(crate) const fn new(
        name: &'static str,
        required_parameters: &'static [Parameter],
        return_type: SignatureType,
        implementation: fn(&CallContext) -> CallResult,
    ) -> Self {
        Self {
            name,
            required_parameters,
            extra_parameter: None,
            return_type,
            implementation,
            is_impure: false,
            traverses_first_argument: true,
            placeholder_argument_index: None,
        }
    }

    /// Returns the signature with any number of additional arguments for `parameter`.
    pub(crate) const fn with_variadic(self, parameter: Parameter) -> Self {
        Self { extra_parameter: Some((parameter, usize::MAX)), ..self }
    }

    /// Returns the signature with one optional last argument for `parameter`.
    pub(crate) const fn with_optional(self, parameter: Parameter) -> Self {
        Self { extra_parameter: Some((parameter, 1)), ..self }
    }

    /// Returns the signature of a function whose result differs between calls.
    pub(crate) const fn with_impure_result(self) -> Self {
        Self { is_impure: true, ..self }
    }

    /// Returns the signature of a function that does not traverse the collection in its first argument.
    pub(crate) const fn without_first_argument_traversal(self) -> Self {
        Self { traverses_first_argument: false, ..self }
    }

    /// Returns the signature of a function that treats a template placeholder in the argument at `index` as literal
    /// text.
    pub(crate) const fn with_literal_template_placeholders_in_argument(self, index: usize) -> Self {
        Self { placeholder_argument_index: Some(index), ..self }
    }

    /// Returns `true` if one of `arguments` has a template placeholder that the function treats as literal text.
    pub(crate) fn receives_template_placeholder(&self, arguments: &[Value]) -> bool {
        let placeholder_argument = self.placeholder_argument_index.and_then(|index| arguments.get(index));
        placeholder_argument.is_some_and(|argument| argument.get_text_with_template_placeholders().is_some())
    }

    /// Returns `true` if each of `arguments` is as known as its parameter requires.
    pub(crate) fn can_run_with(&self, arguments: &[Value]) -> bool {
        arguments.iter().enumerate().all(|(index, argument)| self.get_parameter(index).is_sufficiently_known(argument))
    }

    /// Returns the error with `message` for the call at `span`. It has the marks of every value in `arguments`.
    pub(crate) fn build_error(&self, message: &str, arguments: &[Value], span: Span) -> EvalError {
        let marks: Marks = arguments.iter().map(Value::get_deep_marks).collect();
        let message = eco_format!("call to function `{}` failed: {message}", self.name);
        EvalError::new(span, message, arguments).with_marks(marks)
    }

    /// Returns an error message if the function does not accept `argument_count` arguments.
    pub(crate) fn check_arity(&self, argument_count: usize) -> Result<(), Str> {
        let min_count = self.required_parameters.len();
        let max_count = min_count.saturating_add(self.extra_parameter.map_or(0, |(_, max_count)| max_count));
        if argument_count < min_count {
            Err(eco_format!("not enough function arguments: expected at least {min_count}, got {argument_count}"))
        } else if argument_count > max_count {
            Err(eco_format!("too many function arguments: expected at most {max_count}, got {argument_count}"))
        } else {
            Ok(())
        }
    }

    /// Returns the parameter for the argument at `index`, which [`Self::check_arity`] has accepted.
    pub(crate) fn get_parameter(&self, index: usize) -> Parameter {
        match (self.required_parameters.get(index), self.extra_parameter) {
            (Some(&parameter), _) | (None, Some((parameter, _))) => parameter,
            (None, None) => SignatureType::Any.require_known(),
        }
    }
}

impl SignatureType {
    /// Returns a parameter of this type whose argument must be known at every depth.
    pub(crate) const fn require_known(self) -> Parameter {
        Parameter { ty: self, is_nullable: false, unknown_policy: UnknownPolicy::RequireKnown }
    }

    /// Returns a parameter of this collection type whose length or keys must be known, but not its elements.
    pub(crate) const fn require_known_shape(self) -> Parameter {
        Parameter { unknown_policy: UnknownPolicy::RequireKnownShape, ..self.require_known() }
    }

    /// Returns a parameter of this type for which the implementation handles unknown and partly known arguments.
    pub(crate) const fn allow_unknown(self) -> Parameter {
        Parameter { unknown_policy: UnknownPolicy::AllowUnknown, ..self.require_known() }
    }

    /// Returns the corresponding Terraform type, which is `any` for the types that are not converted.
    pub(crate) fn to_type(self) -> Type {
        match self {
            Self::Any | Self::Sequence | Self::Mapping => Type::Any,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::String => Type::String,
            Self::StringList => Type::new_list(Type::String),
            Self::List => Type::new_list(Type::Any),
            Self::Set => Type::new_set(Type::Any),
        }
    }

    /// Returns `true` if a result of this type is a newly computed string or number, not a selection of the arguments.
    pub(crate) fn is_number_or_string(self) -> bool {
        matches!(self, Self::Number | Self::String)
    }
}

impl Parameter {
    /// Returns the same parameter, accepting null.
    pub(crate) const fn allow_null(self) -> Self {
        Self { is_nullable: true, ..self }
    }

    /// Returns `true` if the argument must be an object or a map.
    pub(crate) fn expects_mapping(self) -> bool {
        self.ty == SignatureType::Mapping
    }

    /// Returns `argument` converted to the parameter's type, or an error message.
    pub(crate) fn convert_argument(self, argument: &Value) -> Result<Value, Str> {
        if argument.is_null() && !self.is_nullable {
            return Err("argument must not be null".into());
        }
        match (self.ty, &argument.kind) {
            (SignatureType::Sequence, ValueKind::Sequence(_) | ValueKind::Unknown(_) | ValueKind::Null(_))
            | (SignatureType::Mapping, ValueKind::Mapping(_) | ValueKind::Unknown(_)) => Ok(argument.clone()),
            (SignatureType::Mapping, ValueKind::Null(ty)) if !ty.is_primitive() => Ok(argument.clone()),
            (SignatureType::Sequence, _) => Err(format_type_mismatch(&Type::new_list(Type::Any), argument)),
            (SignatureType::Mapping, _) => Err(format_type_mismatch(&Type::new_map(Type::Any), argument)),
            _ => convert_value(argument, &self.ty.to_type()).map_err(|error| error.message),
        }
    }

    fn is_sufficiently_known(self, argument: &Value) -> bool {
        match (self.unknown_policy, &argument.kind) {
            (UnknownPolicy::AllowUnknown, _) => true,
            (UnknownPolicy::RequireKnownShape, ValueKind::Sequence(sequence)) => {
                sequence.find_unknown_length_or_order_reason().is_none()
            }
            (UnknownPolicy::RequireKnownShape, ValueKind::Mapping(mapping)) => mapping.unknown_remainder.is_none(),
            _ => argument.is_known(),
        }
    }
}

impl CallError {
    /// Converts the error from the call of `function` with `arguments` at `span`.
    pub(crate) fn into_eval_error(self, function: &Function, arguments: &[Value], span: Span) -> EvalError {
        match self {
            Self::InvalidArguments(message) => function.build_error(&message, arguments, span),
            Self::Evaluation(error) => error,
        }
    }
}

impl From<&str> for CallError {
    fn from(message: &str) -> Self {
        Self::InvalidArguments(message.into())
    }
}

impl From<Str> for CallError {
    fn from(message: Str) -> Self {
        Self::InvalidArguments(message)
    }
}

impl From<ConversionError> for CallError {
    fn from(error: ConversionError) -> Self {
        Self::InvalidArguments(error.message)
    }
}

impl From<EvalError> for CallError {
    fn from(error: EvalError) -> Self {
        Self::Evaluation(error)
    }
}
