# Stub for terraform-aws-modules/eks/aws: the outputs that other code uses to refer to the cluster.

output "cluster_arn" { value = try(aws_eks_cluster.this[0].arn, "") }
output "cluster_endpoint" { value = try(aws_eks_cluster.this[0].endpoint, "") }
output "cluster_version" { value = try(aws_eks_cluster.this[0].version, "") }
output "cluster_certificate_authority_data" { value = try(aws_eks_cluster.this[0].certificate_authority[0].data, "") }
