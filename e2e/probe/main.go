// Command probe is a composition function for tests. Its input tells it to describe the container that
// it runs in, or to fail in some way.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"
)

type probe struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:9443")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	fnv1.RegisterFunctionRunnerServiceServer(server, probe{})
	log.Fatal(server.Serve(listener))
}

func (probe) RunFunction(_ context.Context, request *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	input := func(key string) string { return request.GetInput().GetFields()[key].GetStringValue() }
	data := map[string]any{}
	switch input("do") {
	case "crash":
		panic("told to")
	case "hang":
		time.Sleep(time.Hour)
	case "allocate":
		data["size"] = fmt.Sprint(len(slices.Repeat([]byte{1}, 1<<30)))
	case "fetch":
		if _, err := net.Dial("tcp", input("server")); err != nil {
			return &fnv1.RunFunctionResponse{Results: []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL, Message: err.Error()}}}, nil
		}
	case "describe":
		data = describe(input("server"), input("folder"))
	}
	object, err := structpb.NewStruct(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": data})
	resources := map[string]*fnv1.Resource{"facts": {Resource: object, Ready: fnv1.Ready_READY_TRUE}}
	return &fnv1.RunFunctionResponse{Desired: &fnv1.State{Resources: resources}}, err
}

// describe is given a server and a folder of the test's own.
func describe(server, folder string) map[string]any {
	var names []string
	interfaces, _ := net.Interfaces() // the test expects loopback
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			names = append(names, i.Name)
		}
	}
	status, _ := os.ReadFile("/proc/self/status") // the test expects these lines
	field := func(name string) string {
		_, rest, _ := strings.Cut(string(status), name+":\t")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	_, serverErr := net.Dial("tcp", server)
	_, folderErr := os.Stat(folder)
	return map[string]any{
		"interfaces":    strings.Join(names, " "),
		"reachesServer": fmt.Sprint(serverErr == nil),
		"seesFolder":    fmt.Sprint(folderErr == nil),
		"environment":   strings.Join(os.Environ(), " "),
		"user":          fmt.Sprint(os.Getuid()),
		"capabilities":  field("CapBnd"),
		"noNewPrivs":    field("NoNewPrivs"),
		"writeToRoot":   fmt.Sprint(os.WriteFile("/file", nil, 0o600)),
		"writeToTmp":    fmt.Sprint(os.WriteFile("/tmp/file", nil, 0o600) == nil),
	}
}
