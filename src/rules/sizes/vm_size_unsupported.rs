//! `vm-size-unsupported`: reports the VM sizes that the Kubernetes service does not support for a node pool.

use crate::rules::prelude::*;
use crate::rules::violations;

pub(super) const RULE: Rule = Rule::new(RuleId::VmSizeUnsupported, |cx| {
    violations::report_constraint_violations(cx, Some(super::UNSUPPORTED_VM_SIZE_DEDUP_KEY))
});
