package imagecontract

import (
	"slices"
	"strings"

	"github.com/distribution/reference"
)

// Wildcard reports whether text matches a pattern in which * stands for any characters.
func Wildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}

// Listed reports whether one of the patterns matches an image, with its tag or without.
func Listed(patterns []string, image string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(spellings(image), func(full string) bool {
			return matches(pattern, full) || matches(pattern, Repository(full))
		})
	})
}

// spellings returns an image as it is written, and as the kubelet completes it.
func spellings(image string) []string {
	if full, err := Canonical(image); err == nil && full != image {
		return []string{image, full}
	}
	return []string{image}
}

// matches keeps a wildcard that is part of a host's name inside the host, or *.example.com/*
// would send a question to whoever has a folder of that name.
func matches(pattern, image string) bool {
	host, path, hasPath := strings.Cut(pattern, "/")
	if !hasPath || host == "*" {
		return Wildcard(pattern, image)
	}
	imageHost, imagePath, hasPath := strings.Cut(image, "/")
	return hasPath && Wildcard(host, imageHost) && Wildcard(path, imagePath)
}

// Repository returns an image, or a pattern, without its tag and digest.
func Repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

// Canonical returns what the kubelet pulls for an image: with a host, and with a digest or else a tag.
func Canonical(image string) (string, error) {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return "", err
	}
	return named.String(), nil
}
