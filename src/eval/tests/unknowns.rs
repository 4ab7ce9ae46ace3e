//! The parts of a result that stay known when an operand is unknown. `var.x` has no value, and `aws_subnet.a.id` is
//! known only after apply.

use crate::value::{Value, ValueKind};

use super::{Evaluation, assert_table};

/// Returns `value` in a JSON-like notation: `?` is an unknown, `…` an unknown part of a string, `...` an unknown number
/// of further elements, and `|` separates the branches of a conditional.
fn format_value(value: &Value) -> String {
    let join_elements = |mut elements: Vec<String>, has_unknown_remainder: bool| {
        if has_unknown_remainder {
            elements.push("...".into());
        }
        elements.join(", ")
    };
    match &value.kind {
        ValueKind::Unknown(unknown) => {
            unknown.format_partially_known_string().map_or("?".into(), |text| format!("{text:?}"))
        }
        ValueKind::Conditional(conditional) => {
            format!("{} | {}", format_value(&conditional.if_true), format_value(&conditional.if_false))
        }
        ValueKind::Sequence(sequence) => {
            let items = sequence.items.iter().map(format_value);
            format!("[{}]", join_elements(items.collect(), sequence.unknown_remainder.is_some()))
        }
        ValueKind::Mapping(mapping) => {
            let entries =
                mapping.entries().iter().map(|entry| format!("{} = {}", entry.key, format_value(&entry.value)));
            format!("{{{}}}", join_elements(entries.collect(), mapping.unknown_remainder.is_some()))
        }
        _ => value.to_json().unwrap(),
    }
}

/// Asserts that each expression of `table` has the expected value, in the notation of [`format_value`].
fn assert_values(table: &[(&str, &str)]) {
    assert_table(table, |evaluation: &Evaluation| {
        evaluation.result.as_ref().map_or_else(|error| format!("error: {error}"), format_value)
    });
}

