package flow

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/mopicheck/mopicheck/ingest/internal/capture/coverage"
)

// maxSearched bounds the unreadable bytes of one connection that are searched for the API's names.
const maxSearched = 256 << 10

// Conn is the account of one TCP connection: whom it talks to, and what of it was lost.
type Conn struct {
	*Recorder
	Client netip.AddrPort
	Server coverage.Server
	// Proxied says that the server's address is a proxy's, not that of the host named.
	Proxied bool

	clientText []byte
	lastHost   []byte
	searched   int
	losses     []Gap // the first for each reason
}

// Name notes a host, with or without a port, that the client asked for.
func (c *Conn) Name(host []byte, at Mark) {
	if c.Server.API || len(host) == 0 || bytes.Equal(host, c.lastHost) {
		return
	}
	c.lastHost = append(c.lastHost[:0], host...)
	name, port := splitHost(host)
	if name == "" {
		return
	}
	if port == "" {
		port = strconv.Itoa(int(c.Server.Addr.Port()))
	}
	c.Server.Name, c.Server.API = name, at.File.In.Spec.IsAPIHost(net.JoinHostPort(name, port))
	if c.Server.API || !c.Proxied {
		c.Ledger.Learn(c.Server)
	}
}

// splitHost returns no name for text that is no host.
func splitHost(host []byte) (name, port string) {
	const maxName = 255
	name = strings.ToLower(string(host[bytes.LastIndexByte(host, '@')+1:]))
	if before, after, err := net.SplitHostPort(name); err == nil {
		name, port = before, after
	}
	name = strings.Trim(name, "[].")
	if len(name) > maxName || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_:") != "" {
		return "", ""
	}
	return name, port
}

// Sent notes what a request, whole or not, shows of the server.
func (c *Conn) Sent(call *Call) {
	if c.Server.API {
		return
	}
	switch {
	case string(call.Method) == "CONNECT":
		c.Proxied = true
		c.Name(call.Target, call.At)
		if addr, err := netip.ParseAddrPort(string(call.Target)); err == nil && !c.Server.API {
			c.Server = coverage.Server{Addr: addr}
		}
	case len(call.Target) > 1 && call.Target[0] != '/':
		// The next request to a forward proxy may be for any host.
		c.Proxied = true
		if c.Name(call.Host, call.At); !c.Server.API {
			c.Server.Name = ""
		}
	default:
		c.Name(call.Host, call.At)
	}
	if !c.Server.API && call.At.File.Builder.InScope(&call.Request) {
		c.Server.API = true
		c.Ledger.Learn(c.Server)
	}
}

// Mentions reports whether bytes that could not be read name the API.
func (c *Conn) Mentions(data []byte, at Mark) bool {
	if len(data) == 0 || c.searched > maxSearched {
		return false
	}
	c.searched += len(data)
	return at.File.In.Spec.Mentions(data)
}

// Search takes the connection for the API's if unreadable bytes from its client name the API.
func (c *Conn) Search(unread []byte, at Mark) {
	c.Server.API = c.Server.API || c.Mentions(unread, at)
}

// Lose notes that requests may have gone unread. unread is what there is of them.
func (c *Conn) Lose(reason coverage.Reason, at Mark, unread []byte) {
	c.Search(unread, at)
	if !slices.ContainsFunc(c.losses, func(loss Gap) bool { return loss.Reason == reason }) {
		c.losses = append(c.losses, Gap{Reason: reason, At: at})
	}
}

// LoseFrom is Lose for a client's bytes. A server's cost only the status of calls.
func (c *Conn) LoseFrom(from Side, reason coverage.Reason, at Mark, unread []byte) {
	if from == Server {
		reason, unread = coverage.LostReply, nil
	}
	c.Lose(reason, at, unread)
}

// Settle enters the connection's losses in the ledger, now that its server is as known as it gets.
func (c *Conn) Settle() {
	for _, loss := range c.losses {
		if loss.Reason != coverage.LostReply || len(c.losses) == 1 {
			c.Ledger.Add(coverage.Loss{In: loss.At.File.In, Reason: loss.Reason, Server: c.Server}, loss.At.Packet)
		}
	}
}
