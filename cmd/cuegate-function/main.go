// Command cuegate-function serves the composition function. It is what the function's image runs.
package main

import (
	"os"

	"github.com/cuegate/cuegate/function/server"
	"github.com/cuegate/cuegate/internal/version"
)

func main() {
	cmd := server.Command(cloudKeychains()...)
	cmd.Use, cmd.Version = "cuegate-function", version.String()
	cmd.CompletionOptions.DisableDefaultCmd = true
	if cmd.Execute() != nil {
		os.Exit(2)
	}
}
