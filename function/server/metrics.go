package server

import (
	"time"

	grpcprometheus "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics are labelled with the paths of modules that exist, never with versions or
// with names that were only asked for, so that their number stays small.
type metrics struct {
	registry         *prometheus.Registry
	grpc             *grpcprometheus.ServerMetrics
	calls            *prometheus.CounterVec
	durations        *prometheus.HistogramVec
	backgroundErrors *prometheus.CounterVec
	movedTags        *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), grpc: grpcprometheus.NewServerMetrics()}
	m.registry.MustRegister(m.grpc, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.calls = counter("cuegate_function_calls_total", "Calls, by how they ended.", "module", "outcome")
	m.backgroundErrors = counter("cuegate_function_background_errors_total", "Failed tag lookups and cache clean-ups for modules in use.", "module")
	m.movedTags = counter("cuegate_function_moved_tags_total", "Times that the tag of a version in use was found to have moved.", "module")
	m.durations = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "cuegate_function_call_duration_seconds",
		Help:    "Time to answer a call, with fetching and waiting for a worker.",
		Buckets: prometheus.ExponentialBuckets(0.001, 2, 16),
	}, []string{"module"})
	return m
}

func (m *metrics) observe(module string, ended outcome, took time.Duration) {
	m.calls.WithLabelValues(module, string(ended)).Inc()
	m.durations.WithLabelValues(module).Observe(took.Seconds())
}
