package coverage

import "fmt"

// Limits on what is read and held. They live beside the messages that name them.
const (
	MaxHead        = 256 << 10 // one HTTP header block or TLS handshake message
	MaxBuffered    = 64 << 20  // unfinished lines, header blocks, TLS records, calls and enlarged HPACK tables, in all
	MaxWaiting     = 32 << 20  // of that, calls that wait for their reply, with the bodies kept
	MaxHeld        = 16 << 20  // TCP segments that wait for earlier ones, in all
	MaxConnections = 1 << 16   // open at once
	MaxLayers      = 8         // protocols inside each other on one connection
)

// Reason says why traffic could not be read.
type Reason uint8

// The reasons. Their wording is in [reasons].
const (
	NoKey Reason = iota
	WrongKey
	ObsoleteCipher
	Compression
	EarlyData
	BadRecord
	MissedStart
	Missing
	Undelivered
	Overdue
	Snapped
	Fragmented
	CutOff
	Malformed
	HeadTooLarge
	BuffersFull
	Tunnelled
	NotHTTP
	LostReply
	QUIC
	UnknownLink
	Encapsulated
	BadPacket
	Dropped
)

const (
	connections = "connection"
	packets     = "packet"

	captureAgain = "capture again on the client's own host, with a larger buffer (tcpdump -B) and both directions"
	useProxyLog  = "record these calls with a proxy or as a HAR file instead"
)

var reasons = [...]struct{ unit, why, next string }{
	NoKey:          {connections, "TLS secrets are missing", "have the client write a key log (SSLKEYLOGFILE) while you capture, and pass it with --keylog"},
	WrongKey:       {connections, "the logged TLS secrets do not decrypt them", "pass the unedited key log of the same run with --keylog"},
	ObsoleteCipher: {connections, "an obsolete or unsupported TLS version or cipher", "let the client use TLS 1.2 or 1.3 with AES-GCM or ChaCha20-Poly1305"},
	Compression:    {connections, "TLS compression", "turn it off in the client"},
	EarlyData:      {connections, "TLS early data (0-RTT)", "turn it off in the client"},
	BadRecord:      {connections, "TLS records are damaged", "copy or record the capture again"},
	MissedStart:    {connections, "the capture lacks their start, such as the TLS handshake", "start the capture before the client, give every file of a rotated set, and pass the key log with --keylog"},
	Missing:        {connections, "packets are missing", captureAgain},
	Undelivered:    {}, // Missing, for the receiver too; never entered in the ledger
	Overdue:        {connections, fmt.Sprintf("packets were still missing at the limit of %d MiB of reordered data", MaxHeld>>20), captureAgain},
	Snapped:        {connections, "the snap length cut packets short", "capture whole packets (tcpdump -s 0)"},
	Fragmented:     {connections, "IP fragments are not reassembled", "capture on the client's own host"},
	CutOff:         {connections, "the data ends inside a request", "stop the client before the capture, and give every file of a rotated set"},
	Malformed:      {connections, "the client's bytes are not valid HTTP", "copy or record the capture again"},
	HeadTooLarge:   {connections, fmt.Sprintf("a header block is over the limit of %d KiB", MaxHead>>10), "check the client for runaway headers"},
	BuffersFull:    {connections, fmt.Sprintf("unfinished messages reached the limit of %d MiB", MaxBuffered>>20), "narrow the capture with a filter on the API's addresses"},
	Tunnelled:      {connections, fmt.Sprintf("a tunnel inside HTTP/2, or past the limit of %d nested protocols", MaxLayers), useProxyLog},
	NotHTTP:        {connections, "the protocol is not HTTP", useProxyLog},
	LostReply:      {connections, "replies are missing or unreadable, so some calls count without a status", ""},
	QUIC:           {packets, "QUIC (HTTP/3) is not decrypted", "turn HTTP/3 off in the client, and capture again"},
	UnknownLink:    {packets, "unknown link type", "capture on an Ethernet, loopback or raw IP interface"},
	Encapsulated:   {packets, "GRE, MPLS or PPPoE encapsulation", "capture on the interface inside the tunnel"},
	BadPacket:      {packets, "their headers are damaged or cut short", "capture whole packets (tcpdump -s 0), or copy the file again"},
	Dropped:        {packets, "the capturing tool dropped them", "capture again with a larger buffer (-B) and a filter such as 'port 443 or port 53'"},
}
