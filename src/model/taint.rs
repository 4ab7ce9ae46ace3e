//! Node taints and their effects.

use std::fmt;

use ecow::eco_format;

use super::key_lookup::{matches_key, require_no_errors};
use super::kubernetes::{validate_key_syntax, validate_value_syntax};
use super::{DecisionResult, Symbolic, ValidationError};
use crate::descriptors::constraints::common;
use crate::source::Str;
use crate::value::Origin;

/// The effect of a taint on pods that do not tolerate it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaintEffect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// The spelling of taint effects that an argument requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectFormat {
    /// `NoSchedule`
    Kubernetes,
    /// `NO_SCHEDULE`
    UpperSnakeCase,
}

impl TaintEffect {
    /// Every effect.
    pub const ALL: [Self; 3] = [Self::NoSchedule, Self::PreferNoSchedule, Self::NoExecute];

    /// Returns the name of the effect in `format`.
    pub fn as_str(self, format: EffectFormat) -> &'static str {
        let (kubernetes, upper_snake_case) = match self {
            Self::NoSchedule => ("NoSchedule", "NO_SCHEDULE"),
            Self::PreferNoSchedule => ("PreferNoSchedule", "PREFER_NO_SCHEDULE"),
            Self::NoExecute => ("NoExecute", "NO_EXECUTE"),
        };
        if format == EffectFormat::Kubernetes { kubernetes } else { upper_snake_case }
    }

    /// Returns `true` for `NoSchedule` and `NoExecute`.
    pub fn blocks_scheduling(self) -> bool {
        self != Self::PreferNoSchedule
    }

    /// Returns the effect that `text` is a typo or another format of.
    pub fn find_closest_match(text: &str) -> Option<Self> {
        let names = Self::ALL.map(|effect| effect.as_str(EffectFormat::Kubernetes));
        let suggestion = crate::suggest::find_closest_match(&text.replace(['_', '-', ' '], ""), names)?;
        Self::ALL.into_iter().find(|effect| effect.as_str(EffectFormat::Kubernetes) == suggestion)
    }

    fn parse(text: &str, format: EffectFormat) -> Result<Self, ValidationError> {
        let names = Self::ALL.map(|effect| effect.as_str(format));
        Self::ALL.into_iter().find(|effect| effect.as_str(format) == text).ok_or_else(|| {
            let help = match Self::find_closest_match(text).map(|effect| effect.as_str(format)) {
                Some(suggestion) => eco_format!("set the effect to `{suggestion}`"),
                None => eco_format!("set the effect to one of `{}`", names.join("`, `")),
            };
            ValidationError::new(&common::TAINT_EFFECT, if text.is_empty() { "is missing" } else { "is invalid" }, help)
        })
    }
}

impl fmt::Display for TaintEffect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str(EffectFormat::Kubernetes))
    }
}

/// A taint that a node pool applies to its nodes. A partly unknown list ends with a taint whose fields are all unknown.
#[derive(Clone, Debug)]
pub struct Taint {
    pub is_present: Symbolic<bool>,
    pub key: Symbolic<Str>,
    pub value: Symbolic<Str>,
    /// The effect exactly as it is configured.
    pub effect_text: Symbolic<Str>,
    /// `None` if `effect_text` is invalid.
    pub effect: Symbolic<Option<TaintEffect>>,
    pub effect_format: EffectFormat,
    pub key_error: Symbolic<Option<ValidationError>>,
    pub value_error: Symbolic<Option<ValidationError>>,
    pub effect_error: Symbolic<Option<ValidationError>>,
    /// Whether the cloud adds the taint automatically.
    pub is_automatic: bool,
    /// Makes the other rules check the taint despite its syntax errors. They normally skip an invalid taint. It is set
    /// if none of those errors fails the run, for example because they are suppressed.
    pub is_treated_as_valid: bool,
}

impl Taint {
    /// Returns an explicit taint with its validation errors. `effect` must be spelled in `format`.
    pub fn new(
        is_present: Symbolic<bool>,
        key: Symbolic<Str>,
        value: Symbolic<Str>,
        effect: Symbolic<Str>,
        format: EffectFormat,
    ) -> Self {
        let parsed = effect.map(|text| TaintEffect::parse(text, format));
        Self {
            key_error: key.map(|key| validate_key_syntax(&common::TAINT_KEY_SYNTAX, key)),
            value_error: value.map(|value| validate_value_syntax(&common::TAINT_VALUE_SYNTAX, value)),
            effect_error: parsed.map(|parsed| parsed.clone().err()),
            effect: parsed.map(|parsed| parsed.as_ref().ok().copied()),
            effect_text: effect,
            is_automatic: false,
            is_treated_as_valid: false,
            is_present,
            key,
            value,
            effect_format: format,
        }
    }

    /// Returns a `NoSchedule` taint that the cloud adds if `is_present` is true, or `None` if that is false.
    pub fn new_automatic(is_present: &Symbolic<bool>, key: &str, value: &str) -> Option<Self> {
        if is_present.as_known() == Some(&false) {
            return None;
        }
        let [key, value, effect] =
            [key, value, "NoSchedule"].map(|text| Symbolic::new(Str::from(text), is_present.origin.clone()));
        Some(Self { is_automatic: true, ..Self::new(is_present.clone(), key, value, effect, EffectFormat::Kubernetes) })
    }

    /// Returns the origin of the key, which findings use for the taint as a whole.
    pub fn get_origin(&self) -> &Origin {
        &self.key.origin
    }

    /// Returns an error if the taint may be invalid, which excludes it from other checks.
    pub fn require_valid(&self) -> DecisionResult<()> {
        if self.is_treated_as_valid {
            return Ok(());
        }
        require_no_errors([&self.key_error, &self.value_error, &self.effect_error])
    }

    /// Returns whether the effect is `NoSchedule` or `NoExecute`.
    pub fn blocks_scheduling(&self) -> DecisionResult<bool> {
        self.require_valid()?;
        require_no_errors([&self.effect_error])?;
        self.effect.is_some_and(|effect| effect.blocks_scheduling()).require_constant().copied()
    }

    /// Returns whether the taint's key equals `key`, regardless of `is_present`.
    pub fn has_key(&self, key: &str) -> DecisionResult<bool> {
        if self.is_treated_as_valid {
            return matches_key(&self.key, None, key, || Ok(()));
        }
        matches_key(&self.key, Some(&self.key_error), key, || self.require_valid())
    }

    /// Formats the taint as `key=value:Effect`. A valid effect has its Kubernetes spelling.
    pub fn to_display_text(&self) -> Str {
        let effect = match self.effect.as_known() {
            Some(Some(effect)) if !self.effect.is_sensitive() => eco_format!("{effect}"),
            _ => self.effect_text.to_display_text(),
        };
        let value = self.value.to_display_text();
        let get_separator = |separator, text: &Str| if text.is_empty() { "" } else { separator };
        eco_format!(
            "{}{}{value}{}{effect}",
            self.key.to_display_text(),
            get_separator("=", &value),
            get_separator(":", &effect)
        )
    }
}
