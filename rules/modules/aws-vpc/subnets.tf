# Stub for terraform-aws-modules/vpc/aws: the subnets of each type, assigned to the availability zones round-robin.

variable "public_subnets" { default = [] }
variable "public_subnet_ipv6_prefixes" { default = [] }
variable "public_subnet_ipv6_native" { default = false }
variable "public_subnet_suffix" { default = "public" }
variable "public_subnet_names" { default = [] }

resource "aws_subnet" "public" {
  count = local.create ? max(length(var.public_subnets), length(var.public_subnet_ipv6_prefixes)) : 0

  vpc_id                  = aws_vpc.this[0].id
  cidr_block              = var.public_subnet_ipv6_native ? null : var.public_subnets[count.index]
  ipv6_native             = var.public_subnet_ipv6_native
  availability_zone       = element(var.azs, count.index)
  map_public_ip_on_launch = var.map_public_ip_on_launch
  tags = {
    Name = try(var.public_subnet_names[count.index], "${var.name}-${var.public_subnet_suffix}-${element(var.azs, count.index)}")
  }
}

output "public_subnets" { value = aws_subnet.public[*].id }
output "public_subnet_arns" { value = aws_subnet.public[*].arn }
output "public_subnet_objects" { value = aws_subnet.public }
output "public_subnets_cidr_blocks" { value = var.public_subnet_ipv6_native ? [] : aws_subnet.public[*].cidr_block }

variable "private_subnets" { default = [] }
variable "private_subnet_ipv6_prefixes" { default = [] }
variable "private_subnet_ipv6_native" { default = false }
variable "private_subnet_suffix" { default = "private" }
variable "private_subnet_names" { default = [] }

resource "aws_subnet" "private" {
  count = local.create ? max(length(var.private_subnets), length(var.private_subnet_ipv6_prefixes)) : 0

  vpc_id            = aws_vpc.this[0].id
  cidr_block        = var.private_subnet_ipv6_native ? null : var.private_subnets[count.index]
  ipv6_native       = var.private_subnet_ipv6_native
  availability_zone = element(var.azs, count.index)
  tags = {
    Name = try(var.private_subnet_names[count.index], "${var.name}-${var.private_subnet_suffix}-${element(var.azs, count.index)}")
  }
}

output "private_subnets" { value = aws_subnet.private[*].id }
output "private_subnet_arns" { value = aws_subnet.private[*].arn }
output "private_subnet_objects" { value = aws_subnet.private }
output "private_subnets_cidr_blocks" { value = var.private_subnet_ipv6_native ? [] : aws_subnet.private[*].cidr_block }

variable "intra_subnets" { default = [] }
variable "intra_subnet_ipv6_prefixes" { default = [] }
variable "intra_subnet_ipv6_native" { default = false }
variable "intra_subnet_suffix" { default = "intra" }
variable "intra_subnet_names" { default = [] }

resource "aws_subnet" "intra" {
  count = local.create ? max(length(var.intra_subnets), length(var.intra_subnet_ipv6_prefixes)) : 0

  vpc_id            = aws_vpc.this[0].id
  cidr_block        = var.intra_subnet_ipv6_native ? null : var.intra_subnets[count.index]
  ipv6_native       = var.intra_subnet_ipv6_native
  availability_zone = element(var.azs, count.index)
  tags = {
    Name = try(var.intra_subnet_names[count.index], "${var.name}-${var.intra_subnet_suffix}-${element(var.azs, count.index)}")
  }
}

output "intra_subnets" { value = aws_subnet.intra[*].id }
output "intra_subnet_arns" { value = aws_subnet.intra[*].arn }
output "intra_subnet_objects" { value = aws_subnet.intra }
output "intra_subnets_cidr_blocks" { value = var.intra_subnet_ipv6_native ? [] : aws_subnet.intra[*].cidr_block }

variable "database_subnets" { default = [] }
variable "database_subnet_ipv6_prefixes" { default = [] }
variable "database_subnet_ipv6_native" { default = false }
variable "database_subnet_suffix" { default = "db" }
variable "database_subnet_names" { default = [] }

resource "aws_subnet" "database" {
  count = local.create ? max(length(var.database_subnets), length(var.database_subnet_ipv6_prefixes)) : 0

  vpc_id            = aws_vpc.this[0].id
  cidr_block        = var.database_subnet_ipv6_native ? null : var.database_subnets[count.index]
  ipv6_native       = var.database_subnet_ipv6_native
  availability_zone = element(var.azs, count.index)
  tags = {
    Name = try(var.database_subnet_names[count.index], "${var.name}-${var.database_subnet_suffix}-${element(var.azs, count.index)}")
  }
}

