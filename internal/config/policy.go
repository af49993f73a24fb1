package config

// Policy holds the platform's own rules.
type Policy struct{}
