package envflag

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestPrecedence(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	given, ours, theirs := flags.String("given", "", ""), flags.String("cache-dir", "", ""), flags.String("dir", "", "")
	flags.Bool("offline", false, "")
	for name, value := range map[string]string{
		"CUEGATE_GIVEN": "variable", "CUEGATE_CACHE_DIR": "ours", "CUEFN_CACHE_DIR": "theirs", "CUEFN_DIR": "theirs", "CUEGATE_OFFLINE": "perhaps",
	} {
		t.Setenv(name, value)
	}
	if err := flags.Parse([]string{"--given", "flag"}); err != nil {
		t.Fatal(err)
	}
	if err := Apply(flags); err == nil || !strings.HasPrefix(err.Error(), "CUEGATE_OFFLINE: ") {
		t.Errorf("got %v", err)
	}
	if *given != "flag" || *ours != "ours" || *theirs != "theirs" {
		t.Error(*given, *ours, *theirs)
	}
}
