package suggest

import "testing"

func TestPlural(t *testing.T) {
	for kind, want := range map[string]string{
		"App": "apps", "Ingress": "ingresses", "NetworkPolicy": "networkpolicies", "Gateway": "gateways", "Mesh": "meshes", "Sandbox": "sandboxes",
	} {
		if got := Plural(kind); got != want {
			t.Errorf("Plural(%q) = %q, want %q", kind, got, want)
		}
	}
}
