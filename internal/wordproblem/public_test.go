package wordproblem_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func publicData(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../shared/data", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is not in ../shared/data, beside the repository", name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func neverWrong(t *testing.T, labelled [][2]string, size int) {
	t.Helper()
	if len(labelled) != size {
		t.Fatalf("read %d problems, want %d", len(labelled), size)
	}
	answered := 0
	for _, c := range labelled {
		got, err := replayed(c[0])
		if err != nil || got != "" && got != c[1] {
			t.Errorf("%q: got %q, %v, want %s", c[0], got, err, c[1])
		}
		if got != "" {
			answered++
		}
	}
	t.Logf("answered %d of %d", answered, size)
}

func TestNeverWrongOnGSM8K(t *testing.T) {
	var labelled [][2]string
	for line := range strings.Lines(publicData(t, "gsm8k/test.jsonl")) {
		_, label, _ := strings.Cut(gjson.Get(line, "answer").Str, "#### ")
		labelled = append(labelled, [2]string{gjson.Get(line, "question").Str, strings.ReplaceAll(label, ",", "")})
	}
	neverWrong(t, labelled, 1319)
}

func TestNeverWrongOnSVAMP(t *testing.T) {
	var labelled [][2]string
	for _, row := range gjson.Parse(publicData(t, "svamp/SVAMP.json")).Array() {
		problem := row.Get("Body").Str + " " + row.Get("Question").Str
		labelled = append(labelled, [2]string{problem, strconv.FormatFloat(row.Get("Answer").Num, 'f', -1, 64)})
	}
	neverWrong(t, labelled, 1000)
}
