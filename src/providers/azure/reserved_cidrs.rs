//! The CIDR blocks that AKS reserves, from `rules/facts/aks/reserved_cidrs.csv`.

use std::sync::LazyLock;

use ipnet::IpNet;
use serde::Deserialize;

use crate::descriptors::{Constraint, parse_table};
use crate::model::CidrReservation;

#[derive(Deserialize)]
struct ReservedCidrRow {
    cidr: String,
}

static RESERVED_CIDRS: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let rows = parse_table::<ReservedCidrRow>(include_str!("../../../rules/facts/aks/reserved_cidrs.csv"));
    rows.iter().map(|row| row.cidr.parse().expect("reserved_cidrs.csv has valid CIDR blocks")).collect()
});

/// Returns a reservation for each CIDR block that AKS reserves. A range that overlaps one violates `constraint`.
pub(super) fn iter_aks_reservations(constraint: &'static Constraint) -> impl Iterator<Item = CidrReservation> {
    RESERVED_CIDRS.iter().map(move |&cidr| CidrReservation {
        constraint,
        cidr,
        reason: "is reserved by AKS",
        allows_supernet: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::descriptors::constraints::aks;

    #[test]
    fn constraint_summaries_list_each_reserved_cidr() {
        assert!(!RESERVED_CIDRS.is_empty());
        for constraint in [&aks::SERVICE_CIDR_RESERVED, &aks::POD_CIDR_RESERVED, &aks::NETWORK_CIDR_RESERVED] {
            for cidr in RESERVED_CIDRS.iter() {
                assert!(constraint.summary.contains(&cidr.to_string()), "{} omits {cidr}", constraint.id);
            }
        }
    }
}
