module: "example.com/ready@v0"
language: version: "v0.16.0"
