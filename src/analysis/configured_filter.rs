//! Decides whether a finding is reported and at which severity, from the options, the config and the ignore comments.

use std::sync::Arc;

use super::suppressions::SuppressionIndex;
use super::{AnalysisOptions, RootInstance};
use crate::config::Config;
use crate::descriptors::{FailOn, RuleId, Severity};
use crate::diagnostics::Finding;
use crate::model::ResourceInfo;
use crate::rules::{self, FindingFilter};

/// The filter for the findings of one project.
pub(super) struct ConfiguredFilter<'a> {
    pub options: &'a AnalysisOptions,
    pub config: &'a Config,
    pub suppressions: &'a SuppressionIndex,
    /// The root module and environment being checked, for looking up a finding in the baseline. It is set only while
    /// the rules run.
    pub root_instance: Option<&'a RootInstance>,
    /// The node pools of the root instance that the findings come from.
    pub pool_resources: &'a [Arc<ResourceInfo>],
}

/// How a finding is treated.
pub(super) enum FindingDisposition {
    /// Its check is disabled or not selected, or its location is not in the user's code.
    Excluded,
    /// An ignore comment matches it.
    Suppressed,
    /// It is reported at this severity.
    Reported(Severity),
}

impl ConfiguredFilter<'_> {
    /// Returns the label and severity of the config's `rule` block for `check_id`, or else of the one for `rule`. A
    /// severity of `None` is `"off"`.
    fn find_rule_block<'name>(
        &self,
        rule: &'name RuleId,
        check_id: &'name str,
    ) -> Option<(&'name str, Option<Severity>)> {
        [check_id, rule.as_str()].into_iter().find_map(|name| Some((name, self.config.get_severity_override(name)?)))
    }

    fn is_check_enabled(&self, rule: &RuleId, check_id: &str) -> bool {
        if self.options.ignored_rules.iter().any(|name| name == rule.as_str() || name == check_id) {
            return false;
        }
        let (configured_name, severity) = self.find_rule_block(rule, check_id).unwrap_or_else(|| {
            let custom_severity = self.config.find_custom_check(rule.as_str()).map(|check| check.severity);
            (rule.as_str(), custom_severity.unwrap_or_else(|| rule.get_default_severity()))
        });
        severity.is_some() || self.is_selected(configured_name) || self.is_selected(check_id)
    }

    fn is_selected(&self, name: &str) -> bool {
        self.options.selected_rules.iter().any(|selected_name| selected_name == name)
    }

    /// Returns `true` if the run reports any check of `rule`.
    pub(crate) fn is_rule_reported(&self, rule: &RuleId) -> bool {
        self.is_check_reported(rule, rule.as_str())
            || rules::iter_constraints()
                .any(|constraint| constraint.rule == *rule && self.is_check_reported(rule, constraint.id))
    }

    /// Returns the disposition of `finding`, and marks the ignore comments that match it as used.
    pub(crate) fn classify_finding(&self, finding: &Finding) -> FindingDisposition {
        // An ignore comment counts as used even if this run does not report its rule.
        let is_suppressed = self.suppressions.match_finding(finding, self.pool_resources);
        if !self.is_check_reported(&finding.rule, &finding.check_id) || !finding.primary.span.is_user_code() {
            return FindingDisposition::Excluded;
        }
        if is_suppressed {
            return FindingDisposition::Suppressed;
        }
        let is_always_note =
            finding.is_always_note || (finding.rule == RuleId::PolicyUndecided && finding.severity == Severity::Note);
        match self.find_rule_block(&finding.rule, &finding.check_id) {
            Some((_, Some(severity))) if !is_always_note => FindingDisposition::Reported(severity),
            _ => FindingDisposition::Reported(finding.severity),
        }
    }

    /// Returns the `--fail-on` option, or else the `fail_on` setting, or else the default.
    pub(crate) fn get_fail_threshold(&self) -> FailOn {
        self.options.fail_on.or(self.config.fail_on).unwrap_or_default()
    }
}

impl FindingFilter for ConfiguredFilter<'_> {
    fn is_rule_enabled(&self, rule: &RuleId) -> bool {
        self.is_check_enabled(rule, rule.as_str())
    }

    fn is_check_reported(&self, rule: &RuleId, check_id: &str) -> bool {
        self.is_check_enabled(rule, check_id)
            && (self.options.selected_rules.is_empty() || self.is_selected(rule.as_str()) || self.is_selected(check_id))
    }

    fn get_reported_severity(&self, finding: &Finding) -> Option<Severity> {
        if let (Some(accepted_findings), Some(root_instance)) = (&self.options.accepted_findings, self.root_instance)
            && accepted_findings.is_accepted(root_instance, finding)
        {
            return None;
        }
        match self.classify_finding(finding) {
            FindingDisposition::Reported(severity) => Some(severity),
            FindingDisposition::Excluded | FindingDisposition::Suppressed => None,
        }
    }

    /// `policy-undecided` omits a finding whose cause is already reported by a finding that fails the run, so this
    /// result affects which findings are reported. `--fail-on never` should change only the exit status, so it uses the
    /// default threshold here.
    fn is_failing_severity(&self, severity: Severity) -> bool {
        match self.get_fail_threshold() {
            FailOn::Never => FailOn::default().is_reached_by(severity),
            fail_on => fail_on.is_reached_by(severity),
        }
    }
}
