//! Numeric functions, and `range`.

use bigdecimal::num_bigint::BigInt;
use ecow::eco_format;
use num_rational::BigRational;
use num_traits::Signed;

use super::call_context::CallContext;
use super::signature::{CallResult, Function, NUMBER, SignatureType};
use crate::value::{Number, Sequence, Type, Value, convert_value};

/// Terraform's limit on the number of values that `range` generates.
const MAX_RANGE_LENGTH: usize = 1024;
/// poolint's limit on the length of the string that `parseint` parses.
const MAX_DIGIT_COUNT: usize = 10_000;

/// The signatures of the numeric functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abs", &[NUMBER], SignatureType::Number, |call| apply_rational_operation(call, Signed::abs)),
    Function::new("ceil", &[NUMBER], SignatureType::Number, |call| apply_rational_operation(call, BigRational::ceil)),
    Function::new("floor", &[NUMBER], SignatureType::Number, |call| apply_rational_operation(call, BigRational::floor)),
    Function::new("signum", &[NUMBER], SignatureType::Number, |call| {
        Ok(call.make_value(Number::from(call.get_integer(0)?.signum())))
    }),
    Function::new("log", &[NUMBER, NUMBER], SignatureType::Number, |call| {
        apply_float_operation(call, |number, base| number.ln() / base.ln())
    }),
    Function::new("pow", &[NUMBER, NUMBER], SignatureType::Number, |call| apply_float_operation(call, f64::powf)),
    Function::new("min", &[NUMBER], SignatureType::Number, |call| select_extremum(call, Number::lt))
        .with_variadic(NUMBER),
    Function::new("max", &[NUMBER], SignatureType::Number, |call| select_extremum(call, Number::gt))
        .with_variadic(NUMBER),
    Function::new("sum", &[SignatureType::Sequence.require_known()], SignatureType::Number, call_sum),
    Function::new("parseint", &[SignatureType::Any.require_known(), NUMBER], SignatureType::Number, call_parseint),
    Function::new("range", &[NUMBER], SignatureType::List, call_range).with_variadic(NUMBER),
];

fn apply_rational_operation(call: &CallContext, operation: fn(&BigRational) -> BigRational) -> CallResult {
    Ok(call.make_value(Number::from(operation(&call.get_number(0)?.to_ratio()))))
}

fn apply_float_operation(call: &CallContext, operation: fn(f64, f64) -> f64) -> CallResult {
    let result = operation(call.get_number(0)?.to_f64(), call.get_number(1)?.to_f64());
    if result.is_nan() {
        return Err("the result is not a number (NaN)".into());
    }
    Ok(match Number::from_f64(result) {
        Some(number) => call.make_value(number),
        // Terraform supports infinity, which `Number` cannot represent.
        None => call.make_unknown(),
    })
}

/// Returns the most extreme argument according to `is_more_extreme`, with its origin. The first of equal ones wins.
fn select_extremum(call: &CallContext, is_more_extreme: fn(&Number, &Number) -> bool) -> CallResult {
    let mut extremum_index = 0;
    for index in 1..call.arguments.len() {
        if is_more_extreme(call.get_number(index)?, call.get_number(extremum_index)?) {
            extremum_index = index;
        }
    }
    Ok(call.arguments[extremum_index].clone())
}

fn call_sum(call: &CallContext) -> CallResult {
    let items = call.get_known_items(0);
    if items.is_empty() {
        return Err("cannot sum an empty list".into());
    }
    let mut total = Number::from(0);
    for item in items {
        let item = convert_value(&item, &Type::Number)?;
        total = total.add(item.as_number().ok_or("the list must not contain a null value")?);
        // The cost of an addition grows with the number of digits in the total.
        call.check_size_and_consume_steps(call.make_value(total.clone()).get_node_count() as usize)?;
    }
    Ok(call.make_value(total))
}

fn call_parseint(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?;
    let base = call.get_integer(1)?;
    if !(2..=62).contains(&base) {
        return Err("`base` must be a whole number between 2 and 62 inclusive".into());
    }
    if text.len() > MAX_DIGIT_COUNT {
        return Err(call.build_value_too_large_error());
    }
    let Some(integer) = parse_integer(text, base) else {
        let description = call.arguments[0].format_description();
        return Err(eco_format!("cannot parse {description} as a base {base} integer").into());
    };
    Ok(call.make_value(Number::from(BigRational::from(integer))))
}

/// Parses `text` as an integer in `base`, with an optional sign.
fn parse_integer(text: &str, base: i64) -> Option<BigInt> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.is_empty() {
        return None;
    }
    let mut magnitude = BigInt::from(0);
    for digit in digits.chars() {
        // Above base 36, `a` to `z` are 10 to 35, and `A` to `Z` are 36 to 61.
        let case_offset = if base > 36 && digit.is_ascii_uppercase() { 26 } else { 0 };
        let digit_value = i64::from(digit.to_digit(36)?) + case_offset;
        if digit_value >= base {
            return None;
        }
        magnitude = magnitude * base + digit_value;
    }
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn call_range(call: &CallContext) -> CallResult {
    let zero = Number::from(0);
    let numbers: Vec<_> = call.arguments.iter().filter_map(Value::as_number).collect();
    let (start, limit, step) = match numbers[..] {
        [limit] => (&zero, limit, None),
        [start, limit] => (start, limit, None),
        [start, limit, step] => (start, limit, Some(step.clone())),
        _ => return Err("too many function arguments: expected at most 3".into()),
    };
    let step = step.unwrap_or_else(|| Number::from(if limit < start { -1 } else { 1 }));
    let is_ascending = step >= zero;
    if start != limit && is_ascending != (start < limit) {
        return Err("`step` must be positive if `start` is less than `limit`, and negative if it is greater".into());
    }
    let items: Vec<_> = std::iter::successors(Some(start.clone()), |number| Some(number.add(&step)))
        .take_while(|number| if is_ascending { number < limit } else { number > limit })
        .take(MAX_RANGE_LENGTH + 1)
        .map(|number| call.make_value(number))
        .collect();
    if items.len() > MAX_RANGE_LENGTH {
        return Err(eco_format!("more than {MAX_RANGE_LENGTH} values were generated").into());
    }
    Ok(call.make_value(Sequence::new_list(Type::Number, items)))
}
