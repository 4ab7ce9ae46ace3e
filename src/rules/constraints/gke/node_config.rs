//! The constraints on the labels, the Spot setting and the sandbox in a node pool's `node_config`.

use super::check_inputs::PoolCheckInput;
use super::formatting::format_argument;
use crate::descriptors::constraints::gke::sources;
use crate::model::Symbolic;
use crate::model::gke::GkePoolKind;
use crate::rules::constraints::declare_checked_constraints;
use crate::rules::constraints::violation::Violations;

declare_checked_constraints! {
    input: PoolCheckInput<'_>;
    LABELS_TOO_LONG {
        id: "gke-labels-too-long",
        rule: LabelInvalid,
        // A warning, because the API reference states the limit, but not which characters count towards it.
        severity: Warning,
        summary: "The keys and values of a node pool's `labels` have at most 1,024 characters in total.",
        sources: [sources::CONTAINER_API_URL],
        verified_on: "2027-01-08",
        check: check_total_label_length,
    }
    SPOT_WITH_QUEUED_PROVISIONING {
        id: "gke-spot-with-queued-provisioning",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node pool with `spot` has neither `queued_provisioning` nor `flex_start`.",
        sources: [sources::CLUSTER_TOOLKIT_URL],
        verified_on: "2027-01-08",
        check: check_spot_provisioning,
    }
    SANDBOX_IMAGE_TYPE {
        id: "gke-sandbox-image-type",
        rule: PoolSettingsConflict,
        severity: Warning,
        summary: "A node pool with a gVisor `sandbox_config` has the `image_type` `COS_CONTAINERD`.",
        sources: [sources::CLUSTER_DOCS_URL],
        verified_on: "2027-01-08",
        check: check_sandbox_image_type,
    }
    SANDBOX_ON_DEFAULT_POOL {
        id: "gke-sandbox-on-default-pool",
        rule: PoolSettingsConflict,
        // A warning, because the GKE Sandbox guide forbids this, but the provider's acceptance tests create such a
        // cluster.
        severity: Warning,
        summary: "The default node pool has no gVisor `sandbox_config`.",
        sources: [sources::SANDBOX_GUIDE_URL, sources::CLUSTER_TESTS_URL],
        verified_on: "2027-01-08",
        check: check_default_pool_not_sandboxed,
    }
}

const MAX_TOTAL_LABEL_LENGTH: usize = 1024;
const SANDBOX_LABEL: &str = "gVisor is enabled here";

fn check_total_label_length(input: &PoolCheckInput, violations: &mut Violations) {
    let known_labels = input.pool.labels.iter().filter_map(|label| label.require_constant_key_and_value().ok());
    let total_length: usize = known_labels.map(|(key, value)| key.len() + value.len()).sum();
    let labels_origin = input.settings.node_config.labels_origin.clone();
    violations
        .add_if(
            &LABELS_TOO_LONG,
            &[(&Symbolic::new(total_length > MAX_TOTAL_LABEL_LENGTH, labels_origin), "the node labels")],
            format_args!(
                "has {total_length} characters in `labels`, which exceeds the limit of {MAX_TOTAL_LABEL_LENGTH}"
            ),
            "shorten or remove entries of `node_config.labels`",
        )
        .with_violation_size_for_baseline(i64::try_from(total_length).ok());
}

fn check_spot_provisioning(input: &PoolCheckInput, violations: &mut Violations) {
    let settings = input.settings;
    let waits_for_capacity =
        Symbolic::logical_any([settings.has_queued_provisioning.clone(), settings.node_config.flex_start.clone()]);
    violations.add_if(
        &SPOT_WITH_QUEUED_PROVISIONING,
        &[(&settings.node_config.spot, "Spot VMs are enabled here"), (&waits_for_capacity, "this waits for capacity")],
        "sets `spot = true`, which GKE does not support with `queued_provisioning` or `flex_start`",
        "set `spot = false`, or disable `queued_provisioning` and `flex_start`",
    );
}

fn check_sandbox_image_type(input: &PoolCheckInput, violations: &mut Violations) {
    let node_config = &input.settings.node_config;
    let is_unsupported = node_config.image_type.is_some_and(|name| !name.eq_ignore_ascii_case("COS_CONTAINERD"));
    violations.add_if(
        &SANDBOX_IMAGE_TYPE,
        &[(&node_config.is_sandboxed, SANDBOX_LABEL), (&is_unsupported, "the image type")],
        format_args!(
            "sets {}, which does not support gVisor in `sandbox_config`",
            format_argument("image_type", &node_config.image_type)
        ),
        "set `image_type = \"COS_CONTAINERD\"`",
    );
}

fn check_default_pool_not_sandboxed(input: &PoolCheckInput, violations: &mut Violations) {
    if input.settings.kind != GkePoolKind::Default {
        return;
    }
    violations.add_if(
        &SANDBOX_ON_DEFAULT_POOL,
        &[(&input.settings.node_config.is_sandboxed, SANDBOX_LABEL)],
        "enables gVisor in `sandbox_config`, which GKE does not support on the default node pool",
        "move `sandbox_config` to a separate node pool",
    );
}
