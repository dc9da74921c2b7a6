package proxy

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mopicheck/mopicheck/ingest/event"
)

// pointBack changes the replies that would lead a client past the proxy.
func (f *forwarding) pointBack(reply *http.Response) error {
	if to, err := url.Parse(reply.Header.Get("Location")); err == nil && to.String() != "" {
		f.pointLocation(reply, to)
	}
	if reply.StatusCode != http.StatusOK || !f.isDiscovery() {
		return nil
	}
	body, err := plainBody(reply)
	if err == nil {
		body, err = f.pointAccessPoint(body)
	}
	if err != nil {
		return fmt.Errorf("cannot point %s back at the proxy: %w", f.Judging.Policy.Discovery.Route, err)
	}
	for _, name := range []string{"Content-Encoding", "ETag", "Last-Modified"} {
		reply.Header.Del(name)
	}
	reply.Header.Set("Content-Length", strconv.Itoa(len(body)))
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}

func (f *forwarding) pointLocation(reply *http.Response, to *url.URL) {
	if to.Host == "" && !strings.HasPrefix(to.Path, "/") {
		return
	}
	to = (&url.URL{Scheme: f.upstream.Scheme, Host: f.upstream.Host}).ResolveReference(to)
	if f.upstream.serves(to) && under(to.EscapedPath(), f.upstream.mount) {
		reply.Header.Set("Location", f.throughProxy(to))
		return
	}
	reply.Header.Set("Location", to.String())
	if reply.StatusCode/100 == 3 && f.call.event != nil {
		f.warnOnce(fmt.Sprintf("the upstream redirects a client to %s, past the proxy; calls that go there are not judged", f.shown(to)))
	}
}

func (f *forwarding) isDiscovery() bool {
	policy, e := f.Judging.Policy, f.call.event
	return e != nil && e.Method == http.MethodGet && policy.Discovery.Field != "" && strings.EqualFold(policy.Match(e.Path).Path, policy.Discovery.Route)
}

// askForPlainBody rules out the replies that cannot be changed: encoded, partial or absent ones.
func askForPlainBody(headers http.Header) {
	headers.Set("Accept-Encoding", "identity")
	for _, name := range []string{"If-None-Match", "If-Modified-Since", "Range"} {
		headers.Del(name)
	}
}

// plainBody takes gzip too, which a mock that replays a recording sends unasked.
func plainBody(reply *http.Response) (body []byte, err error) {
	defer reply.Body.Close() //nolint:errcheck // only read
	var stream io.Reader = reply.Body
	switch strings.ToLower(reply.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip", "x-gzip":
		if stream, err = gzip.NewReader(stream); err != nil {
			return nil, err
		}
	default:
		return nil, errors.New("the reply is neither plain nor gzip")
	}
	body, err = io.ReadAll(io.LimitReader(stream, event.MaxBody+1))
	if len(body) > event.MaxBody {
		return nil, fmt.Errorf("the reply is over the limit of %d bytes", event.MaxBody)
	}
	return body, err
}

// pointAccessPoint leaves the rest of the body as it is.
func (f *forwarding) pointAccessPoint(body []byte) ([]byte, error) {
	name := f.Judging.Policy.Discovery.Field
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	field := gjson.GetBytes(body, name)
	// A lenient client may find the field where its name is in another letter case, or its JSON is broken.
	if !field.Exists() && !bytes.Contains(bytes.ToLower(body), []byte(strings.ToLower(name))) {
		f.warnOnce(fmt.Sprintf("the reply to %s has no %s to point back at the proxy", f.Judging.Policy.Discovery.Route, name))
		return body, nil
	}
	to, err := url.Parse(field.Str)
	if err != nil || to.Host == "" || field.Index == 0 {
		return nil, fmt.Errorf("it has no JSON member %s that holds a URL", name)
	}
	if !f.upstream.serves(to) {
		f.warnOnce(fmt.Sprintf("the upstream names %s as the access point, yet calls still go to %s; if they are refused there, make the access point the --upstream", f.shown(to), f.upstream.origin()))
	}
	quoted, _ := json.Marshal(f.throughProxy(to)) // a string always encodes
	return slices.Concat(body[:field.Index], quoted, body[field.Index+len(field.Raw):]), nil
}

// throughProxy returns the URL by which this client reaches a place of the upstream.
func (f *forwarding) throughProxy(to *url.URL) string {
	// The name that the client used also holds behind a container's port mapping.
	host := f.in.Host
	if host == "" || f.in.URL.IsAbs() {
		host = localAddress(f.in)
	}
	path := to.EscapedPath()
	if under(path, f.upstream.mount) {
		path = path[len(f.upstream.mount):]
	}
	return "http://" + host + path + (&url.URL{RawQuery: to.RawQuery, Fragment: to.Fragment}).String()
}

// shown spells a server that the upstream has named, without what may be secret.
func (f *forwarding) shown(to *url.URL) string {
	return f.Spec.MaskTarget(to.Scheme + "://" + to.Host)
}
