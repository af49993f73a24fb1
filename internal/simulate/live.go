package simulate

import (
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/live"
)

// DryRun is an object, and what the kubeconfig's cluster says of it.
type DryRun struct {
	*Object
	live.Answer
}

// DryRuns sends the fixtures' objects to the cluster, but for those already refused offline.
// The connection remembers its answers, so each rule may ask.
func (m *Module) DryRuns() ([]DryRun, error) {
	cluster, err := m.Run.Live()
	if err != nil {
		return nil, err
	}
	var runs []DryRun
	for _, r := range m.Renders() {
		for _, o := range r.Objects() {
			if !o.sendable() {
				continue
			}
			run := DryRun{Object: o}
			if slices.ContainsFunc(r.Objects(), func(other *Object) bool { return other.Defines(o.GroupKind) }) {
				run.Answer = live.Answer{Outcome: live.Undecided, Message: "its CRD is rendered beside it, and a dry run installs nothing"}
			} else if run.Answer, err = cluster.DryRun(o.Sent); err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func (o *Object) sendable() bool {
	misplaced := o.Scope == contract.ScopeCluster && o.Render.Composite().Namespace != "" || o.Scope == contract.ScopeNamespaced && o.Namespace() == ""
	return o.Sent["apiVersion"] != nil && o.GroupKind.Kind != "" && (o.Kind.Status != apiserver.NotServed || o.Kind.Optional) &&
		len(o.Verdict.Refusals) == 0 && !misplaced && compose.ValidName(o.GroupKind, o.Name())
}

// DryRunCRD asks whether the module's CRD could be installed, or replace the installed one.
// One that is refused offline is not sent, and counts as accepted.
func (m *Module) DryRunCRD() (live.Answer, error) {
	cluster, err := m.Run.Live()
	if err != nil || m.XRD.CRD == nil || slices.ContainsFunc(m.AllXRDProblems(), xrd.Problem.IsError) {
		return live.Answer{}, err
	}
	return cluster.DryRunCRD(m.XRD.CRD)
}

// Live connects to the kubeconfig's cluster. Only what the user asked to be live may call it.
func (m *Module) Live() (*live.Cluster, error) { return m.Run.Live() }
