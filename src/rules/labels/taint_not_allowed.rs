//! `taint-not-allowed`: a valid taint that the cloud rejects on this node pool. The constraint pass detects it.

use crate::rules::prelude::*;
use crate::rules::violations;

pub(super) const RULE: Rule =
    Rule::new(RuleId::TaintNotAllowed, |cx| violations::report_constraint_violations(cx, None));
