package coverage

import (
	"net/netip"
	"slices"
)

// maxAddresses bounds what is remembered of other hosts. A server that is not
// remembered counts as unnamed, which errs towards a gap.
const maxAddresses = 1 << 16

// Server is what is known of the far end of some traffic.
type Server struct {
	Name string // in lower case, without a port; empty if unknown
	Addr netip.AddrPort
	API  bool
}

// The ports of the web.
const (
	httpPort  = 80
	HTTPSPort = 443
)

// servicePorts are the defaults of SSH, mail, DNS, directories, databases and
// message brokers. Their traffic may be encrypted or quote the API, and is never a call to it.
var servicePorts = []uint16{
	22, 25, 53, 110, 143, 389, 445, 465, 514, 587, 636, 853, 993, 995, 1433, 1521, 1883, 2379, 2380, 3306, 3389,
	5044, 5432, 5671, 5672, 6379, 6380, 6432, 6443, 6514, 8883, 9042, 9092, 9093, 9094, 10250, 11211, 24224, 27017,
}

// IsOtherService reports whether the port is that of a service which is neither the API nor a proxy.
func (s Server) IsOtherService() bool { return slices.Contains(servicePorts, s.Addr.Port()) }

// directory remembers whose each address is, for traffic that names no server itself.
type directory struct {
	byAddress map[netip.AddrPort]Server // port 0 stands for every port
	apiNames  map[string]bool           // includes private names that served the API
}

// Learn notes that an address belongs to a server. One without a name is a proxy,
// which may lead anywhere. That outlasts a name, and the API's claim outlasts both.
func (d *directory) Learn(server Server) {
	room := maxAddresses
	if server.API {
		room *= 2
		if server.Name != "" && len(d.apiNames) < room {
			d.apiNames[server.Name] = true
		}
	}
	known, ok := d.byAddress[server.Addr]
	if ok && !known.API && (server.API || server.Name == "") || !ok && len(d.byAddress) < room {
		d.byAddress[server.Addr] = server
	}
}

// identify completes a server from the rest of the capture. Its own name
// outranks its address, which many hosts may share.
func (d *directory) identify(server Server) Server {
	if server.Name != "" {
		server.API = server.API || d.apiNames[server.Name]
		return server
	}
	known, seen := d.byAddress[server.Addr]
	// On another port, a name from DNS may well be a proxy's.
	web := server.Addr.Port() == HTTPSPort || server.Addr.Port() == httpPort
	if resolved := d.byAddress[netip.AddrPortFrom(server.Addr.Addr(), 0)]; !known.API && (resolved.API || !seen && web) {
		known = resolved
	}
	if known.API || !server.API {
		server.Name, server.API = known.Name, known.API
	}
	return server
}
