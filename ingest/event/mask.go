package event

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	fingerprintPrefix = "token:"
	maskedPrefix      = "masked-"
	fingerprintDigits = 16
)

// secretWords mark a parameter or field as secret wherever they stand in its name.
var secretWords = []string{"token", "secret", "passw", "pwd", "signature", "credential", "apikey", "api_key", "api-key", "authoriz", "cookie", "session", "assertion"}

// secretNames mark it only as its whole name.
var secretNames = []string{"code", "key", "sig", "auth", "jwt", "pass", "sid"}

var placeholderWords = []string{"redacted", "filtered", "masked", "hidden", "removed", "scrubbed", "censored", "***", "...", "…"}

func appendFingerprint(dst, secret []byte) []byte {
	sum := sha256.Sum256(secret)
	return hex.AppendEncode(dst, sum[:fingerprintDigits/2])
}

// fingerprintAfter returns the digits of a value that is already prefix and a fingerprint.
func fingerprintAfter(value []byte, prefix string) ([]byte, bool) {
	digits, ok := bytes.CutPrefix(value, []byte(prefix))
	if !ok || len(digits) != fingerprintDigits {
		return nil, false
	}
	return digits, !slices.ContainsFunc(digits, func(c byte) bool { return !isHex(c) })
}

// appendToken appends the fingerprint of the token in a credential header's
// value, or nothing where the recorder has masked it.
func appendToken(dst, value []byte) []byte {
	token := bytes.TrimSpace(value)
	if scheme, rest, ok := bytes.Cut(token, []byte(" ")); ok && scheme[0] != '[' && scheme[0] != '<' {
		token = bytes.TrimSpace(rest)
	}
	if digits, ok := fingerprintAfter(token, fingerprintPrefix); ok {
		return appendLower(dst, digits)
	}
	if isPlaceholder(token) {
		return dst
	}
	return appendFingerprint(dst, token)
}

func isPlaceholder(token []byte) bool {
	if len(bytes.Trim(token, "xX*#-_")) == 0 || strings.IndexByte("[<{$(", token[0]) >= 0 || named(token, "bearer") {
		return true
	}
	return containsAny(string(bytes.ToLower(token)), placeholderWords)
}

