package decrypt

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/tls"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

const serverName = "api.example.com"

// realHello returns a ClientHello of crypto/tls.
func realHello(t testing.TB) []byte {
	client := tls.QUICClient(&tls.QUICConfig{TLSConfig: &tls.Config{ServerName: serverName, MinVersion: tls.VersionTLS13, CurvePreferences: []tls.CurveID{tls.X25519}}})
	client.SetTransportParameters(nil)
	if err := client.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	hello := slices.Clone(client.NextEvent().Data)
	_ = client.Close() // it fails, since the handshake is not done
	return hello
}

func cryptoAt(offset int, data []byte) []byte {
	return append([]byte{6, 0x40 | byte(offset>>8), byte(offset), 0x40 | byte(len(data)>>8), byte(len(data))}, data...)
}

// initialPacket seals frames with the keys that RFC 9001, appendix A.1, gives for its connection id.
func initialPacket(frames []byte) []byte {
	unhex := func(text string) []byte { return must(hex.DecodeString(text)) }
	const number = 2
	frames = append(slices.Clone(frames), 0, 0, 0)
	length := 1 + len(frames) + 16
	header := append(unhex("c000000001088394c8f03e5157080000"), 0x40|byte(length>>8), byte(length), number)
	nonce := unhex("fa044b2f42a3fd3b46fb255c")
	nonce[nonceSize-1] ^= number
	sealed := must(cipher.NewGCM(must(aes.NewCipher(unhex("1f369613dd76d5467730efcbe3b1a22d"))))).Seal(nil, nonce, frames, header)
	var mask [aes.BlockSize]byte
	must(aes.NewCipher(unhex("9f50449e04a0e810283a1e9933adedd2"))).Encrypt(mask[:], sealed[3:])
	header[0] ^= mask[0] & 0x0f
	header[len(header)-1] ^= mask[1]
	return append(header, sealed...)
}

func TestQUICNameFromShuffledPieces(t *testing.T) {
	hello := realHello(t)
	first := initialPacket(slices.Concat(cryptoAt(60, hello[60:]), []byte{1, 0, 0}, cryptoAt(0, hello[:20])))
	second := initialPacket(cryptoAt(10, hello[10:60]))
	forged := slices.Clone(second)
	forged[len(forged)-1]++
	var names QUICNames
	got := []string{string(names.Add(first)), string(names.Add(forged)), string(names.Add(second))}
	if diff := cmp.Diff([]string{"", "", serverName}, got); diff != "" || !IsQUICHandshake(first) || len(names.hellos) > 0 {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

func FuzzQUIC(f *testing.F) {
	frames := cryptoAt(0, realHello(f))
	f.Add(initialPacket(frames), frames)
	f.Fuzz(func(t *testing.T, datagram, frames []byte) {
		var names QUICNames
		names.Add(datagram)
		packet := initialPacket(frames[:min(len(frames), 1200)])
		if _, opened := openInitial(packet); !bytes.HasPrefix(opened, frames[:min(len(frames), 1200)]) {
			t.Errorf("opened as %x", opened)
		}
		if name := names.Add(packet); len(name) > 4*maxQUICHello+len(datagram) {
			t.Errorf("a name of %d bytes", len(name))
		}
	})
}

func TestNameOfAHelloThatIsCutOff(t *testing.T) {
	hello := realHello(t)
	end := bytes.Index(hello, []byte(serverName)) + len(serverName)
	for size := range hello {
		if name := string(serverNameIn(hello[:size])); name != map[bool]string{true: serverName}[size >= end] {
			t.Errorf("%d bytes name %q", size, name)
		}
	}
}

func FuzzHello(f *testing.F) {
	f.Add(realHello(f))
	f.Add([]byte("\x16\x03\x01\x00\x30\x01\x00\x00\x2c\x03\x03"))
	f.Add([]byte("\x03\x03" + strings.Repeat("r", 32) + "\x00\x13\x01\x00\x00\x06\x00\x2b\x00\x02\x03\x04"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if name := serverNameIn(data); !bytes.Contains(data, name) {
			t.Errorf("the name %q is made up", name)
		}
		if hello, ok := parseServerHello(data); ok && !bytes.Equal(hello.random[:], data[2:34]) {
			t.Errorf("the random is %x", hello.random)
		}
		if at := FindClientHello(data); at >= 0 && (!startsRecord(data[at:]) || IsSSL2Hello(data[at:])) {
			t.Errorf("no record starts at %d", at)
		}
	})
}

// FuzzKeyLog wants the same secrets however the log's bytes arrive, and a whole entry found after any noise.
func FuzzKeyLog(f *testing.F) {
	entry := "CLIENT_RANDOM " + strings.Repeat("01", 32) + " " + strings.Repeat("ab", masterSize)
	f.Add("# a comment\r\n" + strings.ToUpper(entry[:120]))
	f.Add("SERVER_TRAFFIC_SECRET_0 " + strings.Repeat("02", 32) + "\t" + strings.Repeat("cd", 32) + "\nRSA 00 11\n")
	f.Fuzz(func(t *testing.T, noise string) {
		log := noise + "\n" + entry
		var whole, dripped Keys
		_, _ = whole.Read(strings.NewReader(log))
		_, _ = dripped.Read(iotest.OneByteReader(strings.NewReader(log)))
		if secret := whole.find(secretID{[32]byte(bytes.Repeat([]byte{1}, 32)), masterSecret}, masterSize); !bytes.Equal(secret, bytes.Repeat([]byte{0xab}, masterSize)) {
			t.Errorf("the secret is %x", secret)
		}
		if diff := cmp.Diff(whole.secrets, dripped.secrets); diff != "" && len(noise) < MaxKeyLogLine {
			t.Error(diff)
		}
	})
}
