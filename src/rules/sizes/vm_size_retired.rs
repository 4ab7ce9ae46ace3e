//! `vm-size-retired`: the cloud has retired a VM size, or has announced its retirement.

use jiff::civil::Date;

use super::{UNSUPPORTED_VM_SIZE_DEDUP_KEY, format_change_vm_size_help, format_vm_size_message_prefix};
use crate::model::VmSize;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule::new(RuleId::VmSizeRetired, check_retired_sizes);

/// A retirement at most this many days in the future is a warning.
const WARNING_PERIOD_DAYS: i32 = 180;
/// A retirement after the warning period, but at most this many days in the future, is a note.
const NOTE_PERIOD_DAYS: i32 = 730;

fn check_retired_sizes(cx: &mut RuleContext) {
    let today = cx.today;
    for pool in &cx.model.pools {
        if pool.cloud.catalog.is_none() || cx.is_already_reported(&pool.resource, UNSUPPORTED_VM_SIZE_DEDUP_KEY) {
            continue;
        }
        for size in &pool.vm_sizes {
            cx.check_each_conditional_branch(&pool.resource, &size.spec, |spec_branch, _| {
                check_retirement_date(pool, spec_branch, today)
            });
        }
    }
}

fn check_retirement_date(
    pool: &Pool,
    spec_branch: &Symbolic<VmSize>,
    today: Date,
) -> DecisionResult<Option<FindingBuilder>> {
    let spec = spec_branch.require_known()?;
    let Some(retirement_date) = spec.retired_on else { return Ok(None) };
    let (severity, verb) = match (retirement_date - today).get_days() {
        ..=0 => (Severity::Error, "was retired"),
        remaining_days if remaining_days <= WARNING_PERIOD_DAYS => (Severity::Warning, "will be retired"),
        remaining_days if remaining_days <= NOTE_PERIOD_DAYS => (Severity::Note, "will be retired"),
        _ => return Ok(None),
    };
    let help = match spec.replacement {
        Some(replacement) => format!("{} from a newer series, such as {replacement}", format_change_vm_size_help(pool)),
        None => format!("{} from a newer series", format_change_vm_size_help(pool)),
    };
    let status = format!("{verb} on {retirement_date}");
    let finding = FindingBuilder::new(format!("{}, which {status}", format_vm_size_message_prefix(pool, spec.name)))
        .add_primary_label(&spec_branch.origin, status)
        .with_severity(severity)
        .with_fingerprint_key(spec.name)
        .with_help(help);
    Ok(Some(finding))
}
