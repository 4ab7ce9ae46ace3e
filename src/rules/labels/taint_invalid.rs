//! `taint-invalid`: a taint whose key, value or effect has invalid syntax.

use crate::model::{EffectFormat, Taint, TaintEffect};
use crate::rules::name_variants::normalize_name;
use crate::rules::prelude::*;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::TaintInvalid, check_taint_syntax);

#[derive(Clone, Copy, PartialEq)]
enum TaintField {
    Key,
    Value,
    Effect,
}

fn check_taint_syntax(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        for taint in pool.iter_declared_taints() {
            for field in [TaintField::Key, TaintField::Value, TaintField::Effect] {
                check_taint_field(cx, pool, taint, field);
            }
        }
    }
}

fn check_taint_field(cx: &mut RuleContext, pool: &Pool, taint: &Taint, field: TaintField) {
    let (field_name, field_text, error) = match field {
        TaintField::Key => ("key", &taint.key, &taint.key_error),
        TaintField::Value => ("value", &taint.value, &taint.value_error),
        TaintField::Effect => ("effect", &taint.effect_text, &taint.effect_error),
    };
    cx.check_each_conditional_branch(&pool.resource, error, |error, path_condition| {
        path_condition.assume_true(&taint.is_present)?;
        let Some(error) = error.require_known()? else { return Ok(None) };
        let field_text = path_condition.select_branch(field_text);
        let taint_text = taint.to_display_text();
        // A `:` in the key means that the separators of a taint string are misplaced.
        let help = if field == TaintField::Key && field_text.as_known().is_some_and(|key| key.contains(':')) {
            "use the taint format `key=value:Effect`"
        } else {
            error.help.as_str()
        };
        let mut finding = FindingBuilder::new(format!(
            "the {field_name} of the taint `{taint_text}` on {} {}",
            pool.resource.display_name, error.message
        ))
        .add_primary_label(&field_text.origin, format!("{} rejects this {field_name}", pool.cloud.service_name))
        .add_related_location(taint.get_origin())
        .with_dedup_key(format!("taint {taint_text}"))
        .with_fingerprint_key(taint_text)
        .with_help(help)
        .with_constraint(error.constraint);
        if field == TaintField::Effect {
            finding = finding.with_fix(suggest_effect_fix(field_text, taint.effect_format));
        }
        Ok(Some(finding))
    });
}

/// Returns a fix that replaces the invalid `effect` with the closest valid effect in `format`.
///
/// The fix is safe if `effect` is another cloud's spelling, such as `NO_SCHEDULE`, and unsafe if it is a typo.
fn suggest_effect_fix(effect: &Symbolic<Str>, format: EffectFormat) -> Option<FixSuggestion> {
    let actual = effect.as_known()?;
    let suggestion = TaintEffect::find_closest_match(actual)?.as_str(format);
    let safety = if normalize_name(actual) == normalize_name(suggestion) { FixSafety::Safe } else { FixSafety::Unsafe };
    Some(FixSuggestion::replace_text(vec![(effect.origin.span, LiteralPart::Effect)], actual, suggestion, safety))
}
