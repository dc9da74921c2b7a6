package decrypt

import (
	"bytes"
	"crypto/sha256"

	"github.com/zeebo/xxh3"
	"golang.org/x/crypto/cryptobyte"
)

const (
	tls12 = 0x0303
	tls13 = 0x0304
)

// Handshake messages and extensions.
const (
	clientHelloMessage = 1
	serverHelloMessage = 2
	ticketMessage      = 4
	helloDoneMessage   = 14
	keyUpdateMessage   = 24

	serverNameExtension     = 0
	encryptThenMACExtension = 22
	ticketExtension         = 35
	earlyDataExtension      = 42
	versionsExtension       = 43

	messageHeaderSize = 4
)

// retryRandom marks a ServerHello as a HelloRetryRequest (RFC 8446, section 4.1.3).
var retryRandom = sha256.Sum256([]byte("HelloRetryRequest"))

type clientHello struct {
	random    [32]byte
	ticket    xxh3.Uint128
	earlyData bool
}

type serverHello struct {
	random         [32]byte
	session        xxh3.Uint128
	version, suite uint16
	compression    uint8
	encryptThenMAC bool
}

// parseClientHello takes what it can of a message that is cut off, and then returns false.
func parseClientHello(body cryptobyte.String) (hello clientHello, serverName []byte, ok bool) {
	var skipped cryptobyte.String
	if !body.Skip(2) || !body.CopyBytes(hello.random[:]) || !body.ReadUint8LengthPrefixed(&skipped) ||
		!body.ReadUint16LengthPrefixed(&skipped) || !body.ReadUint8LengthPrefixed(&skipped) {
		return hello, nil, false
	}
	ok = eachExtension(body, func(kind uint16, data cryptobyte.String) {
		switch kind {
		case serverNameExtension:
			var name cryptobyte.String
			if data.Skip(3) && data.ReadUint16LengthPrefixed(&name) {
				serverName = name
			}
		case ticketExtension:
			hello.ticket = digest(data)
		case earlyDataExtension:
			hello.earlyData = true
		}
	})
	return hello, serverName, ok
}

func parseServerHello(body cryptobyte.String) (hello serverHello, ok bool) {
	var session cryptobyte.String
	if !body.ReadUint16(&hello.version) || hello.version>>8 != 3 || !body.CopyBytes(hello.random[:]) ||
		!body.ReadUint8LengthPrefixed(&session) || !body.ReadUint16(&hello.suite) || !body.ReadUint8(&hello.compression) {
		return hello, false
	}
	hello.session = digest(session)
	ok = eachExtension(body, func(kind uint16, data cryptobyte.String) {
		switch kind {
		case versionsExtension:
			data.ReadUint16(&hello.version)
		case encryptThenMACExtension:
			hello.encryptThenMAC = true
		}
	})
	return hello, ok
}

// eachExtension walks the extensions that end a hello, if it has any, and reports whether they are whole.
func eachExtension(rest cryptobyte.String, visit func(kind uint16, data cryptobyte.String)) bool {
	rest.Skip(2)
	for !rest.Empty() {
		var kind uint16
		var data cryptobyte.String
		if !rest.ReadUint16(&kind) || !rest.ReadUint16LengthPrefixed(&data) {
			return false
		}
		visit(kind, data)
	}
	return true
}

// serverNameIn returns the name in the start of a client's handshake messages, or nil.
func serverNameIn(messages []byte) []byte {
	if len(messages) < messageHeaderSize || messages[0] != clientHelloMessage {
		return nil
	}
	_, name, _ := parseClientHello(messages[messageHeaderSize:])
	return name
}

// IsSSL2Hello reports whether data starts with a ClientHello in the format of SSL 2 (RFC 5246, appendix E.2).
func IsSSL2Hello(data []byte) bool {
	return len(data) > 4 && data[0]&0xfc == 0x80 && data[2] == clientHelloMessage && (data[3] == 3 && data[4] <= 3 || data[3] == 0 && data[4] == 2)
}

// FindClientHello returns where in data a record with a ClientHello starts, or -1.
func FindClientHello(data []byte) int {
	for from := 0; ; from++ {
		at := bytes.Index(data[from:], []byte{handshakeRecord, 3})
		if at < 0 {
			return -1
		}
		from += at
		record := data[from:]
		if len(record) <= recordHeaderSize || !startsRecord(record) || record[recordHeaderSize] != clientHelloMessage {
			continue
		}
		// In the midst of other bytes it takes more: a short length and a version.
		if from == 0 || len(record) > 10 && record[6] == 0 && record[9] == 3 && record[10] <= 3 {
			return from
		}
	}
}
