package review

import (
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
)

// store matches the kinds that providers and operators give to what keeps data. It goes by the
// last word, so that a Bucket counts and a BucketPolicy does not.
var store = regexp.MustCompile(`(Bucket|Database|DB|Volume|Disk|Table|Dataset|Queue|Topic|Stream|Repository|Registry|Vault|` +
	`Snapshot|Backup|File[sS]ystem|Share|Storage|Store|Cluster|ReplicationGroup|FlexibleServer|Instance|CryptoKey|` +
	`(?i:postgres|postgresql|sql|redis|valkey|kafka|elasticsearch|opensearch))$|^(Key|Container|Account|Server)$`)

// DataLost says what is lost with the object that the update deletes, or is "".
func (u *Update) DataLost() string {
	if !u.Deletes() {
		return ""
	}
	body := u.Old.Body
	has := func(keys ...string) bool {
		value, _ := fieldpath.New(keys...).Get(body)
		list, _ := value.([]any)
		fields, _ := value.(map[string]any)
		return len(list)+len(fields) > 0
	}
	switch u.Old.GroupKind.String() {
	case "PersistentVolumeClaim":
		return "the data on its volume"
	case "PersistentVolume":
		if fieldpath.Text(body, "spec", "persistentVolumeReclaimPolicy") == "Delete" {
			return "the data on it"
		}
	case "Namespace":
		return "everything in it"
	case "CustomResourceDefinition.apiextensions.k8s.io", "CompositeResourceDefinition.apiextensions.crossplane.io":
		return "every object of the kind that it defines"
	case "Secret":
		if !has("data") && !has("stringData") && fieldpath.Text(body, "type") != "kubernetes.io/service-account-token" {
			return "the values that others have written to it"
		}
	case "StatefulSet.apps":
		switch {
		case !has("spec", "volumeClaimTemplates"):
		case fieldpath.Text(body, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
			return "its claims and their data"
		case u.Successor == nil || u.Successor.Name() != u.Old.Name(): // one of the same name finds them again
			return "the use of its claims, whose data is left with nothing to serve it"
		}
	case "SecretStore.external-secrets.io", "ClusterSecretStore.external-secrets.io", "ScheduledBackup.postgresql.cnpg.io":
	default:
		if u.Old.Kind.Status != apiserver.BuiltIn && !orphans(body) && (store.MatchString(u.Old.GroupKind.Kind) || wrapsData(body) || has("spec", "storage")) {
			return "the data that a " + u.Old.GroupKind.Kind + " holds"
		}
	}
	return ""
}

// orphans reports whether a managed resource leaves its external resource when it is deleted.
func orphans(body renderer.Object) bool {
	value, _ := fieldpath.New("spec", "managementPolicies").Get(body)
	if policies, ok := value.([]any); ok && !slices.Contains(policies, any("*")) {
		return !slices.Contains(policies, any("Delete"))
	}
	return fieldpath.Text(body, "spec", "deletionPolicy") == "Orphan"
}

// wrapsData reports whether the object applies a manifest of something that holds data.
func wrapsData(body renderer.Object) bool {
	kind := fieldpath.Text(body, "spec", "forProvider", "manifest", "kind")
	return kind == "PersistentVolumeClaim" || kind == "Namespace" || store.MatchString(kind)
}
