//! `regex`, `regexall` and `replace`, which take a regular expression in Go's RE2 syntax.

use std::cell::RefCell;
use std::rc::Rc;

use ecow::eco_format;
use regex::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::call_context::CallContext;
use super::regex_translation::{translate_pattern, translate_replacement};
use super::signature::{CallResult, Function, STRING, SignatureType};
use super::strings::make_string_result;
use crate::value::{Mapping, MappingEntry, Sequence, Type, ValueKind};

const MAX_CACHED_REGEX_COUNT: usize = 256;
const MAX_COMPILED_BYTES: usize = 512 << 10;
/// The cost, in evaluation steps, of compiling one byte of a pattern.
const STEPS_PER_PATTERN_BYTE: usize = 30;
/// The cost of compiling one counted repetition, such as `{1,63}`.
const STEPS_PER_REPETITION: usize = 10_000;
/// At most this many repetitions in one pattern are charged, because [`MAX_COMPILED_BYTES`] already limits the compile
/// time.
const MAX_CHARGED_REPETITION_COUNT: usize = 4;
/// The fixed cost of finding one of several matches.
const STEPS_PER_MATCH: usize = 8;
const SCANNED_BYTES_PER_STEP: usize = 24;
/// Part of the `regex` crate's message for `[z-a]` and `{2,1}`. The crate exposes its syntax errors only as text.
const REVERSED_RANGE_ERROR_TEXT: &str = "the start must be <= the end";

/// The signatures of the functions that take a regular expression.
///
/// A placeholder for another tool, such as `{{ name }}`, normally becomes an unknown. In a search pattern it must stay
/// ordinary text, so each function passes the index of its pattern argument to
/// `with_literal_template_placeholders_in_argument`.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("regex", &[STRING, STRING], SignatureType::Any, call_regex)
        .with_literal_template_placeholders_in_argument(0),
    Function::new("regexall", &[STRING, STRING], SignatureType::List, call_regexall)
        .with_literal_template_placeholders_in_argument(0),
    Function::new("replace", &[STRING, STRING, STRING], SignatureType::String, call_replace)
        .with_literal_template_placeholders_in_argument(1),
];

thread_local! {
    /// The results of [`compile_pattern`], by pattern.
    static REGEX_CACHE: RefCell<FxHashMap<String, Option<Rc<Regex>>>> = RefCell::default();
}

/// Returns the compiled `pattern` from the cache, as [`compile_pattern`] does, and charges the budget of `call`.
fn get_or_compile_regex(call: &CallContext, pattern: &str) -> CallResult<Option<Rc<Regex>>> {
    // `REGEX_CACHE` differs between threads. To keep the step count deterministic, each evaluation is charged on its
    // first use of `pattern`, even if that is a cache hit.
    if call.evaluator.seen_regex_patterns.borrow_mut().insert(pattern.into()) {
        let repetition_count = pattern.matches('{').count().min(MAX_CHARGED_REPETITION_COUNT);
        call.consume_steps(pattern.len() * STEPS_PER_PATTERN_BYTE + repetition_count * STEPS_PER_REPETITION)?;
    }
    REGEX_CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(regex.clone());
        }
        if cache.len() >= MAX_CACHED_REGEX_COUNT {
            cache.clear();
        }
        let regex = compile_pattern(pattern)?;
        cache.insert(pattern.into(), regex.clone());
        Ok(regex)
    })
}

/// Compiles `pattern`. Fails if Go rejects it, and returns `None` if the `regex` crate rejects it but Go may not.
fn compile_pattern(pattern: &str) -> CallResult<Option<Rc<Regex>>> {
    match RegexBuilder::new(&translate_pattern(pattern)?).size_limit(MAX_COMPILED_BYTES).build() {
        Ok(regex) => Ok(Some(Rc::new(regex))),
        Err(error) if error.to_string().contains(REVERSED_RANGE_ERROR_TEXT) => {
            Err("invalid regexp pattern: the start of a range is greater than its end".into())
        }
        Err(_) => Ok(None),
    }
}

