package sweep

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flipgate/flipgate/internal/proc"
	"github.com/flipgate/flipgate/internal/usage"
	"github.com/flipgate/flipgate/internal/yamlfile"
)

const lastPass = "last-pass"

// Sweep is a suite on a schedule.
type Sweep struct {
	Name     string
	Suite    string // a path, or a built-in suite
	Schedule Schedule

	baseline string // lastPass, a path, or nothing
	hooks    []hook
	keep     time.Duration // 0 is for ever
}

// hook is where notices go.
type hook struct {
	name     string // its place in the list and its format, which stand for it in logs and the ledger
	format   string
	url      string // a secret
	variable string // the one that holds the whole address, if one does
}

var (
	// sweepName is safe as a file's name, a key in NATS and a part of a URL's path.
	sweepName = regexp.MustCompile(`^[A-Za-z0-9][\w-]*(\.[\w-]+)*$`)
	variable  = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)
)

// Load reads a sweeps file, taking ${VAR} in hooks' addresses from env. It does not
// open the suites: one that is broken must not stop the others.
func Load(path string, env []string) ([]Sweep, error) {
	root, err := yamlfile.Load(path)
	if err != nil {
		return nil, err
	}
	return parse(root, filepath.Dir(path), env)
}

func parse(root *yamlfile.Node, dir string, env []string) ([]Sweep, error) {
	const example = `write "sweeps:", and under it a list such as "- {name: nightly, suite: judge.yaml, schedule: '0 2 * * *'}"`
	if root.Kind != yamlfile.Map || root.Get("target") != nil {
		return nil, root.Errorf("not a sweeps file; %s", example)
	}
	if err := root.Only("sweeps"); err != nil {
		return nil, err
	}
	list := root.Get("sweeps")
	if list == nil || list.Kind != yamlfile.List || len(list.Items) == 0 {
		return nil, cmp.Or(list, root).Errorf("no list of sweeps; %s", example)
	}
	var sweeps []Sweep
	lines := map[string]int{}
	for _, item := range list.Items {
		s, err := parseSweep(item, dir, env)
		if err != nil {
			return nil, err
		}
		// Some file systems would give two spellings one lock.
		key := strings.ToLower(s.Name)
		if line, taken := lines[key]; taken {
			return nil, item.Errorf("the sweep on line %d is also named %s; give each its own name", line, s.Name)
		}
		lines[key], sweeps = item.Line, append(sweeps, s)
	}
	return sweeps, nil
}

func parseSweep(n *yamlfile.Node, dir string, env []string) (s Sweep, err error) {
	if err := n.Only("name", "suite", "schedule", "timezone", "baseline", "notify", "keep"); err != nil {
		return s, err
	}
	text, err := texts(n, []string{"name", "suite", "schedule"}, "timezone", "baseline")
	if err != nil {
		return s, err
	}
	if s.Name = text["name"]; len(s.Name) > 64 || !sweepName.MatchString(s.Name) {
		return s, n.Get("name").Errorf("%.80q cannot be a sweep's name; use up to 64 letters, digits, dashes, underscores and inner dots", s.Name)
	}
	if s.Suite = text["suite"]; !strings.HasPrefix(s.Suite, "builtin:") {
		s.Suite = beside(dir, s.Suite)
	}
	if s.baseline = text["baseline"]; strings.EqualFold(strings.NewReplacer("_", "-", " ", "-").Replace(s.baseline), lastPass) {
		s.baseline = lastPass
	} else if s.baseline != "" {
		s.baseline = beside(dir, s.baseline)
	}
	// Local is refused since instances might not agree on it.
	zone, err := time.LoadLocation(text["timezone"])
	if err != nil || zone == time.Local {
		return s, n.Get("timezone").Errorf("unknown timezone %.80q; use a name such as Europe/Berlin, America/New_York or UTC", text["timezone"])
	}
	if s.Schedule, err = parseSchedule(text["schedule"], zone); err != nil {
		return s, n.Get("schedule").Errorf("schedule %.80q: %w", text["schedule"], err)
	}
	if keep := n.Get("keep"); keep != nil {
		if s.keep, err = keep.AsDuration(); err != nil {
			return s, err
		} else if s.keep == 0 {
			return s, keep.Errorf("keep is zero; give an age such as 90d, or leave it out to keep every run")
		}
	}
	s.hooks, err = parseHooks(n.Get("notify"), env)
	return s, err
}

