package config

// Contracts says where component contracts are looked for.
type Contracts struct {
	Images []string `json:"images" doc:"Patterns of the images whose registry is asked for a contract."`
}