/// Returns the value for one match of `regex`: the matched text, a tuple of the unnamed capture groups, or an object of
/// the named ones. Without `captures`, every string in it is null.
fn convert_captures(call: &CallContext, regex: &Regex, captures: Option<&Captures>) -> CallResult {
    let get_group = |index| match captures.and_then(|captures| captures.get(index)) {
        Some(group) => call.make_value(group.as_str()),
        None => call.make_value(ValueKind::Null(Type::String)),
    };
    let named_groups: Vec<_> = regex
        .capture_names()
        .enumerate()
        .filter_map(|(index, name)| Some(MappingEntry::new(name?, get_group(index))))
        .collect();
    // Group 0 is the entire match.
    let group_count = regex.captures_len() - 1;
    if group_count == 0 {
        Ok(get_group(0))
    } else if named_groups.is_empty() {
        Ok(call.make_value(Sequence::new_tuple((1..=group_count).map(get_group).collect())))
    } else if named_groups.len() == group_count {
        Ok(call.make_value(Mapping::new_object(named_groups)))
    } else {
        Err("invalid regexp pattern: cannot mix both named and unnamed capture groups".into())
    }
}

/// Charges for one of several matches in `text`. Even the search for a short match can scan all the remaining text.
fn consume_match_steps(call: &CallContext, text: &str) -> CallResult<()> {
    call.consume_steps(STEPS_PER_MATCH + text.len() / SCANNED_BYTES_PER_STEP)
}

fn call_regex(call: &CallContext) -> CallResult {
    let Some(regex) = get_or_compile_regex(call, call.get_string(0)?)? else { return Ok(call.make_unknown()) };
    let Some(captures) = regex.captures(call.get_string(1)?) else {
        return Err(eco_format!("pattern did not match any part of {}", call.arguments[1].format_description()).into());
    };
    convert_captures(call, &regex, Some(&captures))
}

fn call_regexall(call: &CallContext) -> CallResult {
    let Some(regex) = get_or_compile_regex(call, call.get_string(0)?)? else { return Ok(call.make_unknown()) };
    let text = call.get_string(1)?;
    let mut matches = Vec::new();
    let mut node_count = 0;
    for captures in regex.captures_iter(text) {
        let item = convert_captures(call, &regex, Some(&captures))?;
        node_count += item.get_node_count() as usize;
        call.check_result_size_limit(node_count)?;
        consume_match_steps(call, text)?;
        matches.push(item);
    }
    let element_type = convert_captures(call, &regex, None)?.get_type();
    Ok(call.make_value(Sequence::new_list(element_type, matches)))
}

fn call_replace(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?;
    let substring = call.get_string(1)?;
    let replacement = call.get_string(2)?;
    // A substring between slashes is a regular expression.
    let Some(pattern) = substring.strip_prefix('/').and_then(|substring| substring.strip_suffix('/')) else {
        call.check_byte_size_and_consume_steps(text.matches(substring).count().saturating_mul(replacement.len()))?;
        return make_string_result(call, &text.replace(substring, replacement));
    };
    let Some(regex) = get_or_compile_regex(call, pattern)? else { return Ok(call.make_unknown()) };
    let mut match_count: usize = 0;
    for _ in regex.find_iter(text) {
        consume_match_steps(call, text)?;
        match_count += 1;
    }
    // Matches do not overlap, so each `$group` in `replacement` copies at most all of `text`.
    let max_copied_bytes = replacement.matches('$').count().saturating_mul(text.len());
    call.check_byte_size_and_consume_steps(
        match_count.saturating_mul(replacement.len()).saturating_add(max_copied_bytes),
    )?;
    make_string_result(call, &regex.replace_all(text, translate_replacement(replacement)))
}
