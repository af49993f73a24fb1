// Package server serves the composition function over gRPC. It evaluates no CUE itself:
// package catalogue chooses the module's bytes, and package worker renders them.
// Its command is all of cuegate-function, and `cuegate function`.
//
// The SDK's own Serve is not used because it cannot be stopped, and so cannot drain.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"cuelang.org/go/mod/module"
	"github.com/google/go-containerregistry/pkg/authn"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/cuegate/cuegate/function/internal/catalogue"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/internal/worker"
)

// Config is the function's flags. Sizes are in bytes.
type Config struct {
	Network, Address, MetricsAddress string
	CertsDir                         string
	Insecure                         bool
	MaxRequestSize, MaxResponseSize  int
	// MaxBacklog bounds the requests that are held at once.
	MaxBacklog   int
	DrainTimeout time.Duration

	CacheDir, EmbeddedDir string
	MaxCacheSize          int64
	RegistryTimeout       time.Duration
	ResolveInterval       time.Duration
	ServePinned           bool
	// Keychain is asked for a registry that has no other login. It may be nil.
	Keychain authn.Keychain

	Workers worker.Options
}

// maxStreams bounds the requests that one connection can have waiting in memory. Clients queue the rest.
const maxStreams = 256

// Serve answers calls until ctx ends, and then lets those under way finish.
func Serve(ctx context.Context, config Config, log *slog.Logger) error {
	credentials, err := config.credentials()
	if err != nil {
		return err
	}
	if err := config.findCache(); err != nil {
		return err
	}
	r := newRunner(config, log)
	defer r.pool.Close()
	server := grpc.NewServer(append(wireOptions(),
		grpc.Creds(credentials),
		grpc.MaxRecvMsgSize(config.MaxRequestSize),
		grpc.MaxConcurrentStreams(maxStreams),
		grpc.UnaryInterceptor(r.metrics.grpc.UnaryServerInterceptor()),
	)...)
	register(server, r.metrics.grpc.UnaryServerInterceptor(), r.run)
	healthy := health.NewServer()
	for service := range server.GetServiceInfo() {
		healthy.SetServingStatus(service, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(server, healthy)
	reflection.Register(server)

	listener, err := new(net.ListenConfig).Listen(ctx, config.Network, config.Address)
	if err != nil {
		return fmt.Errorf("--address: %w", err)
	}
	metricsAddress, stopMetrics := serveMetrics(ctx, config.MetricsAddress, r.metrics, log)
	defer stopMetrics()
	go r.catalogue.Follow(ctx, config.ResolveInterval)
	broken := make(chan error, 1)
	go func() { broken <- server.Serve(listener) }()
	log.Info("serving", "address", listener.Addr().String(), "metrics", metricsAddress, "tls", !config.Insecure, "version", version.String(),
		"workerMemoryMiB", config.Workers.MaxMemory>>20)

	select {
	case err := <-broken:
		server.Stop()
		return err
	case <-ctx.Done():
	}
	log.Info("draining")
	healthy.Shutdown()
	defer time.AfterFunc(config.DrainTimeout, server.Stop).Stop()
	server.GracefulStop()
	return nil
}

func newRunner(config Config, log *slog.Logger) *runner {
	m := newMetrics()
	client := oci.New(oci.Options{CacheDir: config.CacheDir, Timeout: config.RegistryTimeout, Attempts: 2, Keychain: config.Keychain})
	catalogue := catalogue.New(modules.New(modules.Options{Client: client, Embedded: config.EmbeddedDir}), catalogue.Options{
		ServePinned:  config.ServePinned,
		MaxCacheSize: config.MaxCacheSize,
		OnTrouble: func(version module.Version, err error) {
			m.backgroundErrors.WithLabelValues(version.Path()).Inc()
			log.Warn("background work failed", "module", version.String(), "error", err)
		},
		OnMove: func(version module.Version, from, to v1.Hash) {
			m.movedTags.WithLabelValues(version.Path()).Inc()
			log.Warn("tag moved", "module", version.String(), "from", from.String(), "to", to.String())
		},
	})
	return &runner{
		catalogue: catalogue, pool: worker.NewPool(config.Workers), backlog: &backlog{limit: config.MaxBacklog},
		metrics: m, log: log, maxResponseSize: config.MaxResponseSize,
	}
}

// serveMetrics returns the address that it listens on. A port that is taken is no reason not to render.
func serveMetrics(ctx context.Context, address string, m *metrics, log *slog.Logger) (bound string, stop func()) {
	if address == "" {
		return "", func() {}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		log.Warn("not serving metrics", "error", err)
		return "", func() {}
	}
	server := &http.Server{Handler: promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Warn("not serving metrics", "error", err)
		}
	}()
	return listener.Addr().String(), func() { _ = server.Close() }
}
