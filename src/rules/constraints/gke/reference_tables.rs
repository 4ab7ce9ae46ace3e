//! The capabilities of Compute Engine machine series, from the tables in `rules/facts/gke/`.
//!
//! Each table is parsed on first use. To avoid that cost, a check returns early if its resource does not use the
//! feature that the table is about.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::descriptors::parse_table;
use crate::model::{NodeSize, Symbolic};

/// A list of machine series, such as `n2`.
#[derive(Default)]
pub(super) struct SeriesList(Vec<String>);

/// The GPU that is built into the machine types whose names start with `machine_type_prefix`.
#[derive(Deserialize)]
pub(super) struct BuiltInGpu {
    pub machine_type_prefix: String,
    pub gpu_type: String,
}

#[derive(Deserialize)]
struct GpuRow {
    gpu_type: String,
}

#[derive(Deserialize)]
struct SeriesRow {
    series: String,
}

#[derive(Deserialize)]
struct DiskTypeRow {
    disk_type_prefix: String,
    series: String,
}

/// The GPUs that are built into machine types.
pub(super) static BUILT_IN_GPUS: LazyLock<Vec<BuiltInGpu>> =
    LazyLock::new(|| parse_table(include_str!("../../../../rules/facts/gke/built_in_gpus.csv")));

/// The GPU types that can be attached only to N1.
pub(super) static N1_GPU_TYPES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let rows = parse_table::<GpuRow>(include_str!("../../../../rules/facts/gke/n1_gpus.csv"));
    rows.into_iter().map(|row| row.gpu_type).collect()
});

/// For each prefix of a disk type, the series that support no disk type with that prefix.
pub(super) static UNSUPPORTED_DISK_TYPES: LazyLock<BTreeMap<String, SeriesList>> = LazyLock::new(|| {
    let mut series_by_prefix = BTreeMap::<_, SeriesList>::new();
    for row in parse_table::<DiskTypeRow>(include_str!("../../../../rules/facts/gke/unsupported_disk_types.csv")) {
        series_by_prefix.entry(row.disk_type_prefix).or_default().0.push(row.series);
    }
    series_by_prefix
});

/// The series that support no type of Confidential VM.
pub(super) static SERIES_WITHOUT_CONFIDENTIAL_VM: LazyLock<SeriesList> =
    LazyLock::new(|| SeriesList::parse(include_str!("../../../../rules/facts/gke/series_without_confidential_vm.csv")));

/// The series that support Confidential VM, but not with AMD SEV (Secure Encrypted Virtualization).
pub(super) static SERIES_WITHOUT_SEV: LazyLock<SeriesList> =
    LazyLock::new(|| SeriesList::parse(include_str!("../../../../rules/facts/gke/series_without_sev.csv")));

/// The series that do not support compact placement.
pub(super) static SERIES_WITHOUT_COMPACT_PLACEMENT: LazyLock<SeriesList> = LazyLock::new(|| {
    SeriesList::parse(include_str!("../../../../rules/facts/gke/series_without_compact_placement.csv"))
});

/// The series that do not support local SSDs.
pub(super) static SERIES_WITHOUT_LOCAL_SSD: LazyLock<SeriesList> =
    LazyLock::new(|| SeriesList::parse(include_str!("../../../../rules/facts/gke/series_without_local_ssd.csv")));

/// The series in which the machine type determines the number of local SSDs.
pub(super) static SERIES_WITH_BUNDLED_LOCAL_SSD: LazyLock<SeriesList> =
    LazyLock::new(|| SeriesList::parse(include_str!("../../../../rules/facts/gke/series_with_bundled_local_ssd.csv")));

impl SeriesList {
    fn parse(csv_text: &'static str) -> Self {
        Self(parse_table::<SeriesRow>(csv_text).into_iter().map(|row| row.series).collect())
    }

    /// Returns `true` if the list contains `series`.
    pub(crate) fn contains(&self, series: &str) -> bool {
        self.0.iter().any(|listed_series| listed_series == series)
    }

    /// Returns whether the list contains the series of `machine_type`, with the origin of `machine_type`.
    pub(crate) fn contains_machine_type(&self, machine_type: &NodeSize) -> Symbolic<bool> {
        machine_type.spec.map(|spec| self.contains(spec.family))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_loads() {
        assert!(BUILT_IN_GPUS.iter().any(|gpu| gpu.machine_type_prefix == "g2-" && gpu.gpu_type == "nvidia-l4"));
        assert!(N1_GPU_TYPES.iter().any(|gpu_type| gpu_type == "nvidia-tesla-t4"));
        assert!(UNSUPPORTED_DISK_TYPES["pd-standard"].contains("c3"));
        assert!(SERIES_WITHOUT_CONFIDENTIAL_VM.contains("e2"));
        assert!(SERIES_WITHOUT_SEV.contains("c3"));
        assert!(SERIES_WITHOUT_COMPACT_PLACEMENT.contains("e2"));
        assert!(SERIES_WITHOUT_LOCAL_SSD.contains("e2"));
        assert!(SERIES_WITH_BUNDLED_LOCAL_SSD.contains("c3"));
    }
}
