package patches

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"cuelang.org/go/cue/cuecontext"

	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// wholeNumber prints as the type that its verb is for. A patch may hand a format either.
type wholeNumber int64

func (n wholeNumber) Format(state fmt.State, verb rune) {
	var value any = int64(n)
	if verb == 'f' || verb == 'g' {
		value = float64(n)
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), value) // it writes to memory
}

// FuzzFormatted checks that a format which is translated prints in CUE what it prints in Go.
func FuzzFormatted(f *testing.F) {
	for _, format := range []string{"%s-%d", `"%v" \(x) 100%% %v`, "%[2]d\n%[1]s", "%q %v", "%s", "%5s%d", "%[9]s", "%", "%q%g", "%s%.0f"} {
		f.Add(format, `a "b"`, int64(-7))
	}
	f.Fuzz(func(t *testing.T, format, word string, n int64) {
		n %= 1e6 // from there on %g prints an exponent, which the translation does not copy
		v, err := formatted(format, value{expr: cuetext.Quote(word), typ: text}, constant(n))
		if err != nil || !utf8.ValidString(format) || !utf8.ValidString(word) {
			return
		}
		got, err := cuecontext.New().CompileString("import \"strconv\"\n_uses: strconv.Quote\n" + v.expr).String()
		if want := fmt.Sprintf(format, word, wholeNumber(n)); err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", v.expr, got, err, want)
		}
	})
}
