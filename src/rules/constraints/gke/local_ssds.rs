//! The constraints on the local SSD counts of a node pool.

use super::check_inputs::PoolCheckInput;
use super::formatting::{format_argument, format_machine_type, format_value};
use super::reference_tables::SERIES_WITH_BUNDLED_LOCAL_SSD;
use crate::descriptors::constraints::gke::sources;
use crate::model::VmSize;
use crate::model::gke::LocalSsdCounts;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    LOCAL_SSD_MODES {
        id: "gke-local-ssd-modes",
        rule: PoolSettingsConflict,
        severity: Error,
        summary: "At most one of `local_ssd_count`, `ephemeral_storage_local_ssd_config` and `local_nvme_ssd_block_config` has a count above 0.",
        sources: [
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/pull/902",
            sources::CLUSTER_TOOLKIT_URL,
        ],
        verified_on: "2027-01-08",
        check: check_single_mode,
    }
    LOCAL_SSD_COUNT {
        id: "gke-local-ssd-count",
        rule: VmSizeIncompatible,
        severity: Warning,
        summary: "The `local_ssd_count` of a `machine_type` with bundled local SSDs is 0 or the bundled count.",
        sources: [sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
        check: check_bundled_count,
    }
}

const LOCAL_SSD_SIZE_GIB: u32 = 375;
const SCSI_ARGUMENT: &str = "local_ssd_count";
const EPHEMERAL_ARGUMENT: &str = "ephemeral_storage_local_ssd_config.local_ssd_count";
const RAW_BLOCK_ARGUMENT: &str = "local_nvme_ssd_block_config.local_ssd_count";

fn check_single_mode(input: &PoolCheckInput, violations: &mut Violations) {
    let counts = &input.settings.node_config.local_ssds;
    let conflicting_pairs = [
        (SCSI_ARGUMENT, &counts.scsi_count, get_nvme_argument(counts), &counts.get_nvme_count()),
        (EPHEMERAL_ARGUMENT, &counts.ephemeral_count, RAW_BLOCK_ARGUMENT, &counts.raw_block_count),
    ];
    for (first_argument, first_count, second_argument, second_count) in conflicting_pairs {
        violations.add_if(
            &LOCAL_SSD_MODES,
            &[(&second_count.is_set(), "a local SSD count"), (&first_count.is_set(), "another local SSD count")],
            format_args!(
                "sets both {} and {}, but GKE supports one kind of local SSD in a node pool",
                format_argument(first_argument, first_count),
                format_argument(second_argument, second_count)
            ),
            format_args!("remove `{first_argument}` or `{second_argument}`, or set one of them to 0"),
        );
    }
}

fn check_bundled_count(input: &PoolCheckInput, violations: &mut Violations) {
    let counts = &input.settings.node_config.local_ssds;
    let nvme_count = counts.get_nvme_count();
    if nvme_count.as_known() == Some(&None) {
        return;
    }
    // A GKE node pool has exactly one machine type.
    let machine_type = &input.pool.vm_sizes[0];
    let bundled_count = machine_type.spec.map(count_bundled_ssds);
    let is_different =
        nvme_count.zip_with(&bundled_count, |count, bundled_count| bundled_count.is_some() && count != bundled_count);
    violations
        .add_if(
            &LOCAL_SSD_COUNT,
            &[
                (&nvme_count.is_set().logical_and(&is_different), "the local SSD count"),
                (&bundled_count.is_set(), "the machine type"),
                // A data cache uses some of the bundled SSDs, so the count may then be lower.
                // With an empty label, a condition is only listed as a related location.
                (&counts.data_cache_count.is_set().logical_not(), ""),
            ],
            format_args!(
                "sets {}, but the local SSD count of {} is fixed at {}",
                format_argument(get_nvme_argument(counts), &nvme_count),
                format_machine_type(machine_type),
                format_value(&bundled_count)
            ),
            "set `local_ssd_count = 0` to use the bundled SSDs, \
             or set `machine_type` to an `-lssd` type with the requested count",
        )
        .with_fingerprint_key(machine_type.name.to_display_text());
}

/// Returns the name of the argument that sets the number of NVMe local SSDs in `counts`.
fn get_nvme_argument(counts: &LocalSsdCounts) -> &'static str {
    if counts.ephemeral_count.as_known() == Some(&None) { RAW_BLOCK_ARGUMENT } else { EPHEMERAL_ARGUMENT }
}

/// Returns the number of local SSDs of `spec`, or `None` if the machine type does not determine it.
fn count_bundled_ssds(spec: &VmSize) -> Option<i64> {
    if !SERIES_WITH_BUNDLED_LOCAL_SSD.contains(spec.family) || spec.name.ends_with("-metal") {
        return None;
    }
    Some(i64::from(spec.local_disk_gib? / LOCAL_SSD_SIZE_GIB))
}
