package traits

// #Capabilities is what the platform decides. Traits read it from input.environment.capabilities.
#Capabilities: {
	// What expose makes: an Ingress or an HTTPRoute.
	controllerType?: null | "ingress" | "gateway" | error("the capability controllerType must be ingress or gateway")

	// The hosts that expose may serve, such as "*.apps.example.com". The * stands for one label.
	allowedHostnameWildcard?: null | =~"^\\*\\.." | error("the capability allowedHostnameWildcard must start with *.")

	// The parent of an HTTPRoute that names none.
	gateway?: null | {name!: string, namespace?: string, sectionName?: string}

	// For an exposed Ingress: its class, the ClusterIssuer that turns on managed TLS, redirects and sign-in.
	ingressClassName?:         null | string
	certManagerClusterIssuer?: null | string
	sslRedirect?:              null | bool
	forceSslRedirect?:         null | bool
	authURL?:                  null | =~"^https?://[^?#]+$" | error("the capability authURL must be a URL with no query")
	authSigninURL?:            null | string
	authResponseHeaders?:      null | string

	// Where routed traffic comes from. Each route then admits it to its backends; [] turns that off.
	trafficSources?: [...{namespace!: _#Label, podSelector?: null | _#Selector}] |
		error("the capability trafficSources must be a list of {namespace, podSelector}; [] turns the allow policies off")

	// Who signs certificates. The kind defaults to ClusterIssuer.
	issuerRef?: null | {name!: string, kind?: string, group?: string}

	// Where external secrets come from. The kind defaults to ClusterSecretStore.
	secretStoreRef?: null | _#StoreRef

	defaultStorageSize?: null | _#Size
	maxStorageSize?:     null | _#Size

	// The classes of the copies that VolSync makes.
	backupStorageClassName?:        null | string
	backupVolumeSnapshotClassName?: null | string

	// The scaler's defaults and cap.
	defaultMinReplicas?: null | int & >=1
	defaultMaxReplicas?: null | int & >=1
	maxReplicas?:        null | int & >=1
}
