package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/cuegate/cuegate/internal/testing/functiontest"
)

// server is a running function, ours or the peer's, with its default settings.
type server struct {
	name string
	// id is its process's. cmd is nil for one in a container.
	id   int
	cmd  *exec.Cmd
	conn *grpc.ClientConn
}

// newServer returns a client for a server that is still to be started, with these flags.
func newServer() (*server, []string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		return nil, nil, err
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	return &server{conn: conn}, []string{"--insecure", "--address=" + address, "--metrics-address=127.0.0.1:0"}, err
}

func startServer(env []string, program string, args ...string) (*server, error) {
	s, flags, err := newServer()
	if err != nil {
		return nil, err
	}
	s.name = program
	s.cmd = exec.Command(program, append(args, flags...)...)
	s.cmd.Env = env
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	s.id = s.cmd.Process.Pid
	return s, nil
}

func (s *server) stop() {
	_ = s.conn.Close()
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

func (s *server) call(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	rsp, err := fnv1.NewFunctionRunnerServiceClient(s.conn).RunFunction(ctx, req, grpc.WaitForReady(true))
	if fatal := functiontest.Messages(rsp, fnv1.Severity_SEVERITY_FATAL); fatal != "" {
		err = errors.New(fatal)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	return rsp, nil
}

// load makes the calls numbered from first on, some at a time.
func (s *server) load(request func(int) *fnv1.RunFunctionRequest, first, count, atOnce int) error {
	var group errgroup.Group
	var taken atomic.Int64
	for range atOnce {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				if _, err := s.call(request(first + i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// cpu counts the server and its workers, living or ended.
func (s *server) cpu() (total time.Duration) {
	for _, process := range functiontest.Family(s.id) {
		total += process.CPU
	}
	return total
}

// memory adds up one field of /proc/PID/status over the server and its workers, in bytes.
// A page of the program that several of them share is counted for each.
func (s *server) memory(field string) (total int64) {
	for _, process := range functiontest.Family(s.id) {
		total += statusField(process.ID, field)
	}
	return total
}

// repeated is how much of that sum is the program's own pages, counted again for each worker.
func (s *server) repeated() int64 {
	var largest int64
	for _, process := range functiontest.Family(s.id) {
		largest = max(largest, statusField(process.ID, "RssFile"))
	}
	return s.memory("RssFile") - largest
}

func statusField(id int, field string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	for line := range strings.SplitSeq(string(status), "\n") {
		if words := strings.Fields(line); len(words) == 3 && words[0] == field+":" {
			kilobytes, _ := strconv.ParseInt(words[1], 10, 64)
			return kilobytes << 10
		}
	}
	return 0
}
