package analyzer

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Redactor replaces addresses, users, object ids and file paths with keyed
// pseudonyms. One value has one pseudonym under one key.
type Redactor struct {
	key   []byte
	files map[string]string
	paths *strings.Replacer // of files, in free text
}

// NewRedactor returns a redactor. Whoever knows the key can test guesses of a value.
func NewRedactor(key []byte) *Redactor { return &Redactor{key: key, files: map[string]string{}} }

func (r *Redactor) pseudonym(kind, value string) string {
	if value == "" {
		return ""
	}
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte(kind + "\x00" + value))
	return kind + "-" + hex.EncodeToString(mac.Sum(nil)[:6])
}

func (r *Redactor) file(path string) string {
	if r.files[path] == "" && path != "" {
		r.files[path], r.paths = r.pseudonym("file", path), nil
	}
	return r.files[path]
}

func (r *Redactor) user(user string) string {
	if user == "unknown" {
		return user
	}
	if address, ok := strings.CutPrefix(user, "client:"); ok {
		return "client:" + r.pseudonym("address", address)
	}
	return r.pseudonym("user", user)
}

// host keeps the vendor's own names, which say nothing of the team.
func (r *Redactor) host(host string, scope []string) string {
	if slices.ContainsFunc(scope, func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }) {
		return host
	}
	return r.pseudonym("host", host)
}

// path replaces the segments that the route, its tail, has as variables.
func (r *Redactor) path(path, route string) string {
	segments, template := strings.Split(strings.TrimRight(path, "/"), "/"), strings.Split(route, "/")
	for i := 1; i < len(template) && i < len(segments); i++ {
		if at := len(segments) - i; strings.HasPrefix(template[len(template)-i], "{") {
			segments[at] = r.pseudonym("id", segments[at])
		}
	}
	return strings.Join(segments, "/")
}

func (r *Redactor) query(query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, value, paired := strings.Cut(pair, "="); paired {
			pairs[i] = name + "=" + r.pseudonym("value", value)
		} else {
			pairs[i] = r.pseudonym("value", pair)
		}
	}
	return strings.Join(pairs, "&")
}

var (
	// Excerpts of unparsed lines have no layout to redact by, so they go whole.
	excerpt   = regexp.MustCompile(`^(skipped line \d+: [^:]*): .*|(its first line is): .*`)
	sensitive = regexp.MustCompile(`[\w.+%-]+(?:@|%40)[\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*[0-9A-Fa-f]|[\w-]+(?:\.[\w-]+)+|[\w*-]{16,}`)
	plainWord = regexp.MustCompile(`^[\d.]+$|^[A-Za-z_-]+$|^[\d:.]+$|^\d{4}-\d\d-\d\dT`)
)

// text redacts a message: known files, and whatever looks like an email, address, host or id.
func (r *Redactor) text(text string, scope []string) string {
	if r.paths == nil {
		var pairs []string
		for _, path := range slices.SortedFunc(maps.Keys(r.files), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
			// A name without a dot or slash could be any word of a sentence.
			if strings.ContainsAny(path, "./") {
				pairs = append(pairs, path, r.files[path])
			}
		}
		r.paths = strings.NewReplacer(pairs...)
	}
	text = r.paths.Replace(excerpt.ReplaceAllString(text, "$1$2"))
	return sensitive.ReplaceAllStringFunc(text, func(word string) string {
		_, notAddress := netip.ParseAddr(word)
		switch {
		case notAddress == nil:
			return r.pseudonym("address", word)
		case plainWord.MatchString(word) && len(word) < 32 || strings.HasPrefix(word, "file-"):
			return word
		case strings.Contains(word, "@") || strings.Contains(word, "%40"):
			return r.pseudonym("user", word)
		case strings.Contains(word, "."):
			return r.host(word, scope)
		default:
			return r.pseudonym("id", word)
		}
	})
}

// Result redacts a result in place.
func (r *Redactor) Result(result *Result) {
	scope := result.Policy.Scope
	text := func(s *string) { *s = r.text(*s, scope) }
	for i := range result.Inputs {
		result.Inputs[i].Path = r.file(result.Inputs[i].Path)
	}
	for _, findings := range [][]Finding{result.Findings, result.Waived} {
		for i := range findings {
			r.finding(&findings[i], scope)
		}
	}
	for i := range result.Inputs {
		for j := range result.Inputs[i].Warnings {
			text(&result.Inputs[i].Warnings[j])
		}
	}
	for i := range result.Warnings {
		text(&result.Warnings[i])
	}
	for i := range result.Causes {
		cause := &result.Causes[i]
		cause.Example = r.pseudonym("finding", cause.Example)
		text(&cause.Program)
	}
	for i := range result.Gate.Ignores {
		ignore := &result.Gate.Ignores[i]
		ignore.User, ignore.File = r.user(ignore.User), r.pseudonym("file", ignore.File)
		text(&ignore.Reason)
	}
	// Of a command, only the names of flags are sure to hold nothing private.
	words := strings.Fields(result.Tool.Command)
	kept := words[:min(len(words), 2)]
	for _, word := range words[len(kept):] {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") {
			kept = append(kept, name)
		}
	}
	result.Tool.Command = strings.Join(kept, " ")
}

func (r *Redactor) finding(f *Finding, scope []string) {
	f.ID = r.pseudonym("finding", f.ID)
	if f.AloneIn != "" || f.Rule == IncompleteCoverage {
		f.Fingerprint = r.pseudonym("cause", f.Fingerprint) // it is a plain hash of the file's path
	}
	f.AloneIn = r.file(f.AloneIn)
	r.example(&f.Example, f.Route, scope)
	for i := range f.Examples {
		r.example(&f.Examples[i], f.Route, scope)
	}
	if f.Rule == IncompleteCoverage {
		f.Message, f.Fix = r.text(f.Message, scope), r.text(f.Fix, scope)
	}
	if detail := f.Polling; detail != nil {
		detail.Client, detail.UserAgent = r.pseudonym("address", detail.Client), r.text(detail.UserAgent, scope)
		for i := range detail.Timeline {
			detail.Timeline[i].Path = r.file(detail.Timeline[i].Path)
		}
	}
	if f.Waiver != nil {
		f.Waiver = &Waiver{Reason: r.text(f.Waiver.Reason, scope), Expires: f.Waiver.Expires, Ignore: f.Waiver.Ignore}
	}
}

func (r *Redactor) example(e *Example, route string, scope []string) {
	e.User, e.Account, e.Host = r.user(e.User), r.pseudonym("account", e.Account), r.host(e.Host, scope)
	e.Path, e.Query, e.Location.Path = r.path(e.Path, route), r.query(e.Query), r.file(e.Location.Path)
}

// Call returns a redacted copy of a call, with only what a report of calls shows.
func (r *Redactor) Call(c *Call, policy *PolicyUsed) *Call {
	redacted, origin, target, caller, reply := *c, *c.Origin, *c.Target, *c.Caller, *c.Reply
	origin.File = r.file(c.File)
	target.Host, target.Path, target.Query = r.host(c.Host, policy.Scope), r.path(c.Path, c.Route), r.query(c.Query)
	caller.APIUser, caller.Token, caller.Login, caller.UserField, caller.UserAgent = "", "", "", "", ""
	caller.Client, caller.Account, redacted.Account = r.pseudonym("address", c.Client), "", r.pseudonym("account", c.Account)
	reply.IfNoneMatch, reply.ETag = "", ""
	redacted.Origin, redacted.Target, redacted.Caller, redacted.Reply, redacted.User = &origin, &target, &caller, &reply, r.user(c.User)
	return &redacted
}
