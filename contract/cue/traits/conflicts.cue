package traits

// The refusals that concern several traits. No trait may read another: CUE would then
// evaluate the traits in a circle, and the result would depend on how the author arranged them.
// Each conflict with null lends its error the line of the author's value.
_#Conflicts: {
	traits:          _
	_app:            _
	_has:            _
	_podVolumes:     _
	_unsharedClaims: _
	_fewestReplicas: _

	_refused: {
		if _app.rendering {
			for i, volume in _podVolumes for j, earlier in _podVolumes if j < i {
				if volume.name == earlier.name {
					(volume.name): volume.mountPath & null | error("two volumes have the label \"\(volume.name)\"; give one another")
				}
				if volume.name != earlier.name && volume.mountPath == earlier.mountPath {
					(volume.name): volume.mountPath & null | error("\(volume.mountPath) is where \"\(earlier.name)\" is mounted already")
				}
			}

			let Writers = [
				if _has.expose {secret: traits.expose._writesSecret, kind: "expose"},
				for kind, entries in traits if kind == "certificates" || kind == "externalSecrets" || kind == "secrets"
				for label, trait in entries {secret: trait._writesSecret, "kind": kind, "label": label},
			]
			for i, writer in Writers for j, earlier in Writers if j < i if writer.secret == earlier.secret {
				(writer.label): traits[writer.kind][writer.label] & null |
					error("the Secret \"\(writer.secret)\" has another owner in \(earlier.kind), and they would overwrite each other")
			}

			if _has.expose for kind, trait in traits if kind == traits.expose._standsFor {
				(kind): trait & null | error("expose makes this kind of route on this platform; keep expose or \(kind)")
			}

			for label in _unsharedClaims {
				if _has.scaler if traits.scaler._max > 1 {
					scaler: traits.scaler & null |
						error("maxReplicas is \(traits.scaler._max), but pods on several nodes cannot share the claim \"\(label)\"; give it ReadWriteMany")
				}
				if _app.workload.kind == "DaemonSet" || (!_has.scaler && _fewestReplicas > 1) {
					(label): traits.pvcs[label] & null |
						error("the workload has pods on several nodes, which cannot share the claim \"\(label)\"; give it ReadWriteMany")
				}
			}

			if _has.volsync for label, backup in traits.volsync if backup.sourcePVC == null
			if len([if _has.pvcs for claim in traits.pvcs if claim._name == backup._claim {true}]) == 0 {
				(label): backup & null | error("set sourcePVC, as pvcs makes no claim called \"\(backup._claim)\"")
			}
		}
	}
}
