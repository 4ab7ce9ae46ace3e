//! `pool-perpetual-diff`: reports the settings that show a change in every `terraform plan`.

use crate::rules::prelude::*;
use crate::rules::violations;

pub(super) const RULE: Rule =
    Rule::new(RuleId::PoolPerpetualDiff, |cx| violations::report_constraint_violations(cx, None));
