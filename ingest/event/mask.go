package event

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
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
	if !bytes.ContainsAny(value, "%=@") {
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

// A part of a path or a query ends at one of these.
const pathSeparators, querySeparators = "/;&", "&;"

// appendParts appends a path or a query with its secrets masked.
func (s *Spec) appendParts(dst, text []byte, separators string) []byte {
	for len(text) > 0 {
		end := bytes.IndexAny(text, separators)
		if end < 0 {
			end = len(text)
		}
		part := text[:end]
		name, value, paired := bytes.Cut(part, []byte("="))
		switch {
		// The ids in a path may begin as tokens do.
		case s.holdsToken(name) && separators == querySeparators:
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
	masked := s.appendParts(nil, []byte(path), pathSeparators)
	if hasQuery {
		masked = s.appendParts(append(masked, '?'), []byte(query), querySeparators)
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
