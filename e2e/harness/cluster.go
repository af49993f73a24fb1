package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Cluster is etcd and kube-apiserver, with no controllers and no nodes. Its user is an administrator.
type Cluster struct {
	Config     *rest.Config
	Kubeconfig string
	Dynamic    dynamic.Interface
	Discovery  discovery.DiscoveryInterface

	mapper    *restmapper.DeferredDiscoveryRESTMapper
	dir       string
	processes []*Process
}

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Shared returns the cluster that tests have in common, starting it on first use. A test keeps
// to its own namespace and API groups.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	shared.once.Do(func() { shared.cluster, shared.err = startCluster() })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.cluster
}

// StopShared is for TestMain.
func StopShared() {
	if shared.cluster != nil {
		shared.cluster.stop()
	}
}

// Start returns a cluster that lives as long as the test.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c, err := startCluster()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.stop)
	return c
}

func startCluster() (*Cluster, error) {
	dir, err := os.MkdirTemp("", "cuegate-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	if err := c.start(); err != nil {
		c.stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) stop() {
	for _, p := range slices.Backward(c.processes) {
		p.Stop()
	}
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) start() error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	store, peer := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	if err := c.writeCredentials(fmt.Sprintf("https://127.0.0.1:%d", ports[2])); err != nil {
		return err
	}
	etcd, err := c.run("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}
	if err := etcd.await(func() error { return dial(ports[0]) }); err != nil {
		return err
	}
	server, err := c.run("kube-apiserver", "--etcd-servers="+store,
		"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", ports[2]),
		// Without these two the server looks for a default route.
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		// No controller makes the default service account that this plugin demands.
		"--disable-admission-plugins=ServiceAccount")
	if err != nil {
		return err
	}
	if err := c.connect(); err != nil {
		return err
	}
	return server.await(func() error {
		get := func(path string) error {
			return c.Discovery.RESTClient().Get().AbsPath(path).MaxRetries(0).Do(context.Background()).Error()
		}
		return errors.Join(get("/readyz"), get("/api/v1/namespaces/default"))
	})
}

// StartControllers runs some of kube-controller-manager's controllers, by their names, for as long as the cluster lives.
func (c *Cluster) StartControllers(t testing.TB, names ...string) {
	t.Helper()
	_, err := c.run("kube-controller-manager", "--kubeconfig="+c.Kubeconfig, "--controllers="+strings.Join(names, ","),
		"--leader-elect=false", "--secure-port=0", "--horizontal-pod-autoscaler-sync-period=1s")
	if err != nil {
		t.Fatal(err)
	}
}

func (c *Cluster) run(name string, args ...string) (*Process, error) {
	path, err := asset(name)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.Dir = c.dir
	p, err := start(c.dir, cmd)
	if err != nil {
		return nil, err
	}
	c.processes = append(c.processes, p)
	return p, nil
}

func (c *Cluster) writeCredentials(url string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	accounts, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	token := rand.Text()
	for name, content := range map[string][]byte{
		"tls.crt": certificate, "tls.key": key, "accounts.key": accounts,
		"tokens.csv": []byte(token + ",admin,admin,system:masters\n"),
	} {
		if err := os.WriteFile(filepath.Join(c.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: url, CertificateAuthorityData: certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
		CurrentContext: "test",
	}, c.Kubeconfig)
}

func (c *Cluster) connect() (err error) {
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return err
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	if c.Dynamic, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.Discovery, err = discovery.NewDiscoveryClientForConfig(c.Config); err != nil {
		return err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Discovery))
	return nil
}
