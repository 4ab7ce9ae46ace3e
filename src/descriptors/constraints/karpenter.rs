//! Declares the constraints of Karpenter's NodePool API.

super::declare_constraints! {
    RESTRICTED_LABEL {
        id: "karpenter-restricted-label",
        rule: LabelReserved,
        severity: Error,
        summary: "A NodePool cannot set `kubernetes.io/hostname`, or a label under `karpenter.sh` other than `karpenter.sh/capacity-type`.",
        sources: ["https://github.com/kubernetes-sigs/karpenter/blob/1d3c506231753c815f364bd1d4a0a522a4066b89/pkg/apis/crds/karpenter.sh_nodepools.yaml#L228-L234"],
        verified_on: "2027-01-08",
    }
}
