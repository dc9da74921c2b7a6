package rules

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Route is a GET route under a base path.
type Route struct {
	Path        string   `yaml:"path"`        // such as /agreements/{agreementId}
	Conditional bool     `yaml:"conditional"` // takes If-None-Match
	Query       []string `yaml:"query"`
	// ChangesWithin, for a resource that rarely changes, is how often to fetch it at most.
	ChangesWithin time.Duration `yaml:"changes_within"`
}

// Match is what the policy knows of a path.
type Match struct {
	Route
	Listed     bool        // otherwise Path is made up, with {id} for what looks like one
	HasID      bool        // the path is that of one object, the same for every user
	Collection *Collection // nil if the policy has nothing on it
}

type routeNode struct {
	route    *Route
	literals map[string]*routeNode
	variable *routeNode
	segment  string
}

func (n *routeNode) insert(route *Route) {
	for segment := range strings.SplitSeq(strings.Trim(route.Path, "/"), "/") {
		child := n.literals[segment]
		if strings.HasPrefix(segment, "{") {
			child = n.variable
		}
		if child == nil {
			child = &routeNode{literals: map[string]*routeNode{}, segment: segment}
			if strings.HasPrefix(segment, "{") {
				n.variable = child
			} else {
				n.literals[segment] = child
			}
		}
		n = child
	}
	n.route = route
}

// step returns the node for one more segment, or nil. A literal wins over a variable.
func (n *routeNode) step(segment string) *routeNode {
	if n == nil {
		return nil
	}
	if child := n.literals[segment]; child != nil {
		return child
	}
	return n.variable
}

// Match finds the route of a path under one of the policy's base paths.
func (p *Policy) Match(path string) Match {
	for _, base := range p.BasePaths {
		if rest, ok := strings.CutPrefix(path, base); ok && (rest == "" || rest[0] == '/') {
			path = rest
			break
		}
	}
	path = strings.Trim(path, "/")
	var match Match
	template := make([]string, 0, 8)
	node := p.routes
	for segment := range strings.SplitSeq(path, "/") {
		name := segment
		if node = node.step(segment); node != nil {
			name = node.segment
		} else if looksLikeID(segment) {
			name = "{id}"
		}
		if strings.HasPrefix(name, "{") && !slices.Contains(p.Identity.SelfIDs, segment) {
			match.HasID = true
		}
		template = append(template, name)
	}
	if at := slices.IndexFunc(p.Collections, func(c Collection) bool { return c.Name == template[0] }); at >= 0 {
		match.Collection = &p.Collections[at]
	}
	if match.Listed = node != nil && node.route != nil; match.Listed {
		match.Route = *node.route
	} else {
		match.Path = "/" + strings.Join(template, "/")
	}
	return match
}

// looksLikeID tells an id from a word of the API, which is short camelCase.
func looksLikeID(segment string) bool {
	capitals := 0
	for _, r := range segment {
		if !unicode.IsLetter(r) {
			return true
		}
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return capitals > 4 || len(segment) > 31
}
