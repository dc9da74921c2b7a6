package event

// maxForeignHosts bounds the hosts that a tally names, against logs full of scanners.
const maxForeignHosts = 1000

// Tally counts what a [Builder] was given, whether or not it became an event.
type Tally struct {
	Requests, Gets int64
	InScope        int64
	NotSent        int64 // cache hits and blocked calls that would have been in scope
	OutsidePeriod  int64
	Untimed        int64 // in scope, but dropped for want of a time
	First, Last    int64 // the recorded period of all requests; NoTime if there is none

	ForeignHosts map[string]int64  // calls under a base path to hosts out of scope
	Tunnels      map[string]Tunnel // CONNECT requests to the API, by client address
	Clients      map[string]bool   // addresses with an event
}

// Tunnel sums up one client's CONNECT requests to the API.
type Tunnel struct {
	Host  string
	Line  int64 // the first one's
	Count int64
}

// NewTally returns an empty tally.
func NewTally() Tally {
	return Tally{First: NoTime, Last: NoTime, ForeignHosts: map[string]int64{}, Tunnels: map[string]Tunnel{}, Clients: map[string]bool{}}
}

// Merge adds other's counts to t.
func (t *Tally) Merge(other *Tally) {
	t.Requests += other.Requests
	t.Gets += other.Gets
	t.InScope += other.InScope
	t.NotSent += other.NotSent
	t.OutsidePeriod += other.OutsidePeriod
	t.Untimed += other.Untimed
	t.cover(other.First)
	t.cover(other.Last)
	for host, calls := range other.ForeignHosts {
		t.ForeignHosts[host] += calls
	}
	for client, tunnel := range other.Tunnels {
		t.addTunnel(client, tunnel)
	}
	for client := range other.Clients {
		t.Clients[client] = true
	}
}

func (t *Tally) cover(time int64) {
	if time != NoTime && (time < t.First || t.First == NoTime) {
		t.First = time
	}
	t.Last = max(t.Last, time)
}

func (t *Tally) addTunnel(client string, tunnel Tunnel) {
	if known, ok := t.Tunnels[client]; ok {
		if known.Line < tunnel.Line {
			tunnel.Host, tunnel.Line = known.Host, known.Line
		}
		tunnel.Count += known.Count
	}
	t.Tunnels[client] = tunnel
}
