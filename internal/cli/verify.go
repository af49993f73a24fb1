package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/publish/release"
)

func verifyCommand() *cobra.Command {
	var client oci.Options
	var format string
	cmd := &cobra.Command{
		Use:   "verify CONFIGURATION_REF",
		Short: "Verify that a published release is complete and consistent",
		Long: "Verify that a Configuration, its release record, its module and its function agree, and that its XRD is the module's.\n" +
			"It reads no cache, no checkout and no CUE_REGISTRY.",
		Example: "  cuegate verify registry.example/platform/example.com/web/configuration:v1.2.3",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			verdict, err := release.Verify(cmd.Context(), client, args[0])
			if verdict == nil || err != nil && verdict.OK() {
				return err
			}
			// A fault stands, though something else could not be found out.
			if err != nil {
				verdict.Notices = append(verdict.Notices, err.Error())
			}
			err = printVerdict(cmd.OutOrStdout(), format, args[0], verdict)
			if !verdict.OK() {
				return errors.Join(err, errFindings)
			}
			return err
		},
	}
	choiceFlag(cmd, &format, "format", "text", "output format", "text", "json")
	cmd.Flags().BoolVar(&client.Insecure, "insecure", false, "allow plain HTTP to any registry")
	return cmd
}

func printVerdict(w io.Writer, format, ref string, verdict *release.Verdict) error {
	if format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(verdict)
	}
	var lines []string
	for _, check := range verdict.Checks {
		if check.Fault == "" {
			lines = append(lines, "ok     "+check.Subject)
		} else {
			lines = append(lines, "FAULT  "+check.Subject+": "+report.Plain(check.Fault))
		}
	}
	for _, notice := range verdict.Notices {
		lines = append(lines, "notice: "+report.Plain(notice))
	}
	last := "FAIL " + ref
	if verdict.OK() {
		last = "PASS " + verdict.Record.Configuration.Pinned()
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", strings.Join(lines, "\n"), report.Plain(last))
	return err
}
