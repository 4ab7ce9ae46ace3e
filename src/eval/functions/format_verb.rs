//! Parses the verbs of a format string, such as `%-5.2f`, and formats known values with them as Terraform does.

use std::num::NonZeroU64;

use bigdecimal::{BigDecimal, RoundingMode};
use ecow::eco_format;
use num_traits::Signed;
use unicode_segmentation::UnicodeSegmentation;

use super::codecs::encode_json;
use super::signature::CallResult;
use crate::value::{Number, Type, Value, ValueKind};

/// The default precision of `%e` and `%f`, and the default exponent at which `%g` switches to scientific notation.
const DEFAULT_PRECISION: usize = 6;

/// A verb with the syntax `%<flags><width>.<precision>[<argument_number>]<letter>`.
pub(super) struct FormatVerb<'t> {
    /// The source text, without the `%`.
    pub text: &'t str,
    flags: &'t str,
    /// The minimum length of the result, which is 0 if the verb has no width.
    pub width: usize,
    pub precision: Option<usize>,
    /// The 1-based position of the argument. `None` selects the argument that follows the argument of the previous
    /// verb.
    pub argument_number: Option<usize>,
    letter: char,
}

/// Removes the longest prefix of `text` whose characters satisfy `predicate`, and returns it.
fn consume_while<'t>(text: &mut &'t str, predicate: impl Fn(char) -> bool) -> &'t str {
    let (prefix, remainder) = text.split_at(text.find(|character| !predicate(character)).unwrap_or(text.len()));
    *text = remainder;
    prefix
}

/// Removes the leading digits of `text` and returns their value, which is 0 without digits and saturates on overflow.
fn consume_integer(text: &mut &str) -> usize {
    let digits = consume_while(text, |character| character.is_ascii_digit());
    if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }
}

/// If `text` starts with `delimiter`, removes that and the integer after it, and returns the integer.
fn consume_integer_after(text: &mut &str, delimiter: char) -> Option<usize> {
    *text = text.strip_prefix(delimiter)?;
    Some(consume_integer(text))
}

impl<'t> FormatVerb<'t> {
    /// Parses the verb at the start of `text`, which follows a `%`.
    pub(crate) fn parse(text: &'t str) -> Option<Self> {
        let mut remainder = text;
        let flags = consume_while(&mut remainder, |character| "0#-+ ".contains(character));
        let width = consume_integer(&mut remainder);
        let precision = consume_integer_after(&mut remainder, '.');
        let argument_number = consume_integer_after(&mut remainder, '[');
        match argument_number {
            Some(0) => return None,
            Some(_) => remainder = remainder.strip_prefix(']')?,
            None => {}
        }
        let letter = remainder.chars().next().filter(char::is_ascii_alphabetic)?;
        let letter_index = text.len() - remainder.len();
        Some(Self { text: &text[..=letter_index], flags, width, precision, argument_number, letter })
    }

    fn has_flag(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// Returns the type that the verb converts its argument to, or an error if Terraform does not support the verb.
    pub(crate) fn get_operand_type(&self) -> CallResult<Type> {
        Ok(match self.letter {
            'v' => Type::Any,
            't' => Type::Bool,
            's' | 'q' => Type::String,
            'b' | 'd' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G' => Type::Number,
            letter => return Err(eco_format!("unsupported format verb `%{letter}`").into()),
        })
    }

    fn pad_to_width(&self, text: &str) -> String {
        let padding_character = if self.has_flag('0') { "0" } else { " " };
        let padding = padding_character.repeat(self.width.saturating_sub(text.graphemes(true).count()));
        if self.has_flag('-') { format!("{text}{padding}") } else { padding + text }
    }

    /// Formats the known `value`, which has been converted to [`Self::get_operand_type`].
    pub(crate) fn format_value(&self, value: &Value) -> CallResult<String> {
        Ok(match (&value.kind, self.letter) {
            (ValueKind::Bool(boolean), 't') => boolean.to_string(),
            (ValueKind::String(text), 'v') if !self.has_flag('#') => self.pad_to_width(text),
            (ValueKind::Number(number), 'v') if !self.has_flag('#') => self.pad_to_width(&format_general(number, None)),
            (_, 'v') => self.pad_to_width(&encode_json(value)),
            (ValueKind::String(text), letter) => {
                let max_length = self.precision.filter(|&precision| precision > 0).unwrap_or(usize::MAX);
                let mut text: String = text.graphemes(true).take(max_length).collect();
                if letter == 'q' {
                    text = encode_json(&Value::new(text, value.origin.clone()));
                }
                self.pad_to_width(&text)
            }
            (ValueKind::Number(number), _) => self.format_number(number)?,
            _ => {
                let message = eco_format!("unsupported value for `%{}`: null value cannot be formatted", self.text);
                return Err(message.into());
            }
        })
    }

    fn format_number(&self, number: &Number) -> CallResult<String> {
        let ratio = number.to_ratio();
        let magnitude = Number::from(ratio.abs());
        let (prefix, digits) = match self.letter.to_ascii_lowercase() {
            'e' => ("", format_scientific(&magnitude, self.precision.unwrap_or(DEFAULT_PRECISION))),
            'f' => ("", format_fixed(&magnitude, self.precision.unwrap_or(DEFAULT_PRECISION))),
            'g' => ("", format_general(&magnitude, self.precision)),
            _ if !ratio.is_integer() => {
                return Err(eco_format!("unsupported value for `%{}`: a whole number is required", self.text).into());
            }
            letter => {
                let (radix_prefix, radix) = match letter {
                    'b' => ("0b", 2),
                    'o' => ("0", 8),
                    'x' => ("0x", 16),
                    _ => ("", 10),
                };
                let digits = ratio.numer().magnitude().to_str_radix(radix);
                let prefix = if self.has_flag('#') { radix_prefix } else { "" };
                (prefix, pad_with_leading_zeros(&digits, self.precision.unwrap_or(0)))
            }
        };
        let text = self.pad_number(self.get_sign(ratio.is_negative()), prefix, &digits);
        Ok(if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text })
    }

