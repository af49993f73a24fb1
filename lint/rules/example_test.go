package rules_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func ExampleCheck() {
	report, err := rules.Check(context.Background(), lint.Options{Paths: []string{"../../examples/webapp"}, Search: "none"})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Severity == lint.Error {
			fmt.Printf("%s: %s [%s]\n", f.Place, f.Message, f.Rule)
		}
	}
	fmt.Println(len(report.Modules), "module,", report.Count(lint.Error), "errors")
	// Output: 1 module, 0 errors
}
