package cassette

import (
	"iter"

	"go.yaml.in/yaml/v3"

	"github.com/mopicheck/mopicheck/ingest/internal/document"
)

// node is a value of YAML or JSON. The zero node is an absent one, and has no members, items or text.
type node struct{ *yaml.Node }

func resolved(n *yaml.Node) node {
	if n.Kind == yaml.AliasNode {
		return node{n.Alias}
	}
	return node{n}
}

func (n node) is(kind yaml.Kind) bool { return n.Node != nil && n.Kind == kind }

// members yields a mapping's own pairs, then those that it merges with "<<".
func (n node) members() iter.Seq2[[]byte, node] {
	return func(yield func([]byte, node) bool) { n.yieldMembers(yield) }
}

func (n node) yieldMembers(yield func([]byte, node) bool) bool {
	if !n.is(yaml.MappingNode) {
		return true
	}
	var merged node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := resolved(n.Content[i]), resolved(n.Content[i+1])
		if key.Tag == "!!merge" {
			merged = value
		} else if !yield(key.text(), value) {
			return false
		}
	}
	for _, mapping := range merged.items() {
		if !mapping.yieldMembers(yield) {
			return false
		}
	}
	return true
}

// get returns the value of the first of names that a mapping has.
func (n node) get(names ...string) node {
	for _, name := range names {
		for key, value := range n.members() {
			if string(key) == name {
				return value
			}
		}
	}
	return node{}
}

// items returns a sequence's elements, and any other value as a list of one.
func (n node) items() []node {
	if n.Node == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []node{n}
	}
	items := make([]node, len(n.Content))
	for i, item := range n.Content {
		items[i] = resolved(item)
	}
	return items
}

// text returns a scalar's bytes. Ruby tags any string !binary whose encoding is, header names too.
func (n node) text() []byte {
	switch {
	case !n.is(yaml.ScalarNode) || n.Tag == "!!null":
		return nil
	case n.Tag == "!!binary" || n.Tag == "!binary":
		return document.Base64.Append(nil, []byte(n.Value))
	default:
		return []byte(n.Value)
	}
}
