package event

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/zeebo/xxh3"
)

// cacheEntries bounds what a builder remembers of hosts and tokens.
const cacheEntries = 1 << 15

func (b *Builder) setCaller(r *Request) {
	b.setText(colLogin, present(r.Login))
	b.setText(colClient, clientAddress(r.Client))
	b.setText(colAccount, present(r.Account))
	userField := present(r.UserField)
	var token, conditions []byte
	b.headers.begin()
	for _, h := range r.Headers {
		value := present(h.Value)
		if len(value) == 0 || len(h.Name) == 0 || h.Name[0] == ':' {
			continue
		}
		if named(h.Name, b.spec.UserField) {
			userField = value
		}
		switch {
		case namedAny(h.Name, b.spec.TokenHeaders):
			if len(token) == 0 {
				token = b.tokens.lookup(value)
				b.columns.set(colToken, token)
			}
		case named(h.Name, b.spec.UserHeader):
			b.text = appendLower(b.text[:0], value)
			// After a prefix such as "userid:" stands an id, though it may begin as tokens do.
			if kind, _, _ := bytes.Cut(value, []byte(":")); b.spec.holdsToken(kind) {
				b.text = appendMasked(b.text[:0], value)
			}
			b.setText(colAPIUser, b.text)
		case named(h.Name, "if-none-match"):
			if conditions != nil {
				value = slices.Concat(conditions, []byte(", "), value)
			}
			conditions = value
		case named(h.Name, "host"), named(h.Name, "proxy-authorization"):
		default:
			if named(h.Name, "user-agent") {
				b.setText(colUserAgent, value)
			}
			b.headers.add(h.Name, value)
		}
	}
	b.setText(colIfNoneMatch, conditions)
	b.columns.set(colHeaders, b.headers.encode())
	if len(userField) > 0 {
		if name := []byte(b.spec.UserField); b.spec.isSecretName(name) || namedAny(name, b.spec.TokenHeaders) || b.spec.nestsSecret(userField) {
			b.text = appendMasked(b.text[:0], userField)
			userField = b.text
		}
		b.setText(colUserField, userField)
	}
}

// headerBlock spells a request's headers as a [Headers] value.
type headerBlock struct {
	entries, previous []headerEntry
	names             [][]byte // of entries, in the request's memory
	encoded           []byte
}

type headerEntry struct{ name, value uint64 }

func (h *headerBlock) begin() {
	h.entries, h.previous, h.names = h.previous[:0], h.entries, h.names[:0]
}

func (h *headerBlock) add(name, value []byte) {
	h.entries = append(h.entries, headerEntry{xxh3.Hash(name), xxh3.Hash(value)})
	h.names = append(h.names, name)
}

func (h *headerBlock) encode() []byte {
	if slices.Equal(h.entries, h.previous) {
		return h.encoded
	}
	order := make([]int, 0, 32)
	for i := range h.names {
		order = append(order, i)
	}
	slices.SortStableFunc(order, func(i, j int) int { return compareNames(h.names[i], h.names[j]) })
	out := h.encoded[:0]
	for _, i := range order {
		for _, c := range h.names[i][:min(len(h.names[i]), 64)] {
			if c <= ' ' || c >= 0x7f {
				c = '_'
			}
			out = append(out, lowerByte(c))
		}
		var hash [8]byte
		binary.BigEndian.PutUint64(hash[:], h.entries[i].value)
		out = append(hex.AppendEncode(append(out, '='), hash[:]), ' ')
	}
	h.encoded = bytes.TrimSuffix(out, []byte(" "))
	return h.encoded
}

func compareNames(a, b []byte) int {
	for i := range min(len(a), len(b)) {
		if diff := int(lowerByte(a[i])) - int(lowerByte(b[i])); diff != 0 {
			return diff
		}
	}
	return len(a) - len(b)
}

// tokenCache saves hashing the same token for every call.
type tokenCache struct {
	seen         numbering
	fingerprints []tokenPrint
}

type tokenPrint struct {
	digits [fingerprintDigits]byte
	length uint8 // 0 for a placeholder
}

func (c *tokenCache) lookup(value []byte) []byte {
	if len(c.fingerprints) >= cacheEntries {
		c.seen.reset()
		c.fingerprints = c.fingerprints[:0]
	}
	number, isNew := c.seen.number(digestOf(value, colToken))
	index := number - 1
	if isNew {
		c.fingerprints = append(c.fingerprints, tokenPrint{})
		entry := &c.fingerprints[index]
		entry.length = uint8(len(appendToken(entry.digits[:0], value)))
	}
	entry := &c.fingerprints[index]
	return entry.digits[:entry.length]
}

// hostCache saves normalising and classifying the same host for every call.
type hostCache struct {
	seen  dictionary
	hosts []knownHost
}

type knownHost struct {
	name []byte
	kind hostKind
}

func (c *hostCache) lookup(spec *Spec, host []byte) ([]byte, hostKind) {
	if len(host) == 0 {
		return nil, localHost
	}
	if len(c.hosts) >= cacheEntries || len(c.seen.data) >= batchBytes {
		c.seen.reset()
		c.hosts = c.hosts[:0]
	}
	index := int(c.seen.intern(host, colHost)) - 1
	if index == len(c.hosts) {
		name := appendHost(nil, host)
		c.hosts = append(c.hosts, knownHost{name, spec.classify(string(name))})
	}
	return c.hosts[index].name, c.hosts[index].kind
}
