package config

// Bundles says where ServiceBundles are.
type Bundles struct {
	Files []string `json:"files" doc:"Globs of bundles that are not called servicebundle.yaml."`
}