    fn get_sign(&self, is_negative: bool) -> &'static str {
        if is_negative {
            "-"
        } else if self.has_flag('+') {
            "+"
        } else if self.has_flag(' ') {
            " "
        } else {
            ""
        }
    }

    /// Joins `sign`, the radix `prefix` and `digits`, padded to the width. Zeros go between `prefix` and `digits`.
    fn pad_number(&self, sign: &str, prefix: &str, digits: &str) -> String {
        let padding_length = self.width.saturating_sub(sign.len() + prefix.len() + digits.len());
        // An integer verb with a precision ignores the `0` flag.
        let pads_with_zeros = self.has_flag('0') && (self.precision.is_none() || "eEfgG".contains(self.letter));
        if self.has_flag('-') {
            format!("{sign}{prefix}{digits}{}", " ".repeat(padding_length))
        } else if pads_with_zeros {
            format!("{sign}{prefix}{}{digits}", "0".repeat(padding_length))
        } else {
            format!("{}{sign}{prefix}{digits}", " ".repeat(padding_length))
        }
    }
}

fn pad_with_leading_zeros(digits: &str, min_length: usize) -> String {
    "0".repeat(min_length.saturating_sub(digits.len())) + digits
}

/// Formats the non-negative `number` like Go's `%f`, with `decimal_places` digits after the point.
fn format_fixed(number: &Number, decimal_places: usize) -> String {
    let rounded = number.to_decimal().with_scale_round(decimal_places as i64, RoundingMode::HalfEven);
    let (significand, _) = rounded.into_bigint_and_exponent();
    let mut digits = pad_with_leading_zeros(&significand.to_string(), decimal_places + 1);
    if decimal_places > 0 {
        digits.insert(digits.len() - decimal_places, '.');
    }
    digits
}

/// Returns `number` rounded to `digit_count` significant digits, and the decimal exponent of its first digit. `None`
/// keeps every digit.
fn round_to_significant_digits(number: &Number, digit_count: Option<usize>) -> (BigDecimal, i64) {
    let mut decimal = number.to_decimal();
    if let Some(digit_count) = digit_count {
        let precision = NonZeroU64::new(digit_count as u64).unwrap_or(NonZeroU64::MIN);
        decimal = decimal.with_precision_round(precision, RoundingMode::HalfEven).normalized();
    }
    let exponent = decimal.digits() as i64 - decimal.fractional_digit_count() - 1;
    (decimal, exponent)
}

/// Formats `number` like Go's `%e`, with `decimal_places` digits after the point.
fn format_scientific(number: &Number, decimal_places: usize) -> String {
    let (decimal, exponent) = round_to_significant_digits(number, Some(decimal_places + 1));
    let (significand, _) = decimal.into_bigint_and_exponent();
    let mut digits = significand.magnitude().to_string();
    digits += &"0".repeat((decimal_places + 1).saturating_sub(digits.len()));
    if decimal_places > 0 {
        digits.insert(1, '.');
    }
    let sign = if significand.is_negative() { "-" } else { "" };
    format!("{sign}{digits}e{exponent:+03}")
}

/// Formats `number` like Go's `%g`, which uses scientific notation only for a very large or very small exponent.
fn format_general(number: &Number, precision: Option<usize>) -> String {
    let (decimal, exponent) = round_to_significant_digits(number, precision);
    if exponent < -4 || exponent >= precision.unwrap_or(DEFAULT_PRECISION).max(1) as i64 {
        format_scientific(number, decimal.digits() as usize - 1)
    } else {
        decimal.to_plain_string()
    }
}
