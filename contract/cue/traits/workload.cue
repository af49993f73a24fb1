// Package traits builds a workload, and the objects around it, from a few inputs.
//
//	_web: traits.#Workload & {
//		input: out.input
//		image: "nginx:1.27"
//		ports: http: 8080
//		traits: scaler: {minReplicas: 2, maxReplicas: 5}
//	}
//	out: resources: _web.resources
//
// An input is honoured or refused, never dropped. Null means that an input is not given.
package traits

import "cuegate.dev/ready"

// #Workload is one container, run by a controller, with a Service if it has ports.
#Workload: {
	_#Component

	// Defaults to Deployment.
	kind:   *null | "Deployment" | "StatefulSet" | "DaemonSet" | error("kind must be Deployment, StatefulSet or DaemonSet")
	image!: string & !="" | error("image must name a container image")

	// Defaults to 1. Leave it out beside the scaler trait.
	replicas: *null | _#Count

	// The container's TCP ports, by name. The Service has the same.
	ports: {
		[=~_portName & !~"^.{16}"]: null | _#Port
		[!~_portName]:              error("a port's name must be lower-case letters, digits and single inner dashes, with a letter among them")
		[=~"^.{16}"]:               error("a port's name must be at most 15 characters")
	}

	// Environment variables: each a string, or the `valueFrom` of a Kubernetes EnvVar.
	env: [string]: null | string | {...} | error("a variable must be a string, or a struct that holds its valueFrom")

	// More volumes, by name. `source` is a Kubernetes volume source, such as {emptyDir: {}}.
	volumes: {
		[string]: {mountPath!: _#MountPath, source!: {...}}
		[!~_label]: error("a volume's name must be at most 63 lower-case letters, digits and inner dashes")
	}

	// An account that exists already. Without one, the rbac trait makes its own.
	serviceAccountName: *null | _#Subdomain
	os:                 *null | "linux" | "windows" | error("os must be linux or windows")

	// More fields for the container and for the pod's spec, as Kubernetes spells them.
	container: {...}
	pod: {...}

	identity: _
	traits:   _
	_app:     _

	_inputs: {kind: true, image: true, replicas: true, ports: true, env: true, volumes: true, serviceAccountName: true, os: true, container: true, pod: true}

	let Kind = [if kind != null {kind}, "Deployment"][0]
	let Ports = {for name, port in ports if port != null {(name): port}}
	_nameLimit: [if Kind == "StatefulSet" {52}, 63][0]
	_workload: {
		exists:     true
		"kind":     Kind
		"replicas": replicas
		"ports":    Ports
		"volumes":  volumes
		account:    serviceAccountName
		windows:    os == "windows"
		spread:     pod.topologySpreadConstraints != _|_
	}

	_refused: {
		if _app.rendering {
			if Kind == "DaemonSet" && replicas != null {
				error("a DaemonSet runs one pod on each node, so it takes no replicas")
			}
			for name, port in Ports for other, same in Ports if name < other if port == same {
				error("ports \(name) and \(other) are both \(port); a Service lists a port once")
			}
		}
	}

	// What the traits add to the pod.
	let Volumes = _podVolumes
	let EnvFrom = [if _has.externalSecrets for trait in traits.externalSecrets for source in trait._envFrom {source}]
	let Env = [for name, value in env if value != null {
		"name": name
		if (value & string) != _|_ {"value": value}
		if (value & string) == _|_ {valueFrom: value}
	}]
	_has:            _
	_fewestReplicas: _
	_podVolumes:     _
	_unsharedClaims: _

	_resources: {
		if _refused != _|_ {
			workload: {
				{Deployment: ready.#Deployment, StatefulSet: ready.#StatefulSet, DaemonSet: ready.#DaemonSet}[Kind]
				object: {
					apiVersion: "apps/v1"
					"kind":     Kind
					metadata: {_app.metadata, name: identity.name}
					spec: {
						if Kind != "DaemonSet" if !_has.scaler {"replicas": [if replicas != null {replicas}, 1][0]}
						if Kind == "StatefulSet" {serviceName: identity.name}

						// A new pod could never attach a claim that the old one still holds.
						if Kind == "Deployment" if len(_unsharedClaims) > 0 {
							strategy: rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
						}
						selector: matchLabels: identity.selector
						template: {
							metadata: labels: _app.metadata.labels
							spec: {
								pod
								for trait in traits if trait._pod != _|_ {trait._pod}
								if _has.topologySpread if _fewestReplicas > 1 if !_workload.spread {
									topologySpreadConstraints: [for i, constraint in traits.topologySpread._constraints if i < _fewestReplicas-1 {constraint}]
								}
								containers: [{
									container
									if _has.securityContext {traits.securityContext._container}
									name:    "app"
									"image": image
									if len(Ports) > 0 {"ports": [for name, port in Ports {"name": name, containerPort: port}]}
									if len(Env) > 0 {"env": Env}
									if len(EnvFrom) > 0 {envFrom: EnvFrom}
									if len(Volumes) > 0 {volumeMounts: [for volume in Volumes {name: volume.name, mountPath: volume.mountPath}]}
								}]
								if len(Volumes) > 0 {"volumes": [for volume in Volumes {volume.source, name: volume.name}]}
								if serviceAccountName != null {"serviceAccountName": serviceAccountName}
								if os != null {"os": name: os}
							}
						}
					}
				}
			}
			if len(Ports) > 0 {
				service: {
					ready.#Exists
					object: {
						apiVersion: "v1"
						"kind":     "Service"
						metadata: {_app.metadata, name: identity.name}
						spec: {
							selector: identity.selector
							"ports": [for name, port in Ports {"name": name, "port": port, targetPort: name}]
						}
					}
				}
			}
		}
	}
}
