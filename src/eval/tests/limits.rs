//! No function builds a value that would exhaust memory or the stack.

use super::{Evaluation, assert_table};

#[test]
fn oversized_result_is_rejected_before_allocation() {
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\\n", level - 1));
    let yaml_alias_bomb = format!("yamldecode(\"a0: &a0 x\\n{}\")", levels.collect::<String>());
    let nested_yaml = format!("yamldecode(\"{}a\")", "- ".repeat(5_000));
    let nested_json = format!("jsondecode(\"{}\")", "[".repeat(5_000));
    let table = [
        "setproduct(range(1000), range(1000), range(1000))",
        r#"format("%99999999999999999999999s", "a")"#,
        r#"format("%.999999999f", 1)"#,
        r#"formatlist("%9999999d", range(1000))"#,
        r#"indent(999999999999, "a\nb")"#,
        r#"replace(format("%99999d", 1), " ", format("%99999d", 1))"#,
        r#"replace(format("%9999d", 1), "/ /", format("%99999d", 1))"#,
        r#"join(format("%999999d", 1), range(1000))"#,
        "slice(var.x, 0, 999999999999)",
        r#"jsondecode("[${replace(format("%500001s", ""), " ", "1,")}1]")"#,
        &yaml_alias_bomb,
        &nested_yaml,
        &nested_json,
    ];
    let table = table.map(|expression| (expression, "this value is too large to evaluate"));
    assert_table(&table, |evaluation| evaluation.result.as_ref().err().cloned().unwrap_or_default());
}

#[test]
fn recursive_template_stops_at_depth_limit() {
    let expression = r#"[for t in ["$${templatestring(t, { t = t })}"] : templatestring(t, { t = t })]"#;
    let evaluation = Evaluation::new(expression);
    let message = evaluation.result.unwrap_err();
    assert!(message.contains("exceeds the limit of 2000 nested expressions and references"), "{message}");
}
