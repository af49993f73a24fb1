package traits

// What the traits that can be mounted share. The volume is named by the entry's label.
_#Mountable: {
	_#Trait

	// Mounts it in the container.
	mountPath: *null | _#MountPath

	_app:    _
	_key:    string
	_source: _
	_volumes: [if mountPath != null {name: _key, "mountPath": mountPath, source: _source}]
	_refused: {
		if _app.rendering if mountPath != null if !_app.workload.exists {
			error("mountPath applies to nothing, as there is no workload")
		}
	}
}

// What the traits that write a Secret share.
_#SecretWriter: {
	_#Mountable
	_writesSecret: string
	_source: secret: secretName: _writesSecret
}
