//! `vm-size-incompatible`: reports the node pool settings that the VM size does not support.

use crate::rules::prelude::*;
use crate::rules::violations;

pub(super) const RULE: Rule =
    Rule::new(RuleId::VmSizeIncompatible, |cx| violations::report_constraint_violations(cx, None));
