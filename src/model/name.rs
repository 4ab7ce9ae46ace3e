//! Validates resource names against a cloud's length and character limits.

use ecow::eco_format;

use super::kubernetes::describe_character;
use super::{Symbolic, SymbolicState, ValidationError};
use crate::descriptors::Constraint;
use crate::source::Str;
use crate::value::{Unknown, Value};

/// The format that a cloud requires of one kind of name.
#[derive(Debug)]
pub struct NameFormat {
    pub constraint: &'static Constraint,
    /// How messages refer to the name, such as "`node_group_name`" or "an element of `tags`".
    pub display_name: &'static str,
    pub max_length: usize,
    pub is_valid_first_char: fn(char) -> bool,
    pub is_valid_char: fn(char) -> bool,
    pub is_valid_last_char: fn(char) -> bool,
    pub reserved_names: &'static [&'static str],
    pub help: &'static str,
}

/// A name together with its required format.
#[derive(Clone, Debug)]
pub struct ConstrainedName {
    pub text: Symbolic<Option<Str>>,
    pub format: &'static NameFormat,
}

impl NameFormat {
    /// Validates a name of at least `length` characters, of which `known_segments`, `first` and `last` are known.
    fn validate_segments(
        &self,
        known_segments: &[&str],
        first: Option<char>,
        last: Option<char>,
        length: usize,
    ) -> Option<ValidationError> {
        let invalid_char = known_segments
            .iter()
            .flat_map(|segment| segment.chars())
            .find(|&character| !(self.is_valid_char)(character));
        let message = match (
            invalid_char,
            first.filter(|&first| !(self.is_valid_first_char)(first)),
            last.filter(|&last| !(self.is_valid_last_char)(last)),
        ) {
            (Some(invalid_char), ..) => eco_format!("contains {}", describe_character(invalid_char)),
            (_, Some(first), _) => eco_format!("begins with {}", describe_character(first)),
            (.., Some(last)) => eco_format!("ends with {}", describe_character(last)),
            _ if length > self.max_length => {
                eco_format!("has {length} characters and exceeds the limit of {}", self.max_length)
            }
            _ => return None,
        };
        Some(ValidationError::new(self.constraint, message, self.help))
    }

    fn validate_known_name(&self, name: &str) -> Option<ValidationError> {
        match name {
            "" => Some(ValidationError::new(self.constraint, "is empty", self.help)),
            _ if self.reserved_names.contains(&name) => {
                Some(ValidationError::new(self.constraint, "is reserved", "choose another name"))
            }
            _ => self.validate_segments(&[name], name.chars().next(), name.chars().next_back(), name.chars().count()),
        }
    }

    /// Validates the known substrings and the minimum length of `name`, such as `"gpu-${random_id.suffix.hex}"`.
    fn validate_partly_unknown_name(&self, name: &Unknown) -> Option<ValidationError> {
        let known_segments: Vec<&str> = name.segments.iter().filter_map(Value::as_str).map(Str::as_str).collect();
        let first = name.segments.first().and_then(|segment| segment.as_str()?.chars().next());
        let last = name.segments.last().and_then(|segment| segment.as_str()?.chars().next_back());
        let error = self.validate_segments(&known_segments, first, last, name.min_length)?;
        let generated_length =
            name.min_length.saturating_sub(known_segments.iter().map(|segment| segment.chars().count()).sum());
        // A length of 0 passes the length check, so no error here means that `error` is about the length.
        let is_too_long = self.validate_segments(&known_segments, first, last, 0).is_none();
        Some(if is_too_long && generated_length > 0 {
            ValidationError {
                message: eco_format!("{} ({generated_length} of the characters are generated)", error.message),
                ..error
            }
        } else {
            error
        })
    }
}

impl ConstrainedName {
    /// Returns the validation error of `branch`, which is a branch of `text`.
    ///
    /// A partly unknown name can still be too long or contain an invalid character.
    pub fn validate_branch(&self, branch: &Symbolic<Option<Str>>) -> super::DecisionResult<Option<ValidationError>> {
        match &branch.state {
            SymbolicState::Unknown(unknown) if let Some(error) = self.format.validate_partly_unknown_name(unknown) => {
                Ok(Some(error))
            }
            _ => Ok(branch.require_known()?.as_ref().and_then(|name| self.format.validate_known_name(name))),
        }
    }
}
