//! The violations that the constraint pass records. A violation may depend on unknown values.

use std::fmt::Display;
use std::sync::Arc;

use ecow::eco_format;

use crate::descriptors::Constraint;
use crate::model::{ClusterId, ResourceInfo, Symbolic};
use crate::source::Str;

/// A violation of `constraint` on every path on which all its `conditions` are true.
pub(crate) struct ConstraintViolation {
    pub constraint: &'static Constraint,
    pub resource: Arc<ResourceInfo>,
    /// Each condition, with the label to show at its source location. The finding's primary location is that of the
    /// first condition whose value the user set explicitly.
    ///
    /// A condition with an empty label is only listed as a related location.
    pub conditions: Vec<(Symbolic<bool>, &'static str)>,
    /// The text that follows the display name of `resource` in the finding's message.
    pub message: String,
    pub help: String,
    /// The offending value, for the fingerprint. Empty if `constraint` and `resource` identify the violation.
    pub fingerprint_key: Str,
    /// The size of the violation, where a larger one is worse.
    pub violation_size: Option<i64>,
    /// Set if an additional node pool in this cluster could satisfy `constraint`, such as an untainted pool for an
    /// add-on. If the cluster may have node pools that are not in the model, the violation is not reported.
    pub cluster_requiring_all_pools_known: Option<ClusterId>,
}

/// The violation that [`Violations::add_if`] recorded, or nothing if one of its conditions was false.
pub(crate) struct AddedViolation<'r>(Option<&'r mut ConstraintViolation>);

impl AddedViolation<'_> {
    /// Sets the offending `value`, such as a VM size or a taint key. A baseline that lists this violation does not
    /// suppress one with a different `value`.
    pub(crate) fn with_fingerprint_key(mut self, value: impl Display) -> Self {
        if let Some(violation) = &mut self.0 {
            violation.fingerprint_key = eco_format!("{value}");
        }
        self
    }

    /// Sets the size of the violation, such as a count over a limit. A baseline that lists this violation does not
    /// suppress one with a larger `violation_size`.
    pub(crate) fn with_violation_size_for_baseline(mut self, violation_size: impl Into<Option<i64>>) -> Self {
        if let Some(violation) = &mut self.0 {
            violation.violation_size = violation_size.into();
        }
        self
    }

    /// Reports the violation only if the model has every node pool of `cluster`.
    pub(crate) fn require_all_pools(mut self, cluster: ClusterId) -> Self {
        if let Some(violation) = &mut self.0 {
            violation.cluster_requiring_all_pools_known = Some(cluster);
        }
        self
    }
}

/// Records the violations of one resource.
pub(crate) struct Violations<'m> {
    resource: &'m Arc<ResourceInfo>,
    violations: &'m mut Vec<ConstraintViolation>,
}

impl<'m> Violations<'m> {
    /// Returns a recorder that appends the violations of `resource` to `violations`.
    pub(crate) fn new(resource: &'m Arc<ResourceInfo>, violations: &'m mut Vec<ConstraintViolation>) -> Self {
        Self { resource, violations }
    }

    /// Records one violation if any of `settings` is true and all `conditions` are.
    ///
    /// Each setting is paired with its name, and `format_message` receives the names of those that are set.
    pub(crate) fn add_if_any(
        &mut self,
        constraint: &'static Constraint,
        settings: &[(&Symbolic<bool>, &str)],
        conditions: &[(&Symbolic<bool>, &'static str)],
        format_message: impl Fn(&str) -> String,
        help: impl Display,
    ) -> AddedViolation<'_> {
        let (known_settings, unknown_settings): (Vec<&(&Symbolic<bool>, &str)>, Vec<_>) = settings
            .iter()
            .filter(|(is_set, _)| is_set.as_known() != Some(&false))
            .partition(|(is_set, _)| is_set.as_known().is_some());
        let (named_settings, conjunction) =
            if known_settings.is_empty() { (&unknown_settings, " or ") } else { (&known_settings, " and ") };
        let flags = named_settings.iter().map(|&&(is_set, _)| is_set.clone());
        let Some(is_any_set) = flags.reduce(|result, is_set| result.logical_or(&is_set)) else {
            return AddedViolation(None);
        };
        // `is_any_set` has the origin of the first setting. The other known settings are added for their labels.
        let labeled_flags =
            std::iter::once(&is_any_set).chain(known_settings.iter().map(|(is_set, _)| *is_set).skip(1));
        let all_conditions: Vec<_> =
            labeled_flags.map(|is_set| (is_set, "set here")).chain(conditions.iter().copied()).collect();
        let names: Vec<_> = named_settings.iter().map(|(_, name)| *name).collect();
        self.add_if(constraint, &all_conditions, format_message(&names.join(conjunction)), help)
    }

    /// Records a violation of `constraint`, unless one of `conditions` is known to be false.
    ///
    /// Each condition is paired with the label to show at its origin. An empty label makes the origin only a related
    /// location. Pass `format_args!` for `message` and `help`, so that they are formatted only for a violation.
    pub(crate) fn add_if(
        &mut self,
        constraint: &'static Constraint,
        conditions: &[(&Symbolic<bool>, &'static str)],
        message: impl Display,
        help: impl Display,
    ) -> AddedViolation<'_> {
        if conditions.iter().any(|(condition, _)| condition.as_known() == Some(&false)) {
            return AddedViolation(None);
        }
        AddedViolation(Some(self.violations.push_mut(ConstraintViolation {
            constraint,
            resource: Arc::clone(self.resource),
            conditions: conditions.iter().map(|(condition, label)| (Symbolic::clone(condition), *label)).collect(),
            message: message.to_string(),
            help: help.to_string(),
            fingerprint_key: Str::new(),
            violation_size: None,
            cluster_requiring_all_pools_known: None,
        })))
    }
}