output "database_subnets" { value = aws_subnet.database[*].id }
output "database_subnet_arns" { value = aws_subnet.database[*].arn }
output "database_subnet_objects" { value = aws_subnet.database }
output "database_subnets_cidr_blocks" { value = var.database_subnet_ipv6_native ? [] : aws_subnet.database[*].cidr_block }

variable "elasticache_subnets" { default = [] }
variable "elasticache_subnet_ipv6_prefixes" { default = [] }
variable "elasticache_subnet_ipv6_native" { default = false }
variable "elasticache_subnet_suffix" { default = "elasticache" }
variable "elasticache_subnet_names" { default = [] }

resource "aws_subnet" "elasticache" {
  count = local.create ? max(length(var.elasticache_subnets), length(var.elasticache_subnet_ipv6_prefixes)) : 0

  vpc_id            = aws_vpc.this[0].id
  cidr_block        = var.elasticache_subnet_ipv6_native ? null : var.elasticache_subnets[count.index]
  ipv6_native       = var.elasticache_subnet_ipv6_native
  availability_zone = element(var.azs, count.index)
  tags = {
    Name = try(var.elasticache_subnet_names[count.index], "${var.name}-${var.elasticache_subnet_suffix}-${element(var.azs, count.index)}")
  }
}

output "elasticache_subnets" { value = aws_subnet.elasticache[*].id }
output "elasticache_subnet_arns" { value = aws_subnet.elasticache[*].arn }
output "elasticache_subnet_objects" { value = aws_subnet.elasticache }
output "elasticache_subnets_cidr_blocks" { value = var.elasticache_subnet_ipv6_native ? [] : aws_subnet.elasticache[*].cidr_block }

variable "redshift_subnets" { default = [] }
variable "redshift_subnet_ipv6_prefixes" { default = [] }
variable "redshift_subnet_ipv6_native" { default = false }
variable "redshift_subnet_suffix" { default = "redshift" }
variable "redshift_subnet_names" { default = [] }

resource "aws_subnet" "redshift" {
  count = local.create ? max(length(var.redshift_subnets), length(var.redshift_subnet_ipv6_prefixes)) : 0

  vpc_id            = aws_vpc.this[0].id
  cidr_block        = var.redshift_subnet_ipv6_native ? null : var.redshift_subnets[count.index]
  ipv6_native       = var.redshift_subnet_ipv6_native
  availability_zone = element(var.azs, count.index)
  tags = {
    Name = try(var.redshift_subnet_names[count.index], "${var.name}-${var.redshift_subnet_suffix}-${element(var.azs, count.index)}")
  }
}

output "redshift_subnets" { value = aws_subnet.redshift[*].id }
output "redshift_subnet_arns" { value = aws_subnet.redshift[*].arn }
output "redshift_subnet_objects" { value = aws_subnet.redshift }
output "redshift_subnets_cidr_blocks" { value = var.redshift_subnet_ipv6_native ? [] : aws_subnet.redshift[*].cidr_block }

variable "outpost_subnets" { default = [] }
variable "outpost_subnet_ipv6_prefixes" { default = [] }
variable "outpost_subnet_ipv6_native" { default = false }
variable "outpost_subnet_suffix" { default = "outpost" }
variable "outpost_subnet_names" { default = [] }

resource "aws_subnet" "outpost" {
  count = local.create ? max(length(var.outpost_subnets), length(var.outpost_subnet_ipv6_prefixes)) : 0

  vpc_id            = aws_vpc.this[0].id
  cidr_block        = var.outpost_subnet_ipv6_native ? null : var.outpost_subnets[count.index]
  ipv6_native       = var.outpost_subnet_ipv6_native
  availability_zone = var.outpost_az
  tags = {
    Name = try(var.outpost_subnet_names[count.index], "${var.name}-${var.outpost_subnet_suffix}-${var.outpost_az}")
  }
}

output "outpost_subnets" { value = aws_subnet.outpost[*].id }
output "outpost_subnet_arns" { value = aws_subnet.outpost[*].arn }
output "outpost_subnet_objects" { value = aws_subnet.outpost }
output "outpost_subnets_cidr_blocks" { value = var.outpost_subnet_ipv6_native ? [] : aws_subnet.outpost[*].cidr_block }
