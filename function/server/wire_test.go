package server

import (
	"math/rand/v2"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
)

func encoded(t testing.TB, step function.Input) []byte {
	t.Helper()
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(functiontest.Request(step, engine.Input{Name: "demo", Spec: engine.Object{"size": 1}}))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// agreesWithProtobuf holds that the server checks the very input that a worker would see. It reports whether both read one.
func agreesWithProtobuf(t *testing.T, request []byte) bool {
	input, err := readInput(request)
	req := &fnv1.RunFunctionRequest{}
	if err != nil || proto.Unmarshal(request, req) != nil {
		return false
	}
	for field, got := range map[string]string{"module": input.Module, "expectedDigest": input.ExpectedDigest} {
		if want := req.GetInput().GetFields()[field].GetStringValue(); got != want {
			t.Errorf("%s is %q, but protobuf reads %q from %q", field, got, want, request)
		}
	}
	return true
}

func TestReadInputOnDamagedRequests(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Two messages in a row are one, in which the later fields win.
	intact := append(encoded(t, function.Input{Module: "first", ExpectedDigest: "digest"}), encoded(t, function.Input{Module: "second"})...)
	if !agreesWithProtobuf(t, intact) {
		t.Fatal("the intact request was refused")
	}
	for range 5000 {
		request := append([]byte(nil), intact[:len(intact)-random.IntN(2)*random.IntN(len(intact))]...)
		request[random.IntN(len(request))] ^= 1 << random.IntN(8)
		agreesWithProtobuf(t, request)
	}
}

func FuzzReadInput(f *testing.F) {
	f.Add(encoded(f, function.Input{Module: "example.com/app@v0.1.0", ExpectedDigest: "sha256:abc", DependencyDigests: map[string]string{"a": "b"}}))
	f.Fuzz(func(t *testing.T, request []byte) { agreesWithProtobuf(t, request) })
}