// texts gives the values of some keys. None may be blank, lest a slip turn a setting off.
func texts(n *yamlfile.Node, required []string, optional ...string) (map[string]string, error) {
	values := map[string]string{}
	for _, key := range slices.Concat(required, optional) {
		value := n.Get(key)
		if value == nil && slices.Contains(required, key) {
			return nil, n.Errorf("%s is missing; add it", key)
		} else if value == nil {
			continue
		}
		if value.Kind == yamlfile.Null || value.Kind == yamlfile.Scalar && strings.TrimSpace(value.Text) == "" {
			return nil, value.Errorf("%s is empty; give it a value", key)
		}
		text, err := value.AsString()
		if err != nil {
			return nil, err
		}
		values[key] = strings.TrimSpace(text)
	}
	return values, nil
}

func beside(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// parseHooks takes a list, or one hook by itself.
func parseHooks(n *yamlfile.Node, env []string) (hooks []hook, err error) {
	if n == nil {
		return nil, nil
	}
	items := n.Items
	if n.Kind != yamlfile.List {
		items = []*yamlfile.Node{n}
	}
	for i, item := range items {
		h, err := parseHook(item, env)
		if err != nil {
			return nil, err
		}
		h.name = strconv.Itoa(i+1) + "-" + h.format
		hooks = append(hooks, h)
	}
	return hooks, nil
}

// parseHook never quotes an address in its errors.
func parseHook(n *yamlfile.Node, env []string) (h hook, err error) {
	const form = `write it as {url: "${HOOK_URL}", format: slack}`
	text := map[string]string{"url": strings.TrimSpace(n.Text)}
	if n.Kind != yamlfile.Scalar {
		if n.Kind != yamlfile.Map || slices.ContainsFunc(n.Keys, func(key *yamlfile.Node) bool { return strings.Contains(key.Text, "/") }) {
			return h, n.Errorf("not a hook; %s, with a space after each colon", form)
		}
		if err := n.Only("url", "format"); err != nil {
			return h, err
		}
		if text, err = texts(n, []string{"url"}, "format"); err != nil {
			return h, err
		}
	}
	formats := []string{"json", "slack"}
	if h.format = strings.ToLower(cmp.Or(text["format"], "json")); !slices.Contains(formats, h.format) {
		return h, n.Get("format").Errorf("unknown format; %s", usage.Suggest(h.format, formats))
	}
	place := cmp.Or(n.Get("url"), n)
	h.url = variable.ReplaceAllStringFunc(text["url"], func(ref string) string {
		name := ref[2 : len(ref)-1]
		value, _ := proc.Getenv(env, name)
		if value = strings.TrimSpace(value); value == "" {
			err = place.Errorf("%s is not set; set it to the hook's address", name)
		} else if proc.Withheld(name) {
			err = place.Errorf("%s is flipgate's own credential, which no hook is given; use another variable", name)
		}
		if ref == text["url"] {
			h.variable = name
		}
		return value
	})
	if u, bad := url.Parse(h.url); err == nil && (bad != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https") {
		err = place.Errorf("the hook's address is not an http or https URL; %s", form)
	}
	return h, err
}

// WithoutHooks takes out of env the variables that hold hooks' addresses, so that
// no target can repeat one into the ledger.
func WithoutHooks(env []string, sweeps []Sweep) []string {
	secret := map[string]bool{}
	for _, s := range sweeps {
		for _, h := range s.hooks {
			secret[h.variable] = h.variable != ""
		}
	}
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return secret[name]
	})
}
