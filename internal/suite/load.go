package suite

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/flipgate/flipgate/internal/adversary"
	"github.com/flipgate/flipgate/internal/dataset"
	"github.com/flipgate/flipgate/internal/gate"
	"github.com/flipgate/flipgate/internal/reading"
	"github.com/flipgate/flipgate/internal/target"
	"github.com/flipgate/flipgate/internal/usage"
	"github.com/flipgate/flipgate/internal/yamlfile"
	"github.com/flipgate/flipgate/protocol"
)

const (
	builtinPrefix = "builtin:"
	builtinName   = builtinPrefix + "adversarial"
)

// Suite is a loaded suite file: its settings, and where its cases come from.
type Suite struct {
	Settings

	place    string // the file as the user named it
	sources  []source
	file     dataset.Options
	fields   mapping
	variants []string
}

// Load reads a suite file, or "builtin:adversarial", and checks all but its cases.
func Load(path string) (*Suite, error) {
	root, err := loadRoot(path)
	if err != nil {
		return nil, err
	}
	s := &Suite{Settings: defaults(), place: path}
	if err := s.locate(path); err != nil {
		return nil, err
	}
	if err := s.keys().read(root); err != nil {
		return nil, err
	}
	if err := s.checkTogether(root); err != nil {
		return nil, err
	}
	return s, nil
}

// LoadTarget reads only a suite's target, and gives the working folder of its commands.
func LoadTarget(path string) (spec target.Spec, dir string, err error) {
	root, err := loadRoot(path)
	if err != nil {
		return spec, "", err
	}
	if root.Get("target") == nil {
		return spec, "", root.Errorf(noTarget)
	}
	var s Settings
	if err := s.locate(path); err != nil {
		return spec, "", err
	}
	spec, err = ParseTarget(root.Get("target"))
	return spec, s.Dir, err
}

// LoadScoring reads only read and gate, from a suite or a file with nothing
// else. Whether they suit a run's kind and labels is for the caller to check.
func LoadScoring(path string) (read reading.Config, checks gate.Config, err error) {
	root, err := loadRoot(path)
	if err != nil {
		return read, checks, err
	}
	if err := readKeys(&read).read(root.Get("read")); err != nil {
		return read, checks, err
	}
	// The run's kind is not known here, but only a verifier has phrases for verdicts.
	kind := protocol.Solver
	if len(read.Pass)+len(read.Fail) > 0 {
		kind = protocol.Verifier
	}
	if err := checkRead(root, kind, read); err != nil {
		return read, checks, err
	}
	err = gateKeys(&checks).read(root.Get("gate"))
	return read, checks, err
}

const noTarget = `the suite has no target; add one, such as "target: {type: command, run: [./solve]}"`

// loadRoot gives a suite file's top level, which has only known keys.
func loadRoot(path string) (root *yamlfile.Node, err error) {
	switch {
	case path == builtinName:
		root, err = yamlfile.Parse(path, "cases: "+builtinName+"\ntarget: {type: reference}\n")
	case strings.HasPrefix(path, builtinPrefix):
		return nil, usage.Errorf("%s: no such built-in suite; use %s", path, builtinName)
	case isCaseFile(path):
		return nil, usage.Errorf("%s: this is a case file; name it under cases in a suite file, which flipgate init writes", path)
	default:
		root, err = yamlfile.Load(path)
	}
	switch {
	case err != nil:
		return nil, err
	case root.Kind == yamlfile.Null:
		return nil, usage.Errorf("%s: the file is empty; flipgate init writes a suite to start from", path)
	case root.Kind == yamlfile.List:
		return nil, root.Errorf("a suite has keys such as cases and target, but this is a list; if it lists cases, name it under cases in a suite file")
	}
	return root, root.Only(new(Suite).keys().names()...)
}

func isCaseFile(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".gz", sealedExt:
		return true
	}
	return false
}

// locate sets what follows from the suite file's path.
func (s *Settings) locate(path string) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return fmt.Errorf("locate %s: %w", path, err)
	}
	s.Name, s.Dir = builtinName, filepath.Dir(abs)
	if path != builtinName {
		s.Name, s.Path = strings.TrimSuffix(filepath.Base(abs), filepath.Ext(abs)), abs
	}
	return nil
}

func (s *Suite) keys() keys {
	return keys{
		"name":     into(&s.Name, asName),
		"kind":     into(&s.Kind, asKind),
		"cases":    into(&s.sources, s.asSources),
		"generate": into(&s.Generate, asGenerate),
		"file":     fileKeys(&s.file).read,
		"fields":   s.fields.keys().read,
		"labels": func(n *yamlfile.Node) error {
			word, err := oneOf(n, "labels setting", "none", "required")
			s.Unlabelled = word == "none"
			return err
		},
		"variants": func(n *yamlfile.Node) (err error) {
			s.variants, err = someOf(n, "transform", adversary.Transforms())
			return err
		},
		"prompt":      into(&s.Prompt, asPrompt),
		"target":      into(&s.Target, ParseTarget),
		"read":        readKeys(&s.Read).read,
		"gate":        gateKeys(&s.Gate).read,
		"repeats":     whole(&s.Repeats),
		"replicas":    whole(&s.Replicas),
		"seed":        into(&s.Seed, asInt64),
		"vary_seed":   into(&s.VarySeed, (*yamlfile.Node).AsBool),
		"concurrency": whole(&s.Concurrency),
		"timeout":     into(&s.Timeout, (*yamlfile.Node).AsDuration),
		"retries":     whole(&s.Retries),
		"rate":        into(&s.Rate, asRate),
		"budget":      s.Budget.keys().read,
	}
}

func asName(n *yamlfile.Node) (string, error) {
	name, err := n.AsString()
	if name = strings.TrimSpace(name); err == nil && (name == "" || strings.ContainsAny(name, "\r\n")) {
		err = n.Errorf("name: must be one line of text; remove it to use the file's name")
	}
	return name, err
}

func asKind(n *yamlfile.Node) (protocol.Kind, error) {
	word, err := oneOf(n, "kind", string(protocol.Solver), string(protocol.Verifier))
	return protocol.Kind(word), err
}

// checkTogether checks what no key can tell by itself.
func (s *Suite) checkTogether(root *yamlfile.Node) error {
	if root.Get("target") == nil {
		return root.Errorf(noTarget)
	}
	if err := s.checkSources(root); err != nil {
		return err
	}
	if key, problem := s.outOfRange(); key != "" {
		return blame(root, key, problem)
	}
	return s.checkScoring(root)
}
