module: "example.com/traits@v0"
language: version: "v0.16.0"
