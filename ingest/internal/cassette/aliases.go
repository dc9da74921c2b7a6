package cassette

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/mopicheck/mopicheck/ingest/internal/jsonscan"
)

const (
	// maxAliased bounds all that anchors keep in memory and aliases repeat.
	maxAliased = 256 << 20
	nodeBytes  = 200
)

var (
	tooDeep    = fmt.Sprintf("the YAML is nested deeper than the limit of %d levels", jsonscan.MaxDepth)
	tooAliased = fmt.Sprintf("the YAML's aliases expand past the limit of %d MiB", maxAliased>>20)
)

// sizer measures YAML as if its aliases were written out, without doing so.
type sizer struct {
	anchored map[*yaml.Node]int
	aliased  int
	cause    string
}

// check names the limit that a document breaks, or returns "".
func (s *sizer) check(document *yaml.Node) (cause string) {
	if s.anchored == nil {
		s.anchored = map[*yaml.Node]int{}
	}
	s.size(document, 0)
	return s.cause
}

func (s *sizer) size(n *yaml.Node, depth int) int {
	if depth > jsonscan.MaxDepth {
		s.cause = tooDeep
	}
	if s.cause != "" {
		return 0
	}
	size := nodeBytes + len(n.Value)
	for _, child := range n.Content {
		size += s.size(child, depth+1)
	}
	switch {
	case n.Kind == yaml.AliasNode:
		var known bool
		if size, known = s.anchored[n.Alias]; !known {
			size = maxAliased + 1 // it stands inside its own anchor, and so has no end
		}
	case n.Anchor != "":
		s.anchored[n] = size
	default:
		return size
	}
	if s.aliased += size; s.aliased > maxAliased {
		s.cause = tooAliased
	}
	return size
}
