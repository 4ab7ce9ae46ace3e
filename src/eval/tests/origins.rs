//! The source location and the marks, such as sensitivity, that a function's result carries.

use crate::value::Marks;

use super::{Evaluation, assert_table};

/// Asserts that each expression of `table` has the expected origin, as `file:line source_text`.
fn assert_origins(table: &[(&str, &str)]) {
    assert_table(table, |evaluation| evaluation.describe_span(evaluation.unwrap_value().origin.span));
}

#[test]
fn value_passed_through_function_keeps_its_origin() {
    assert_origins(&[
        ("flatten(concat([[1]], [[22]]))[1]", "expression:1 22"),
        ("element(values({ a = 22 }), 0)", "expression:1 22"),
        ("one(toset(distinct([22, 22])))", "expression:1 22"),
        ("coalesce(null, tostring(22))", "expression:1 22"),
        ("max(1, 22)", "expression:1 22"),
        (r#"lower("a")"#, r#"expression:1 "a""#),
        (r#"lower("A")"#, r#"expression:1 lower("A")"#),
        (r#"split("=", format("%s=%s", "k", "v"))[1]"#, r#"expression:1 "v""#),
        (r#"split(",", join(",", ["a", "b"]))[1]"#, r#"expression:1 "b""#),
    ]);
}

#[test]
fn decoded_value_points_at_its_source_text() {
    assert_origins(&[
        (r#"yamldecode(file("data/pools.yaml")).pools[0].name"#, r#"pools.yaml:3 "système""#),
        (r#"yamldecode(file("data/pools.yaml")).pools[0].zones"#, "pools.yaml:4 [1, 2]"),
        (r#"yamldecode(file("data/pools.yaml")).pools[0].version"#, "pools.yaml:5 1.30"),
        (r#"yamldecode(file("data/pools.yaml")).pools[1]"#, "pools.yaml:6 name: app"),
        (r#"keys(yamldecode(file("data/pools.yaml")))[0]"#, "pools.yaml:2 pools"),
        (r#"yamldecode(split("pools:", file("data/pools.yaml"))[1])[1].name"#, "pools.yaml:6 app"),
        (r#"jsondecode(file("data/pools.json")).sizes[1].max"#, "pools.json:3 3"),
        (r#"csvdecode(file("data/nested/pools.csv"))[1].max"#, "pools.csv:3 gpu,4"),
        (
            r#"yamldecode(templatefile("data/pool.yaml.tftpl", { name = var.x, zones = [] })).kind"#,
            "pool.yaml.tftpl:2 spot",
        ),
        (
            r#"yamldecode(templatefile("data/pool.yaml.tftpl", { name = "a", zones = [22] })).zones[0]"#,
            "expression:1 22",
        ),
        ("yamldecode(<<-END\n  a:\n    k: v\n  b:\n    k: v\n  END\n).b.k", "expression:5 v"),
        (r#"yamldecode(yamlencode({ a = [1, "b"] })).a[1]"#, r#"expression:1 "b""#),
        ("jsondecode(jsonencode({ a = [1, 22] })).a[1]", "expression:1 22"),
        (r#"yamldecode("a: 1").a"#, r#"expression:1 yamldecode("a: 1")"#),
    ]);
}

/// The dataflow path of a value lists the expressions that pass it from its definition to its use.
#[test]
fn dataflow_path_includes_call_that_read_file() {
    let evaluation = Evaluation::new(r#"yamldecode(file("data/pools.yaml")).pools[1].name"#);
    let dataflow_path: Vec<_> = evaluation
        .unwrap_value()
        .origin
        .collect_dataflow_path()
        .iter()
        .map(|reference| evaluation.describe_span(reference.span))
        .collect();
    assert!(dataflow_path.contains(&r#"expression:1 file("data/pools.yaml")"#.into()), "{dataflow_path:?}");
}

#[test]
fn every_accessed_path_is_recorded() {
    let evaluation = Evaluation::new(r#"[file("a"), fileexists("b"), fileset("data", "*.json")]"#);
    let names: Vec<_> = evaluation.files_read.iter().map(|path| path.file_name().unwrap()).collect();
    assert_eq!(names, ["a", "b", "data", "pools.json"]);
}

#[test]
fn value_derived_from_sensitive_value_is_sensitive() {
    let table = [
        r#"yamldecode(sensitive("a: [b]")).a[0]"#,
        r#"keys(jsondecode(sensitive("{\"a\": 1}")))[0]"#,
        r#"yamldecode("a: ${sensitive("b")}\nc: ${var.x}").a"#,
        r#"csvdecode(sensitive("a\nb"))[0].a"#,
        r#"split(",", sensitive("a,b"))[0]"#,
        r#"format(sensitive("a%s"), "b")"#,
        r#"regex("(a)", sensitive("a"))[0]"#,
        r#"templatestring(sensitive("a$${b}"), { b = 1 })"#,
        r#"base64decode(base64encode(sensitive("a")))"#,
    ];
    assert_table(&table.map(|expression| (expression, "true")), |evaluation| {
        evaluation.unwrap_value().origin.has_any_mark(Marks::SENSITIVE).to_string()
    });
    let error = Evaluation::new(r#"cidrhost(sensitive("10.0.0.0/30"), 9)"#).result.unwrap_err();
    assert_eq!(error, "this expression fails on a sensitive value");
}

/// `var.v29` is an object whose default is null, and `var.v7` is a list whose default is empty.
#[test]
fn empty_value_selected_by_empty_default_has_empty_default_mark() {
    let table = [
        ("try(var.v29.a, null)", "true"),
        (r#"var.v29 == null ? "" : "a""#, "true"),
        (r#"lookup(zipmap(var.v7, []), "a", [])"#, "true"),
        ("try(var.v29.a, 1)", "false"),
        ("try({}.a, null)", "false"),
    ];
    assert_table(&table, |evaluation| evaluation.unwrap_value().origin.has_any_mark(Marks::EMPTY_DEFAULT).to_string());
}
