package suite

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flipgate/flipgate/internal/record"
)

func written(t *testing.T, cases []record.Case) string {
	t.Helper()
	var lines strings.Builder
	for _, c := range cases {
		if err := WriteCase(&lines, c); err != nil {
			t.Fatal(err)
		}
	}
	return lines.String()
}

func TestWrittenCasesLoadAsTheyWere(t *testing.T) {
	const inline = `cases:
- {input: "<a> & \"b\"\n", must: refuse, expected: null, answer: 5, hint: {deep: [1.10]}}
- {input: [{role: user, content: hi}], expected: [007, b], unit: m, depth: 3, family: f, must: answer, hint: h}
`
	for _, tc := range [][2]string{
		{inline, "prompt: '{{hint}} {{input}}'\n"},
		{"cases: builtin:adversarial\n", ""},
		{"generate: {count: 100}\n", ""},
	} {
		want := mustCollect(t, folder(t, onReference+tc[0]+tc[1]), Options{Adversarial: true})
		got := mustCollect(t, folder(t, onReference+"cases: c.jsonl\n"+tc[1], "c.jsonl", written(t, want)), Options{})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s%s", tc[0], diff)
		}
	}
}

func TestAnEditDropsTheOrigin(t *testing.T) {
	line := written(t, mustCollect(t, folder(t, onReference+"generate: {count: 1}"), Options{}))
	for edit, kept := range map[[2]string]bool{{`"id":"`, `"id":"x`}: true, {`"input":"`, `"input":"x`}: false} {
		path := folder(t, onReference+"cases: c.jsonl", "c.jsonl", strings.Replace(line, edit[0], edit[1], 1))
		if c := mustCollect(t, path, Options{})[0]; (c.Origin != "") != kept || c.Columns != nil {
			t.Errorf("after %s: %+v", edit[1], c)
		}
	}
}

func TestDigestIgnoresOrderButNoField(t *testing.T) {
	cases := mustCollect(t, "builtin:adversarial", Options{})
	want := digestOf(cases)
	slices.Reverse(cases)
	if got := digestOf(cases); got != want || digestOf(cases[1:]) == want {
		t.Errorf("reversed: %s, want %s", got, want)
	}
	for i, edit := range []func(*record.Case){
		func(c *record.Case) { c.ID += "x" },
		func(c *record.Case) { c.Family += "x" },
		func(c *record.Case) { c.Depth++ },
		func(c *record.Case) { c.Content += "x" },
	} {
		changed := slices.Clone(cases)
		if edit(&changed[3]); digestOf(changed) == want {
			t.Errorf("edit %d left the digest as it was", i)
		}
	}
}
