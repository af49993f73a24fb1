package traits

import (
	"list"

	"cuegate.dev/ready"
)

// A PersistentVolumeClaim.
_#PVC: {
	_#Mountable

	// Defaults to NAME-LABEL.
	name: *null | _#Subdomain

	// Defaults to the platform's.
	size: *null | _#Size

	// Defaults to the cluster's default class. "" asks for a volume with no class.
	storageClassName: *null | "" | _#Subdomain

	// Defaults to ReadWriteOnce.
	accessModes: *null | [..._#AccessMode]

	_app:      _
	_key:      _
	mountPath: _
	let Platform = _app.capabilities
	let Size = [if size != null {size}, Platform.defaultStorageSize][0]
	let Modes = [if accessModes != null {accessModes}, ["ReadWriteOnce"]][0]
	_name: [if name != null {name}, "\(_app.name)-\(_key)"][0]
	_source: persistentVolumeClaim: claimName: _name
	_unshared: mountPath != null && !list.Contains(Modes, "ReadWriteMany") && !list.Contains(Modes, "ReadOnlyMany")

	_refused: {
		if _app.rendering {
			if size == null && Platform.defaultStorageSize == _|_ {
				error("set size, as the platform gives no input.environment.capabilities.defaultStorageSize")
			}
			if Platform.maxStorageSize != _|_ if (_bytes & {size: Size}).out > (_bytes & {size: Platform.maxStorageSize}).out {
				error("size is \(Size), but the platform allows at most \(Platform.maxStorageSize)")
			}
			if len(Modes) == 0 {error("accessModes cannot be empty")}
			if len(Modes) > 1 && list.Contains(Modes, "ReadWriteOncePod") {error("ReadWriteOncePod cannot stand beside another access mode")}
		}
	}

	_resources: {
		if _refused != _|_ {
			"pvc-\(_key)": {
				ready.#Claim
				object: {
					apiVersion: "v1"
					kind:       "PersistentVolumeClaim"
					metadata: {_app.metadata, name: _name}
					spec: {
						accessModes: Modes
						resources: requests: storage: Size
						if storageClassName != null {"storageClassName": storageClassName}
					}
				}
			}
		}
	}
}

_#AccessMode: "ReadWriteOnce" | "ReadWriteOncePod" | "ReadWriteMany" | "ReadOnlyMany" |
	error("an access mode must be ReadWriteOnce, ReadWriteOncePod, ReadWriteMany or ReadOnlyMany")

// A VolSync ReplicationSource that backs a claim up with restic.
_#VolSync: {
	_#Trait

	// Defaults to NAME-LABEL, which pvcs must then make.
	sourcePVC: *null | _#Subdomain

	// Five cron fields, or a macro such as @daily.
	schedule: *null | =~_schedule | error("schedule must be five cron fields of digits, or a macro such as @daily")

	// Defaults to Snapshot.
	copyMethod: *null | "Snapshot" | "Clone" | "Direct" | error("copyMethod must be Snapshot, Clone or Direct")

	// How many backups to keep. Defaults to 7 daily, 4 weekly and 3 monthly.
	retain: *null | {[=~"^(hourly|daily|weekly|monthly|yearly)$"]: null | int & >=0 & <=2147483647 | error("a number of backups to keep cannot be negative")}

	// The Secret that holds restic's settings, made elsewhere. Defaults to NAME-volsync-secret.
	repository: *null | _#Subdomain

	_app: _
	_key: string
	let Platform = _app.capabilities
	_claim: [if sourcePVC != null {sourcePVC}, "\(_app.name)-\(_key)"][0]
	let Method = [if copyMethod != null {copyMethod}, "Snapshot"][0]
	let Retain = {if retain != null for period, count in retain if count != null {(period): count}}

	_refused: {
		if _app.rendering {
			if schedule == null {error("a backup needs a schedule")}
		}
	}

	_resources: {
		if _refused != _|_ {
			"volsync-\(_key)": {
				ready.#Exists
				object: {
					apiVersion: "volsync.backube/v1alpha1"
					kind:       "ReplicationSource"
					metadata: {_app.metadata, name: (_shorten & {stem: _claim, suffix: "-backup", limit: 253}).out}
					spec: {
						sourcePVC: _claim
						trigger: "schedule": schedule
						restic: {
							"repository": [if repository != null {repository}, "\(_app.name)-volsync-secret"][0]
							copyMethod: Method
							retain: {
								Retain
								for period, count in {daily: 7, weekly: 4, monthly: 3} if Retain[period] == _|_ {(period): count}
							}
							if Platform.backupStorageClassName != _|_ {storageClassName: Platform.backupStorageClassName}
							if Platform.backupVolumeSnapshotClassName != _|_ && Method == "Snapshot" {
								volumeSnapshotClassName: Platform.backupVolumeSnapshotClassName
							}
						}
					}
				}
			}
		}
	}
}

_cronField: "(\\*(/[0-9]+)?|[0-9]+([-/][0-9]+)?|[0-9]+(,[0-9]+)+)"
_schedule:  "^(@(annually|yearly|monthly|weekly|daily|hourly)|(\(_cronField) ){4}\(_cronField))$"
