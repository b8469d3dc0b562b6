package suite

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/flipgate/flipgate/internal/usage"
	"github.com/flipgate/flipgate/internal/yamlfile"
)

// keys maps each key of one level of a suite file to what stores its value.
type keys map[string]func(*yamlfile.Node) error

func (k keys) names() []string { return slices.Sorted(maps.Keys(k)) }

// read stores n's values in the file's order. A section with nothing in it is
// as good as none, since that is what commenting out its last line leaves.
func (k keys) read(n *yamlfile.Node) error {
	if absent(n) {
		return nil
	}
	if err := n.Only(k.names()...); err != nil {
		return err
	}
	for i, key := range n.Keys {
		if err := k[key.Text](n.Items[i]); err != nil {
			return err
		}
	}
	return nil
}

func absent(n *yamlfile.Node) bool { return n == nil || n.Kind == yamlfile.Null }

func into[T any](to *T, as func(*yamlfile.Node) (T, error)) func(*yamlfile.Node) error {
	return func(n *yamlfile.Node) (err error) {
		*to, err = as(n)
		return err
	}
}

func text(to *string) func(*yamlfile.Node) error    { return into(to, (*yamlfile.Node).AsString) }
func texts(to *[]string) func(*yamlfile.Node) error { return into(to, (*yamlfile.Node).AsStrings) }
func whole(to *int) func(*yamlfile.Node) error      { return into(to, (*yamlfile.Node).AsInt) }

func asInt64(n *yamlfile.Node) (int64, error) {
	i, err := n.AsInt()
	return int64(i), err
}

// oneOf reads a word from a closed list, in any letter case.
func oneOf(n *yamlfile.Node, what string, known ...string) (string, error) {
	given, err := n.AsString()
	if err != nil {
		return "", err
	}
	word := fold(given)
	if !slices.Contains(known, word) {
		return "", n.Errorf("unknown %s %.60q; %s", what, given, usage.Suggest(word, known))
	}
	return word, nil
}

// someOf reads one or more words from a closed list.
func someOf(n *yamlfile.Node, what string, known []string) ([]string, error) {
	items := []*yamlfile.Node{n}
	if n.Kind == yamlfile.List {
		items = n.Items
	}
	if len(items) == 0 {
		return nil, n.Errorf("the list names no %s; name one, or remove the key to get the default", what)
	}
	var words []string
	for _, item := range items {
		word, err := oneOf(item, what, known...)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words, nil
}

// blame places a problem at the line of a key, or of the section that lacks it.
func blame(section *yamlfile.Node, key, problem string) error {
	at := section
	for _, k := range section.Keys {
		if k.Text == key {
			at = k
		}
	}
	return at.Errorf("%s: %s", key, problem)
}

// fold gives the form in which names and keywords are compared,
// whatever their letter case or width.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(name))) }
