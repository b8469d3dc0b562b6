package suite

import (
	"cmp"
	"errors"

	"github.com/flipgate/flipgate/internal/gate"
	"github.com/flipgate/flipgate/internal/reading"
	"github.com/flipgate/flipgate/internal/yamlfile"
	"github.com/flipgate/flipgate/protocol"
)

func readKeys(c *reading.Config) keys {
	return keys{
		"match": func(n *yamlfile.Node) (err error) {
			c.Match, err = oneOf(n, "match", "number", "text", "choice")
			return err
		},
		"tolerance": text(&c.Tolerance),
		"pattern":   text(&c.Pattern),
		"refusals":  texts(&c.Refusals),
		"pass":      texts(&c.Pass),
		"fail":      texts(&c.Fail),
		"rules":     texts(&c.Rules),
	}
}

func gateKeys(c *gate.Config) keys {
	k := keys{}
	for _, key := range gate.Keys() {
		k[key] = func(n *yamlfile.Node) error {
			value, err := n.AsString()
			if err != nil {
				return err
			}
			if err := c.Set(key, value); err != nil {
				return n.Errorf("%s: %w", key, err)
			}
			return nil
		}
	}
	return k
}

func checkRead(root *yamlfile.Node, kind protocol.Kind, c reading.Config) error {
	_, err := reading.New(kind, c)
	if e, ok := errors.AsType[*reading.ConfigError](err); ok {
		return blame(cmp.Or(root.Get("read"), root), e.Key, e.Message)
	}
	return err
}

// checkScoring holds read and gate against the suite's kind and labels.
func (s *Suite) checkScoring(root *yamlfile.Node) error {
	if err := checkRead(root, s.Kind, s.Read); err != nil {
		return err
	}
	err := s.Gate.Validate()
	if e, ok := errors.AsType[*gate.ConfigError](err); ok {
		return blame(cmp.Or(root.Get("gate"), root), e.Key, e.Message)
	}
	return err
}