func containsAny(text string, words []string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func (s *Spec) isSecretName(name []byte) bool {
	lower := string(appendLower(make([]byte, 0, 32), name))
	if strings.Contains(lower, "%") {
		if plain, err := url.QueryUnescape(lower); err == nil {
			lower = strings.ToLower(plain)
		}
	}
	return containsAny(lower, secretWords) || slices.Contains(secretNames, lower) || slices.Contains(s.SecretParameters, lower)
}

func (s *Spec) holdsToken(text []byte) bool {
	for _, prefix := range s.TokenPrefixes {
		if bytes.Contains(text, []byte(prefix)) {
			return true
		}
	}
	return false
}

// nestsSecret finds a secret in a value that is itself a URL or a query.
func (s *Spec) nestsSecret(value []byte) bool {
	if bytes.IndexAny(value, "%=@") < 0 {
		return false
	}
	if plain, err := url.QueryUnescape(string(value)); err == nil {
		value = []byte(plain)
	}
	if userInfo.Match(value) {
		return true
	}
	for pair := range bytes.FieldsFuncSeq(value, func(r rune) bool { return r == '?' || r == '&' || r == ';' || r == '#' }) {
		if name, secret, _ := bytes.Cut(pair, []byte("=")); len(secret) > 1 && s.isSecretName(name) {
			return true
		}
	}
	return false
}

// appendMasked appends a stand-in that differs where the secrets differ.
func appendMasked(dst, secret []byte) []byte {
	if _, ok := fingerprintAfter(secret, maskedPrefix); ok || len(secret) == 0 {
		return append(dst, secret...)
	}
	return appendFingerprint(append(dst, maskedPrefix...), secret)
}

// appendParts appends a query or a path, whose parts each end at one of
// separators, with its secrets masked.
func (s *Spec) appendParts(dst, text []byte, separators string) []byte {
	for len(text) > 0 {
		end := bytes.IndexAny(text, separators)
		if end < 0 {
			end = len(text)
		}
		part := text[:end]
		name, value, paired := bytes.Cut(part, []byte("="))
		switch {
		case s.holdsToken(name):
			dst = appendMasked(dst, part)
		case paired && (s.isSecretName(name) || s.holdsToken(value) || s.nestsSecret(value)):
			dst = appendMasked(append(append(dst, name...), '='), value)
		default:
			dst = append(dst, part...)
		}
		end = min(end+1, len(text))
		dst, text = append(dst, text[len(part):end]...), text[end:]
	}
	return dst
}

// MaskTarget returns a path and query with their secrets masked.
func (s *Spec) MaskTarget(target string) string {
	path, query, hasQuery := strings.Cut(target, "?")
	masked := s.appendParts(nil, []byte(path), "/;")
	if hasQuery {
		masked = s.appendParts(append(masked, '?'), []byte(query), "&;")
	}
	return string(masked)
}

// MaskHeader returns a stand-in for a request header's value. A recording that
// holds the stand-ins yields the same users and sequences as the original.
func (s *Spec) MaskHeader(name, value string) string {
	if !namedAny([]byte(name), s.TokenHeaders) {
		return string(appendMasked(nil, []byte(value)))
	}
	if digits := appendToken(nil, []byte(value)); len(digits) > 0 {
		return fingerprintPrefix + string(digits)
	}
	return "REDACTED"
}

var (
	userInfo    = regexp.MustCompile(`(:\\?/\\?/)[^/\s@"]+@`)
	schemeValue = regexp.MustCompile(`(?i)\b(bearer|basic|digest|negotiate|ntlm)(\s+|%20|\+)[^\s"',;|}]+`)
	cookieValue = regexp.MustCompile(`(?i)(cookie\\?["']?\s*[:=]\s*\[?\\?["']?)[^"'|}\t]+`)
	namedValue  = regexp.MustCompile(`([\w.%-]+)(\\?["']?\s*(?:=>|[:=])\s*\[?\\?["']?)([^\s"'&,;|}\\?=]+)`)
	opaqueRun   = regexp.MustCompile(`[A-Za-z0-9_+=*-]{16,}`)
)

// Excerpt returns the start of a record that could not be parsed, fit to be
// shown. Nothing is known of its layout, so whatever looks like a secret goes.
func (s *Spec) Excerpt(record []byte) string {
	const looked, shown = 1024, 200
	text := strings.ToValidUTF8(string(bytes.TrimSpace(record[:min(len(record), looked)])), "\uFFFD")
	text = userInfo.ReplaceAllString(text, "$1***@")
	text = schemeValue.ReplaceAllString(text, "$1 ***")
	text = cookieValue.ReplaceAllString(text, "$1***")
	text = s.maskNamedValues(text)
	text = opaqueRun.ReplaceAllStringFunc(text, func(run string) string {
		mixed := strings.ContainsAny(run, "0123456789") && strings.ContainsFunc(run, func(r rune) bool { return r > 'T' && r != '_' && r != 'Z' || r >= 'A' && r < 'T' })
		if mixed || len(run) >= 32 || s.holdsToken([]byte(run)) {
			return "***"
		}
		return run
	})
	if runes := []rune(text); len(runes) > shown {
		return string(runes[:shown]) + "…"
	}
	return text
}

func (s *Spec) maskNamedValues(text string) string {
	var out strings.Builder
	for {
		at := namedValue.FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + text
		}
		name, valueStart := []byte(text[at[2]:at[3]]), at[6]
		out.WriteString(text[:valueStart])
		if s.isSecretName(name) || namedAny(name, s.TokenHeaders) {
			out.WriteString("***")
			valueStart = at[7] + len(secretTail.FindString(text[at[7]:]))
		}
		// A harmless value is searched again: it may be a URL with a query.
		text = text[valueStart:]
	}
}

var secretTail = regexp.MustCompile(`^[^\s"'&,;|}\\]*`)
