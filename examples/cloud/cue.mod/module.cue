module: "example.com/cloud@v0"
language: {
	version: "v0.16.0"
}
source: {
	kind: "self"
}
