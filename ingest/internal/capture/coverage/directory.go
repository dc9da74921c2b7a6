package coverage

import "net/netip"

// maxAddresses bounds what is remembered of other hosts. A server that is not
// remembered counts as unnamed, which errs towards a gap.
const maxAddresses = 1 << 16

// Server is what is known of the far end of some traffic.
type Server struct {
	Name string // in lower case, without a port; empty if unknown
	Addr netip.AddrPort
	API  bool
}

// directory remembers whose each address is, for traffic that names no server itself.
type directory struct {
	byAddress map[netip.AddrPort]Server // port 0 stands for every port
	apiNames  map[string]bool           // includes private names that served the API
}

// Learn notes that an address belongs to a server. The API's claim outlasts any other.
func (d *directory) Learn(server Server) {
	room := maxAddresses
	if server.API {
		room *= 2
		if server.Name != "" && len(d.apiNames) < room {
			d.apiNames[server.Name] = true
		}
	}
	known, ok := d.byAddress[server.Addr]
	if ok && server.API && !known.API || !ok && len(d.byAddress) < room {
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
	known := d.byAddress[server.Addr]
	if resolved := d.byAddress[netip.AddrPortFrom(server.Addr.Addr(), 0)]; !known.API && (resolved.API || known.Name == "") {
		known = resolved
	}
	if known.API || !server.API {
		server.Name, server.API = known.Name, known.API
	}
	return server
}
