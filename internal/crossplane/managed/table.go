package managed

// replacements lists the fields that need a replacement, for the common stateful kinds whose CRDs do not say so.
//
// The source of a row is the Terraform resource that upjet generates the kind from. Its fields are
// the ones marked ForceNew in that resource's schema, in hashicorp/terraform-provider-aws
// (internal/service) or hashicorp/terraform-provider-google (google/services).
var replacements = map[string]struct {
	source string
	fields []string
}{
	"Instance.rds.aws.upbound.io":                 {"aws_db_instance", []string{"availabilityZone", "backupTarget", "characterSetName", "customIamInstanceProfile", "dbName", "engine", "kmsKeyId", "ncharCharacterSetName", "snapshotIdentifier", "storageEncrypted", "timezone", "username"}},
	"Cluster.rds.aws.upbound.io":                  {"aws_rds_cluster", []string{"availabilityZones", "clusterScalabilityType", "databaseName", "dbSubnetGroupName", "engine", "engineMode", "kmsKeyId", "masterUsername", "storageEncrypted"}},
	"Bucket.s3.aws.upbound.io":                    {"aws_s3_bucket", []string{"objectLockEnabled"}},
	"Table.dynamodb.aws.upbound.io":               {"aws_dynamodb_table", []string{"hashKey", "localSecondaryIndex", "rangeKey"}},
	"ReplicationGroup.elasticache.aws.upbound.io": {"aws_elasticache_replication_group", []string{"atRestEncryptionEnabled", "dataTieringEnabled", "kmsKeyId", "networkType", "port", "subnetGroupName"}},
	"EBSVolume.ec2.aws.upbound.io":                {"aws_ebs_volume", []string{"availabilityZone", "encrypted", "kmsKeyId", "multiAttachEnabled", "outpostArn", "snapshotId"}},
	"FileSystem.efs.aws.upbound.io":               {"aws_efs_file_system", []string{"availabilityZoneName", "creationToken", "encrypted", "kmsKeyId", "performanceMode"}},
	"Key.kms.aws.upbound.io":                      {"aws_kms_key", []string{"customKeyStoreId", "customerMasterKeySpec", "keyUsage", "multiRegion"}},
	"Queue.sqs.aws.upbound.io":                    {"aws_sqs_queue", []string{"fifoQueue", "name"}},
	"VPC.ec2.aws.upbound.io":                      {"aws_vpc", []string{"cidrBlock", "ipv4IpamPoolId", "ipv4NetmaskLength"}},
	"Subnet.ec2.aws.upbound.io":                   {"aws_subnet", []string{"availabilityZone", "availabilityZoneId", "cidrBlock", "ipv6Native", "outpostArn", "vpcId"}},

	"DatabaseInstance.sql.gcp.upbound.io":        {"google_sql_database_instance", []string{"encryptionKeyName"}},
	"Bucket.storage.gcp.upbound.io":              {"google_storage_bucket", []string{"customPlacementConfig.dataLocations", "enableObjectRetention", "hierarchicalNamespace.enabled"}},
	"Disk.compute.gcp.upbound.io":                {"google_compute_disk", []string{"description", "diskEncryptionKey", "image", "physicalBlockSizeBytes", "snapshot", "sourceDisk", "storagePool", "type"}},
	"Instance.redis.gcp.upbound.io":              {"google_redis_instance", []string{"alternativeLocationId", "authorizedNetwork", "connectMode", "customerManagedKey", "locationId", "reservedIpRange", "tier", "transitEncryptionMode"}},
	"Instance.filestore.gcp.upbound.io":          {"google_filestore_instance", []string{"fileShares.name", "kmsKeyName", "networks.connectMode", "networks.modes", "networks.network", "protocol", "tier"}},
	"Instance.spanner.gcp.upbound.io":            {"google_spanner_instance", []string{"config"}},
	"Database.spanner.gcp.upbound.io":            {"google_spanner_database", []string{"databaseDialect", "encryptionConfig"}},
	"CryptoKey.kms.gcp.upbound.io":               {"google_kms_crypto_key", []string{"destroyScheduledDuration", "importOnly", "purpose", "versionTemplate.protectionLevel"}},
	"Subscription.pubsub.gcp.upbound.io":         {"google_pubsub_subscription", []string{"enableMessageOrdering", "filter", "topic"}},
	"RegistryRepository.artifact.gcp.upbound.io": {"google_artifact_registry_repository", []string{"format", "kmsKeyName", "mode"}},
	"Cluster.container.gcp.upbound.io":           {"google_container_cluster", []string{"clusterIpv4Cidr", "enableAutopilot", "initialNodeCount", "network", "networkingMode", "subnetwork"}},
}

// growing lists the sizes and versions that a cloud can raise in place, and never lower. The source is
// the API operation, or the Terraform resource, that changes them.
var growing = map[string]struct {
	source string
	fields []string
}{
	"Instance.rds.aws.upbound.io":                     {"RDS's ModifyDBInstance", []string{"allocatedStorage", "engineVersion"}},
	"Cluster.rds.aws.upbound.io":                      {"RDS's ModifyDBCluster", []string{"engineVersion"}},
	"EBSVolume.ec2.aws.upbound.io":                    {"EC2's ModifyVolume", []string{"size"}},
	"Disk.compute.gcp.upbound.io":                     {"Compute Engine's disks.resize", []string{"size"}},
	"FlexibleServer.dbforpostgresql.azure.upbound.io": {"Terraform's azurerm_postgresql_flexible_server", []string{"storageMb", "version"}},
}
