package relay

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// TestMain is also the function: it echoes one connection, and never listens where it has no address.
func TestMain(m *testing.M) {
	address, isFunction := os.LookupEnv("ECHO_AT")
	if !isFunction {
		os.Exit(m.Run())
	}
	fmt.Println("started with", os.Args[1:], os.Environ())
	if address == "" {
		time.Sleep(time.Hour)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		panic(err)
	}
	conn, err := listener.Accept()
	if err != nil {
		panic(err)
	}
	_, _ = io.Copy(conn, conn)
}

type running struct {
	*exec.Cmd
	in  io.WriteCloser
	out io.Reader
	log bytes.Buffer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func freePort() uint16 {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return uint16(listener.Addr().(*net.TCPAddr).Port)
}

// onEachMachine runs a test on this processor, and on the other where QEMU is installed.
func onEachMachine(t *testing.T, test func(t *testing.T, start func(Function) *running)) {
	for architecture, emulator := range map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"} {
		t.Run(architecture, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "relay")
			command := []string{file}
			if architecture != runtime.GOARCH {
				if _, err := exec.LookPath(emulator); err != nil {
					t.Skip(err)
				}
				command = []string{emulator, file}
			}
			test(t, func(f Function) *running {
				if err := os.WriteFile(file, must(Build(architecture, f)), 0o755); err != nil {
					t.Fatal(err)
				}
				r := &running{Cmd: exec.CommandContext(t.Context(), command[0], command[1:]...)}
				r.Env = []string{"HTTPS_PROXY=secret"}
				r.Stderr = &r.log
				r.in = must(r.StdinPipe())
				r.out = must(r.StdoutPipe())
				if err := r.Start(); err != nil {
					t.Fatal(err)
				}
				return r
			})
		})
	}
}

func TestItCarriesBytesBothWaysUntilItsInputCloses(t *testing.T) {
	onEachMachine(t, func(t *testing.T, start func(Function) *running) {
		self := must(os.Executable())
		port := freePort()
		env := []string{"PATH=/absent:" + filepath.Dir(self), fmt.Sprint("ECHO_AT=127.0.0.1:", port)}
		r := start(Function{Command: []string{filepath.Base(self), "two words"}, Env: env, Port: port})
		if first := must(io.ReadAll(io.LimitReader(r.out, 1))); string(first) != string(Ready) {
			t.Fatalf("it printed %q first, and ended with %v: %s", first, r.Wait(), &r.log)
		}
		sent := make([]byte, 1<<20)
		must(rand.NewChaCha8([32]byte{}).Read(sent))
		go func() { _, _ = r.in.Write(sent) }()
		if got := must(io.ReadAll(io.LimitReader(r.out, int64(len(sent))))); !bytes.Equal(got, sent) {
			t.Errorf("%d other bytes came back", len(got))
		}
		_ = r.in.Close()
		if err := r.Wait(); err != nil {
			t.Error(err)
		}
		if want := fmt.Sprintln("started with [two words]", env); r.log.String() != want {
			t.Errorf("the function logged %q, want %q", &r.log, want)
		}
	})
}

func TestItEndsWithItsInputBeforeTheFunctionListens(t *testing.T) {
	onEachMachine(t, func(t *testing.T, start func(Function) *running) {
		r := start(Function{Command: []string{must(os.Executable())}, Env: []string{"ECHO_AT="}, Port: freePort()})
		time.Sleep(100 * time.Millisecond)
		_ = r.in.Close()
		// This also waits for the function, which holds the log open.
		if err := r.Wait(); err != nil {
			t.Error(err)
		}
	})
}

func TestItEndsWithTheFunction(t *testing.T) {
	onEachMachine(t, func(t *testing.T, start func(Function) *running) {
		r := start(Function{Command: []string{"/absent"}, Port: freePort()})
		err := r.Wait()
		if r.ProcessState.ExitCode() != ExitEnded || !strings.Contains(r.log.String(), "cannot execute /absent") {
			t.Errorf("it ended with %v: %s", err, &r.log)
		}
	})
}
