package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// manyModules measures the cache and the workers, on distinct copies of the service example. It is one round, since a first run takes long.
func (b *bench) manyModules() error {
	few, err := b.copiesOfService(10)
	if err != nil {
		return err
	}
	many, err := b.copiesOfService(100)
	if err != nil {
		return err
	}
	var errs []error
	measure := func(dir string, exit int, args ...string) cost {
		i := b.cuegate(dir, args...)
		i.exit = exit
		c, err := b.once(i)
		errs = append(errs, err)
		return c
	}
	show := func(run string, c cost, target string) {
		row(run, milliseconds(c.cpu), milliseconds(c.wall), megabytes(c.memory), target)
	}

	table("`check` on copies of examples/service", "Run", "CPU, ms", "Wall, ms", "Largest process, MB", "Target")
	ten := measure(few, 0, "check")
	show("10 modules", ten, "none")
	first := measure(many, 0, "check")
	show("100 modules", first, b.verdict("memory of 100 modules", "at most twice the memory of 10", first.memory <= 2*ten.memory))
	second := measure(many, 0, "check")
	show("Again, with nothing changed", second, b.verdict("a second run", "under a second, and 2% of the CPU", second.wall < time.Second && second.cpu <= first.cpu/50))

	edited := filepath.Join(many, "service7", "edit.cue")
	errs = append(errs, os.WriteFile(edited, []byte("package service\n\n_edited: true\n"), 0o600))
	third := measure(many, 0, "check")
	listed := measure(many, 0, "list", "--changed", "--base", "HEAD")
	oneModule := third.cpu < second.cpu+2*ten.cpu/10 && listed.lines == 1
	show("After one edit", third, b.verdict("one edit", "one module is checked, and listed", oneModule))

	errs = append(errs, os.WriteFile(edited, []byte("package service\n\nimport \"list\"\n\n_all: list.Range(0, 1e9, 1)\n"), 0o600))
	fourth := measure(many, 1, "check")
	othersChecked := strings.Contains(fourth.verdict, "FAIL 1 error") && strings.Contains(fourth.verdict, "100 modules")
	show("After one module is made to run away", fourth, b.verdict("a runaway", "one error, and the others are checked", othersChecked))
	return errors.Join(errs...)
}

// copiesOfService commits copies that each have a group and a module path of their own.
func (b *bench) copiesOfService(copies int) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "services")
	if err != nil {
		return "", err
	}
	example := os.DirFS(filepath.Join(filepath.Dir(b.module), "service"))
	for i := range copies {
		name := fmt.Sprint("service", i)
		err := fs.WalkDir(example, ".", func(path string, entry fs.DirEntry, err error) error {
			target := filepath.Join(dir, name, path)
			if err != nil || entry.IsDir() {
				return errors.Join(err, os.Mkdir(target, 0o700))
			}
			data, err := fs.ReadFile(example, path)
			data = bytes.ReplaceAll(data, []byte("platform.example.com"), []byte(name+".example.com"))
			data = bytes.ReplaceAll(data, []byte("example.com/service@"), []byte("example.com/"+name+"@"))
			return errors.Join(err, os.WriteFile(target, data, 0o600))
		})
		if err != nil {
			return "", err
		}
	}
	for _, line := range []string{"git init -q", "git add -A", "git -c user.name=bench -c user.email=bench@example.com commit -qm Start"} {
		if _, err := b.once(invocation{dir: dir, args: strings.Fields(line)}); err != nil {
			return "", err
		}
	}
	return dir, nil
}
