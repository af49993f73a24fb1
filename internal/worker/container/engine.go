package container

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// Engines lists the programs that can run a container, in the order in which they are tried.
var Engines = []string{"docker", "podman"}

// engine is one of Engines. Both take the same commands.
type engine string

// commandTimeout bounds a command that moves no image.
const commandTimeout = 30 * time.Second

// findEngine returns the first that answers. A client is often installed where no daemon runs.
func findEngine(ctx context.Context, chosen string) (engine, error) {
	candidates := Engines
	if chosen != "" {
		candidates = []string{chosen}
	}
	var first error
	for _, candidate := range candidates {
		err := engine(candidate).ask(ctx, "version")
		if err == nil {
			return engine(candidate), nil
		}
		if !errors.Is(err, exec.ErrNotFound) {
			first = cmp.Or(first, err)
		}
	}
	return "", cmp.Or(first, fmt.Errorf("there is no %s on the PATH", strings.Join(candidates, " or ")))
}

// ask runs a short command.
func (e engine) ask(ctx context.Context, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return e.feed(ctx, nil, args...)
}

// feed runs a command with an input.
func (e engine) feed(ctx context.Context, input io.Reader, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, string(e), args...)
	cmd.Stdin = input
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return e.failed(args[0], err, stderr.String())
	}
	return nil
}

// failed words an error with what the engine printed, if it printed anything.
func (e engine) failed(command string, err error, printed string) error {
	if words := strings.Fields(printed); len(words) > 0 {
		err = errors.New(strings.Join(words, " "))
	}
	return fmt.Errorf("`%s %s` failed: %w", e, command, err)
}
