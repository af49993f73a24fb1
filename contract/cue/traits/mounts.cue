package traits

// What the traits that can be mounted share. The volume is named by the entry's label.
_#Mountable: {
	_#Trait

	// Mounts it in the container.
	mountPath: *null | _#MountPath

	_app:    _
	_key:    string
	_source: _
	_mounts: _
	_volumes: [if mountPath != null {name: _key, "mountPath": mountPath, source: _source}]
	_refused: {
		if _app.rendering {
			if mountPath != null {
				if !_app.workload.exists {error("mountPath applies to nothing, as there is no workload")}
				(_volumeClash & {mounts: _mounts, name: _key, "mountPath": mountPath}).refused
			}
		}
	}
}

_volumeClash: {
	mounts:    _
	name:      string
	mountPath: string
	refused: {
		if len([for mount in mounts if mount.name == name {true}]) > 1 {
			error("two volumes have the label \"\(name)\"; give one another")
		}
		for mount in mounts if mount.mountPath == mountPath if mount.name < name {
			error("\(mountPath) is where \"\(mount.name)\" is mounted already")
		}
	}
}

// What the traits that write a Secret share.
_#SecretWriter: {
	_#Mountable
	_app:          _
	_secrets:      _
	_writesSecret: string
	_source: secret: secretName: _writesSecret
	_refused: {
		if _app.rendering {
			if len([for written in _secrets if written == _writesSecret {true}]) > 1 {
				error("the Secret \"\(_writesSecret)\" has another owner among the traits, and they would overwrite each other")
			}
		}
	}
}
