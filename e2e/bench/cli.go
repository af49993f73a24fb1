package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
)

// invocation is a command line, run in a folder, that must end with the given exit code.
type invocation struct {
	dir  string
	args []string
	exit int
}

// cost is what a command took. Memory is its peak, in bytes.
type cost struct {
	cpu, wall time.Duration
	memory    int64
	lines     int
	// verdict is the last line of the output.
	verdict string
}

func (b *bench) cuegate(dir string, args ...string) invocation {
	return invocation{dir: dir, args: append([]string{filepath.Join(b.bin, "cuegate")}, args...)}
}

func (b *bench) cuefn(dir string, args ...string) invocation {
	return invocation{dir: dir, args: append([]string{b.peer}, args...)}
}

func (b *bench) once(i invocation) (cost, error) {
	cmd := exec.Command(i.args[0], i.args[1:]...)
	cmd.Dir, cmd.Env = i.dir, b.env("none")
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		return cost{}, err
	}
	if state := cmd.ProcessState; state.ExitCode() != i.exit {
		return cost{}, fmt.Errorf("%s ended with %s:\n%.2000s", strings.Join(i.args, " "), state, output)
	}
	text := strings.TrimSpace(string(output))
	return cost{
		verdict: text[strings.LastIndex(text, "\n")+1:],
		cpu:     cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), wall: time.Since(began),
		memory: peakMemory(cmd.ProcessState), lines: bytes.Count(output, []byte("\n")),
	}, nil
}

// measure runs the commands in turn, round after round, and returns the medians of each. A first round warms the caches.
func (b *bench) measure(invocations ...invocation) ([]cost, error) {
	cpu, wall := make([][]time.Duration, len(invocations)), make([][]time.Duration, len(invocations))
	memory := make([][]int64, len(invocations))
	costs := make([]cost, len(invocations))
	for round := range b.rounds + 1 {
		for n, invocation := range invocations {
			c, err := b.once(invocation)
			if err != nil {
				return nil, err
			}
			if round > 0 {
				cpu[n] = append(cpu[n], c.cpu)
				wall[n] = append(wall[n], c.wall)
				memory[n] = append(memory[n], c.memory)
				costs[n] = cost{cpu: median(cpu[n]), wall: median(wall[n]), memory: median(memory[n]), lines: c.lines}
			}
		}
	}
	return costs, nil
}

// repository writes copies of a workload, as separate modules, into a new folder. One copy is the folder itself.
func (b *bench) repository(w workload, copies int) (string, error) {
	dir, err := os.MkdirTemp(b.dir, w.flavour())
	if err != nil {
		return "", err
	}
	if copies == 1 {
		return dir, w.write(dir, w.flavour())
	}
	for i := range copies {
		name := fmt.Sprint(w.flavour(), i)
		if err := w.write(filepath.Join(dir, name), name); err != nil {
			return "", err
		}
	}
	return dir, nil
}

func (b *bench) test() error {
	table("CPU of `test`, in ms", "Workload", "Fixtures", "cuefn", "cuegate", "Ratio", "Target")
	for _, c := range []struct {
		heavy    bool
		fixtures int
		target   float64
	}{{false, 1, 1}, {false, 100, 2}, {true, 1, 1}, {true, 10, 2}, {true, 100, 5}} {
		w := workload{heavy: c.heavy, fixtures: c.fixtures, objects: 4}
		dir, err := b.repository(w, 1)
		if err != nil {
			return err
		}
		costs, err := b.measure(b.cuefn(dir, "test", "--dir", "."), b.cuegate(dir, "test", "--dir", "."))
		if err != nil {
			return err
		}
		r := ratio(costs[0].cpu, costs[1].cpu)
		row(w.flavour(), fmt.Sprint(w.fixtures), milliseconds(costs[0].cpu), milliseconds(costs[1].cpu), times(r),
			b.verdict(fmt.Sprintf("test on %s with %d fixtures", w.flavour(), w.fixtures), times(c.target), r >= c.target))
	}
	return nil
}

