//! `pool-settings-conflict`: reports the combinations of settings that the cloud or the provider rejects.

use crate::rules::prelude::*;
use crate::rules::violations;

pub(super) const RULE: Rule =
    Rule::new(RuleId::PoolSettingsConflict, |cx| violations::report_constraint_violations(cx, None));
