package yamlfile

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"github.com/flipgate/flipgate/internal/limits"
	"github.com/flipgate/flipgate/internal/textfile"
	"github.com/flipgate/flipgate/internal/usage"
)

// Load reads a YAML file. An empty one gives a Null node.
func Load(path string) (*Node, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads one YAML document, with its aliases and merge keys resolved.
func Parse(name, text string) (*Node, error) {
	file, err := parser.Parse(lexer.Tokenize(text), 0, parser.AllowDuplicateMapKey())
	var syntax yaml.Error
	if errors.As(err, &syntax) {
		return nil, usage.Errorf("%s:%d: %s; check the indentation and quotes", name, syntax.GetToken().Position.Line, syntax.GetMessage())
	}
	if err != nil {
		return nil, usage.Errorf("%s: %w", name, err)
	}
	b := builder{name, map[string]*Node{}}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return &Node{File: name, Line: 1}, nil
	}
	return b.build(file.Docs[0].Body, 0)
}

type builder struct {
	file    string
	anchors map[string]*Node
}

func (b *builder) build(a ast.Node, depth int) (*Node, error) {
	n := &Node{File: b.file, Line: a.GetToken().Position.Line}
	if depth > limits.Nesting {
		return nil, n.Errorf("nested too deeply; flatten it")
	}
	switch a := a.(type) {
	case *ast.NullNode:
	case *ast.TagNode:
		return b.build(a.Value, depth)
	case *ast.AnchorNode:
		v, err := b.build(a.Value, depth)
		b.anchors[a.Name.GetToken().Value] = v
		return v, err
	case *ast.AliasNode:
		if v := b.anchors[a.Value.GetToken().Value]; v != nil {
			return v, nil
		}
		return nil, n.Errorf("unknown alias; define its anchor first")
	case *ast.LiteralNode:
		n.Kind, n.Text, n.Quoted = Scalar, a.Value.Value, true
	case *ast.SequenceNode:
		n.Kind = List
		for _, item := range a.Values {
			v, err := b.build(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, v)
		}
	case *ast.MappingNode:
		n.Kind = Map
		for _, pair := range a.Values {
			k, err := b.build(pair.Key, depth+1)
			if err != nil {
				return nil, err
			}
			v, err := b.build(pair.Value, depth+1)
			if err != nil {
				return nil, err
			}
			if n.Get(k.Text) != nil {
				return nil, k.Errorf("key %q is set twice; remove one", k.Text)
			}
			n.Keys, n.Items = append(n.Keys, k), append(n.Items, v)
		}
	default:
		n.Kind, n.Text = Scalar, a.GetToken().Value
		n.Quoted = strings.HasSuffix(a.GetToken().Type.String(), "Quote")
	}
	return n, nil
}
