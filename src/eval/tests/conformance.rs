//! Compares the evaluator with results recorded from `tofu console`.

use std::fs;

use serde_json::{Value as Json, json};

use super::{Evaluation, get_language_fixture_path};

/// Returns the result of `evaluation` in the format of the recorded results.
fn result_to_json(evaluation: &Evaluation) -> Json {
    match evaluation.result.as_ref().map(|value| value.to_json()) {
        Ok(Some(text)) => json!({ "value": serde_json::from_str::<Json>(&text).unwrap() }),
        Ok(None) => json!({ "unknown": true }),
        Err(_) => json!({ "error": true }),
    }
}

/// Returns whether `left` and `right` are equal, with a relative tolerance of 1e-12 for numbers.
fn is_approximately_equal(left: &Json, right: &Json) -> bool {
    match (left, right) {
        (Json::Number(left), Json::Number(right)) => {
            let [left, right] = [left, right].map(|number| number.as_f64().unwrap());
            (left - right).abs() <= left.abs() * 1e-12
        }
        (Json::Array(left), Json::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_approximately_equal(left, right))
        }
        (Json::Object(left), Json::Object(right)) => {
            left.keys().eq(right.keys()) && left.iter().all(|(key, value)| is_approximately_equal(value, &right[key]))
        }
        _ => left == right,
    }
}

/// Asserts that the expression on each row of the JSON Lines fixture `file_name` evaluates to the recorded result.
///
/// Where poolint is known to differ from OpenTofu, the row's `poolint` field has the expected result.
fn assert_recorded_results(file_name: &str) {
    let mut mismatches = Vec::new();
    for line in fs::read_to_string(get_language_fixture_path(file_name)).unwrap().lines() {
        let mut row: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
        let expression = row.remove("expr").unwrap();
        let actual = result_to_json(&Evaluation::new(expression.as_str().unwrap()));
        let expected = row.remove("poolint").unwrap_or(row.into());
        if !is_approximately_equal(&actual, &expected) {
            mismatches.push(format!("{expression}\n  actual:   {actual}\n  expected: {expected}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn common_expressions_match_opentofu() {
    assert_recorded_results("expressions.jsonl");
}

#[test]
fn edge_cases_match_opentofu() {
    assert_recorded_results("edges.jsonl");
}

#[test]
fn known_differences_from_opentofu_are_unchanged() {
    assert_recorded_results("differences.jsonl");
}

#[test]
fn unusual_syntax_parses_as_in_opentofu() {
    let expected_values: serde_json::Map<_, _> =
        serde_json::from_slice(&fs::read(get_language_fixture_path("syntax/expected.json")).unwrap()).unwrap();
    for (file_name, expected) in expected_values {
        let dir = tempfile::tempdir().unwrap();
        fs::copy(get_language_fixture_path("syntax").join(&file_name), dir.path().join(&file_name)).unwrap();
        let actual = result_to_json(&Evaluation::in_directory(dir.path(), "output.probe"));
        assert!(is_approximately_equal(&actual, &json!({ "value": expected })), "{file_name} evaluates to {actual}");
    }
}