#[test]
fn collection_functions_keep_known_elements() {
    assert_values(&[
        ("concat([1], var.x, [2])", "[1, 2, ...]"),
        ("concat([], var.x)", "?"),
        ("flatten([[1], var.x, [aws_subnet.a.id]])", "[1, ?, ...]"),
        ("flatten([1, var.x ? [2] : []])", "[1, 2] | [1]"),
        (r#"compact(["a", "", var.x])"#, r#"["a", ...]"#),
        (r#"compact([aws_subnet.a.id, ""])"#, "[?]"),
        (r#"compact([var.x ? "a" : null])"#, r#"["a"] | []"#),
        (r#"distinct([var.x, "a", "a"])"#, r#"["a", ...]"#),
        ("distinct([var.x, var.x])", "[?]"),
        (r#"sort(["b", var.x])"#, r#"[?, "b", ...]"#),
        (r#"setunion(["a"], var.x)"#, r#"["a", ...]"#),
        (r#"tolist(toset(["a", var.x]))"#, r#"["a", ?, ...]"#),
        ("values(merge(var.x, { a = 1 }))", "[1, ...]"),
        ("keys(merge({ a = 1 }, var.x))", r#"["a", ...]"#),
        ("slice(var.x, 0, 3)", "[?, ?, ?]"),
        ("slice(var.x, 1, 3)[0] == var.x[1]", "true"),
        ("cidrsubnets(var.x, 4, 4)", "[?, ?]"),
        (r#"zipmap(["a", "b"], [var.x, 1])"#, "{a = ?, b = 1}"),
        (r#"zipmap(["a", var.x, "b"], [1, 2, 3])"#, "{b = 3, ...}"),
    ]);
}

#[test]
fn query_functions_are_known_only_if_unknowns_cannot_change_result() {
    assert_values(&[
        ("length([var.x, var.y])", "2"),
        ("length(toset([var.x, var.y]))", "?"),
        (r#"length(toset([{ n = "a", v = "v${var.x}" }, { n = "b", v = "c" }]))"#, "2"),
        (r#"length(toset([{ n = "a", v = "v${var.x}" }, { n = "a", v = "vc" }]))"#, "?"),
        ("length(toset(var.x)) == length(var.x)", "?"),
        ("length(concat([1], var.x))", "?"),
        ("element([var.x, 2], 3)", "2"),
        ("element(concat([1], var.x), 0)", "?"),
        ("contains(concat([1], var.x), 1)", "true"),
        ("contains([1, var.x], 2)", "?"),
        (r#"contains([aws_subnet.a.id], "")"#, "false"),
        ("index([var.x, 1], 1)", "?"),
        ("alltrue([var.x, false])", "false"),
        ("alltrue([var.x, true])", "?"),
        ("anytrue([var.x, true])", "true"),
        (r#"coalesce(var.x, "a")"#, "?"),
        (r#"coalesce(var.x, "a") == null"#, "false"),
        (r#"coalesce(null, aws_subnet.a.id, "a") == aws_subnet.a.id"#, "true"),
        ("coalescelist([], var.x, [1])", "?"),
        ("one([for n in [1, 2] : n if var.x[n] == 1]) == 3", "false"),
    ]);
}

#[test]
fn string_functions_keep_known_segments() {
    assert_values(&[
        (r#"format("%s-%02d", var.x, 7)"#, r#""…-07""#),
        (r#"formatlist("%s-%s", ["a"], aws_subnet.a.id)"#, r#"["a-…"]"#),
        (r#"formatlist("%s", var.x)"#, "?"),
        (r#"join("-", ["a", var.x])"#, r#""a-…""#),
        (r#"upper("a${var.x}")"#, r#""A…""#),
        (r#"substr("abc${var.x}", 0, 2)"#, r#""ab""#),
        (r#"startswith("abc${var.x}", "ab")"#, "true"),
        (r#"startswith("a${var.x}", "ab")"#, "?"),
        (r#"endswith("${var.x}c", "ab")"#, "false"),
        (r#"base64decode(base64encode("a${var.x}"))"#, r#""a…""#),
        (r#"substr(md5("a"), 0, 4) == "abc""#, "false"),
        (r#"substr(md5("a"), 0, 4) == "abcd""#, "?"),
        (r#"md5("a") == md5("a")"#, "true"),
        ("uuid() == uuid()", "?"),
    ]);
}

#[test]
fn decoding_leaves_only_the_unknown_parts_unknown() {
    assert_values(&[
        (r#"yamldecode("a: ${var.x}\nb: p-${var.x}\nc: 1")"#, r#"{a = ?, b = "p-…", c = 1}"#),
        (r#"yamldecode("a: [1, ${var.x}]")"#, "{a = [1, ...]}"),
        (r#"yamldecode("a: ${aws_subnet.a.id}").a == aws_subnet.a.id"#, "true"),
        (r#"yamldecode("a: 1\n${var.x}: 2")"#, "?"),
        (r#"yamldecode("a: 1\n${var.x}\nb: 2")"#, "?"),
        (r#"yamldecode("a: 1%{ for n in var.x }\n${n}: 2%{ endfor }")"#, "?"),
        (r#"yamldecode("a:\n  ${indent(2, yamlencode({ b = var.x, c = 1 }))}")"#, "{a = {b = ?, c = 1}}"),
        (r#"jsondecode("{\"a\": ${var.x}, \"b\": 1}")"#, "{a = ?, b = 1}"),
        ("yamldecode(yamlencode({ a = var.x ? 1 : 2 }))", "{a = 1 | 2}"),
        (
            r#"yamldecode(templatefile("data/pool.yaml.tftpl", { name = var.x, zones = [1] }))"#,
            r#"{kind = "spot", name = ?, zones = ["1"]}"#,
        ),
        (r#"yamldecode(templatefile("data/pool.yaml.tftpl", { name = "a", zones = var.x }))"#, "?"),
    ]);
}

#[test]
fn can_is_unknown_if_unknown_operand_may_cause_error() {
    assert_values(&[
        ("can(tonumber(var.x))", "?"),
        ("can(concat([1], var.x))", "?"),
        ("can(slice(var.x, 0, 1))", "?"),
        (r#"can(format("%d", var.x))"#, "?"),
        (r#"can(join("", ["a", var.x]))"#, "?"),
        (r#"can(yamldecode("a: ${var.x}"))"#, "?"),
        (r#"can(join("", ["a", aws_subnet.a.id]))"#, "true"),
        (r#"can(coalesce(var.x, "a"))"#, "true"),
    ]);
}

#[test]
fn unreadable_file_is_unknown() {
    assert_values(&[
        (r#"file("missing")"#, "?"),
        (r#"try(yamldecode(file("missing")), {})"#, "?"),
        (r#"templatefile("missing", {})"#, "?"),
        (r#"fileset("missing", "*")"#, "?"),
        (r#"file("data")"#, "?"),
    ]);
}

#[test]
fn file_functions_are_unknown_outside_repository() {
    let parent_dir = tempfile::tempdir().unwrap();
    let root = parent_dir.path().join("root");
    std::fs::create_dir(&root).unwrap();
    std::fs::write(parent_dir.path().join("outside"), "a").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside", root.join("link")).unwrap();
    let expression = r#"[file("../outside"), file("link"), fileexists("../outside"), fileexists("../none"), fileset("..", "*"), fileset(".", "*")]"#;
    assert_eq!(format_value(Evaluation::in_directory(&root, expression).unwrap_value()), "[?, ?, ?, ?, ?, []]");
}

#[test]
#[cfg(unix)]
fn fileset_follows_symlinks_and_is_unknown_if_ambiguous() {
    let parent_dir = tempfile::tempdir().unwrap();
    let root = parent_dir.path().join("root");
    for path in
        ["root/pools/real/a", "root/accents/é", "root/loop/a", "outside/a"].map(|path| parent_dir.path().join(path))
    {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "").unwrap();
    }
    for (target, link) in
        [("real", "pools/link"), ("missing", "pools/b"), ("../../outside", "pools/out"), (".", "loop/b")]
    {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    for (arguments, expected) in [
        (r#""pools", "**""#, Some(r#"["link/a","real/a"]"#)),
        (r#""accents", "*""#, Some(r#"["é"]"#)),
        (r#""accents", "?""#, None),
        (r#""loop", "*""#, Some(r#"["a"]"#)),
        (r#""loop", "*/*""#, None),
    ] {
        let evaluation = Evaluation::in_directory(&root, &format!("fileset({arguments})"));
        assert_eq!(evaluation.unwrap_value().to_json().as_deref(), expected, "{arguments}");
    }
}
