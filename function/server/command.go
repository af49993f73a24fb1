package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cuegate/cuegate/internal/cli/envflag"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/worker"
)

// Command returns the command, named "function". Its workers are the same
// program, run with a hidden subcommand, so it may be mounted anywhere.
// The keychains are asked for a registry that has no other login.
func Command(keychains ...authn.Keychain) *cobra.Command {
	var o options
	o.Keychain = authn.NewMultiKeychain(keychains...)
	cmd := &cobra.Command{
		Use:   "function",
		Short: "Serve the composition function",
		Long: "Serve the composition function to Crossplane over gRPC.\n\n" +
			"Each step's input names a CUE module, which is fetched from CUE_REGISTRY, checked against its digest\n" +
			"and rendered in a worker process. Every flag can also be set as CUEGATE_NAME or CUEFN_NAME.",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, _ []string) error { return o.serve(cmd) },
	}
	o.bind(cmd.Flags())
	cmd.AddCommand(&cobra.Command{
		Use:    "worker MAX_MEMORY",
		Short:  "Render the jobs of the server that started this process",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			maxMemory, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return err
			}
			return worker.Serve(os.Stdin, os.Stdout, maxMemory)
		},
	})
	return cmd
}

type options struct {
	Config
	debug bool
	// Sizes in MiB.
	maxRequest, maxResponse, maxMemory, maxCache, memoryLimit int
}

func (o *options) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.Network, "network", "tcp", "network to listen on")
	flags.StringVar(&o.Address, "address", ":9443", "address to listen on")
	flags.StringVar(&o.CertsDir, "tls-certs-dir", "", "folder with tls.crt, tls.key and the clients' ca.crt (default $TLS_SERVER_CERTS_DIR)")
	flags.BoolVar(&o.Insecure, "insecure", false, "serve without TLS, for development")
	flags.StringVar(&o.MetricsAddress, "metrics-address", ":8080", `address of the Prometheus metrics; "" turns them off`)
	flags.BoolVarP(&o.debug, "debug", "d", false, "log every call")
	flags.IntVar(&o.maxRequest, "max-recv-message-size", 0, "largest request, in `MiB` (default 32, or a 32nd of the memory limit)")
	flags.IntVar(&o.maxResponse, "max-send-message-size", 4, "largest response, in `MiB`; Crossplane takes no more than 4")
	flags.DurationVar(&o.DrainTimeout, "drain-timeout", 10*time.Second, "how long calls may go on after SIGTERM")

	flags.StringVar(&o.CacheDir, "cache-dir", "", "cache folder (default $CUE_CACHE_DIR, else the user's cache, else a temporary folder)")
	flags.IntVar(&o.maxCache, "max-cache-size", 1024, "size of the modules kept on disk, in `MiB`")
	flags.StringVar(&o.EmbeddedDir, "embedded-dir", "", "folder of embedded modules (default "+modules.EmbeddedDir+" beside the program)")
	flags.DurationVar(&o.RegistryTimeout, "registry-timeout", 8*time.Second, "how long a registry may stay silent")
	flags.DurationVar(&o.ResolveInterval, "resolve-interval", time.Minute, "how often the tags in use are looked up again, in the background")
	flags.BoolVar(&o.ServePinned, "serve-pinned", false, "when a tag has moved, render the pinned digest with a warning instead of failing")

	flags.IntVar(&o.Workers.Workers, "workers", 0, "renders of one module at once (default the number of CPUs, from 2 to 4)")
	flags.DurationVar(&o.Workers.Timeout, "render-timeout", 30*time.Second, "time limit for one render")
	flags.IntVar(&o.maxMemory, "max-memory", 0, "memory of one worker, in `MiB` (default 1024, or what the memory limit leaves)")
	flags.IntVar(&o.memoryLimit, "memory-limit", 0, "memory of the function with all its workers, in `MiB` (default the container's limit)")
}

func (o *options) serve(cmd *cobra.Command) error {
	if err := envflag.Apply(cmd.Flags()); err != nil {
		return err
	}
	config, err := o.config(cmd)
	if err != nil {
		return err
	}
	level := slog.LevelInfo
	if o.debug {
		level = slog.LevelDebug
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return Serve(ctx, config, slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level})))
}

func (o *options) config(cmd *cobra.Command) (Config, error) {
	config := o.Config
	config.Workers.Workers = cmp.Or(config.Workers.Workers, min(max(runtime.GOMAXPROCS(0), 2), 4))
	shares := divide(cmp.Or(o.memoryLimit, containerLimit(limitFiles)))
	if !cmd.Flags().Changed("max-recv-message-size") {
		o.maxRequest = cmp.Or(o.maxRequest, shares.request)
	}
	for _, bound := range []struct {
		flag  string
		holds bool
		rule  string
	}{
		{"max-recv-message-size", o.maxRequest >= 1 && o.maxRequest < 1024, "from 1 to 1023"},
		{"max-send-message-size", o.maxResponse >= 1 && o.maxResponse < 1024, "from 1 to 1023"},
		{"max-memory", o.maxMemory == 0 || o.maxMemory >= 64 && o.maxMemory <= 1<<20, "from 64 to 1048576"},
		{"memory-limit", o.memoryLimit == 0 || o.memoryLimit >= 64, "at least 64"},
		{"max-cache-size", o.maxCache >= 1, "above zero"},
		{"workers", config.Workers.Workers >= 1, "above zero"},
		{"render-timeout", config.Workers.Timeout > 0, "above zero"},
		{"registry-timeout", config.RegistryTimeout > 0, "above zero"},
		{"resolve-interval", config.ResolveInterval > 0, "above zero"},
	} {
		if !bound.holds {
			return config, fmt.Errorf("--%s must be %s", bound.flag, bound.rule)
		}
	}
	config.MaxRequestSize, config.MaxResponseSize = o.maxRequest<<20, o.maxResponse<<20
	config.MaxBacklog = shares.backlog << 20
	config.MaxCacheSize = int64(o.maxCache) << 20
	config.Workers.MaxMemory = int64(cmp.Or(o.maxMemory, shares.worker)) << 20
	if shares.workers > 0 {
		config.Workers.TotalMemory = int64(shares.workers) << 20
		config.Workers.MaxMemory = min(config.Workers.MaxMemory, config.Workers.TotalMemory)
		debug.SetMemoryLimit(int64(shares.server) << 20)
	}
	config.CertsDir = cmp.Or(config.CertsDir, os.Getenv("TLS_SERVER_CERTS_DIR"))

	program, err := os.Executable()
	if err != nil {
		return config, err
	}
	if config.EmbeddedDir, err = filepath.Abs(cmp.Or(config.EmbeddedDir, filepath.Join(filepath.Dir(program), modules.EmbeddedDir))); err != nil {
		return config, err
	}
	mountPath := strings.Fields(cmd.CommandPath())[1:]
	config.Workers.Command = slices.Concat([]string{program}, mountPath, []string{"worker", strconv.FormatInt(config.Workers.MaxMemory, 10)})
	return config, nil
}