func (b *bench) check() error {
	costs, err := b.measure(b.cuefn(b.module, "check", "--dir", "."), b.cuefn(b.module, "test", "--dir", "."), b.cuegate(b.module, "check", "--no-cache", "."))
	if err != nil {
		return err
	}
	peer, ours := cost{cpu: costs[0].cpu + costs[1].cpu, wall: costs[0].wall + costs[1].wall}, costs[2]
	table("A full `check` of "+filepath.Base(b.module)+", in ms", "Time", "cuefn `check` and `test`", "cuegate `check`", "cuegate ÷ cuefn", "Target")
	row("CPU", milliseconds(peer.cpu), milliseconds(ours.cpu), times(ratio(ours.cpu, peer.cpu)), "none")
	row("Wall", milliseconds(peer.wall), milliseconds(ours.wall), times(ratio(ours.wall, peer.wall)),
		b.verdict("check", "at most 3×, and under a second", ours.wall <= 3*peer.wall && ours.wall < time.Second))
	return nil
}

func (b *bench) scale() error {
	table("Ten times the work, for cuegate on the small workload", "Command", "Grows", "CPU, ms", "Ratio", "Memory, MB", "Target")
	type size struct{ modules, fixtures, objects int }
	for _, c := range []struct {
		grows string
		sizes [2]size
	}{
		{"modules, 10 to 100", [2]size{{10, 1, 4}, {100, 1, 4}}},
		{"fixtures, 10 to 100", [2]size{{1, 10, 4}, {1, 100, 4}}},
		{"objects, 100 to 1,000", [2]size{{1, 1, 100}, {1, 1, 1000}}},
	} {
		var dirs []string
		for _, s := range c.sizes {
			dir, err := b.repository(workload{fixtures: s.fixtures, objects: s.objects}, s.modules)
			if err != nil {
				return err
			}
			dirs = append(dirs, dir)
		}
		for _, args := range [][]string{{"test", "--dir", "."}, {"check", "--no-cache", "."}} {
			if args[0] == "test" && c.sizes[0].modules > 1 {
				continue
			}
			costs, err := b.measure(b.cuegate(dirs[0], args...), b.cuegate(dirs[1], args...))
			if err != nil {
				return err
			}
			r := ratio(costs[1].cpu, costs[0].cpu)
			row("`"+args[0]+"`", c.grows, milliseconds(costs[0].cpu)+" to "+milliseconds(costs[1].cpu), times(r),
				megabytes(costs[0].memory)+" to "+megabytes(costs[1].memory),
				b.verdict(args[0]+" with more "+c.grows, "at most 12×, memory 10×", r <= 12 && ratio(costs[1].memory, costs[0].memory) <= 10))
		}
	}
	return nil
}

// wrongGolden is not run on cuefn, whose diff would take all of the machine's memory.
func (b *bench) wrongGolden() error {
	dir, err := b.repository(workload{fixtures: 1, objects: 1000}, 1)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "tests", "case000.txtar")
	edit := func(change func([]byte) []byte) error {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return source.WriteFile(path, change(text))
	}
	if err := edit(func(text []byte) []byte {
		inputs, _, _ := bytes.Cut(text, []byte("-- want.cue --"))
		return append(inputs, "-- want.yaml --\nresources: {}\n"...)
	}); err != nil {
		return err
	}
	if _, err := b.once(b.cuegate(dir, "test", "--dir", ".", "--update")); err != nil {
		return err
	}
	if err := edit(func(text []byte) []byte { return bytes.Replace(text, []byte("port: 80\n"), []byte("port: 81\n"), 1) }); err != nil {
		return err
	}
	failing := b.cuegate(dir, "test", "--dir", ".")
	failing.exit = 1
	costs, err := b.measure(failing)
	if err != nil {
		return err
	}
	table("One wrong line in a golden of 1,000 objects", "CPU, ms", "Memory, MB", "Lines printed", "Target")
	row(milliseconds(costs[0].cpu), megabytes(costs[0].memory), fmt.Sprint(costs[0].lines),
		b.verdict("wrong golden", "under 300 MB and 50 lines", costs[0].memory < 300e6 && costs[0].lines < 50))
	return nil
}
