package config

// Publish holds defaults for the flags of cuegate publish.
type Publish struct {
	Registry    string `json:"registry" doc:"HOST/PREFIX under which all artifacts go."`
	FunctionRef string `json:"functionRef" doc:"An existing function image to use instead of building one."`
	Embed       bool   `json:"embed" doc:"Bake the module and its dependencies into the function image."`
}
