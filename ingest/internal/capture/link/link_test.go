package link

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
)

// Headers in hexadecimal. Checksums are unset.
const (
	macs    = "020000000001 020000000002 "
	tcpData = "9c40 01bb 00000007 00000009 5018 ffff 0000 0000 " + "6869"
	hosts6  = "20010db8000000000000000000000001 20010db8000000000000000000000002 "

	want4 = "10.0.0.1:40000 10.0.0.2:443 7 9 hi+0 vlan 0"
	want6 = "[2001:db8::1]:40000 [2001:db8::2]:443 7 9 hi+0 vlan 0"
)

func ipv4(length int, fragment, protocol string) string {
	return fmt.Sprintf("4500 %04x 0000 %s 40%s 0000 0a000001 0a000002 ", length, fragment, protocol)
}

func udp(port int) string { return ipv4(0, "0000", "11") + fmt.Sprintf("9c40 %04x 0000 0000 ", port) }

var packet4, packet6 = ipv4(42, "4000", "06") + tcpData, "60000000 0016 06 40 " + hosts6 + tcpData

var frames = map[string]struct {
	linkType uint16
	frame    string
	kind     Kind
	want     string
}{
	"Ethernet, padded":     {1, macs + "0800" + packet4 + "00000000", TCP, want4},
	"IPv6":                 {1, macs + "86dd" + packet6, TCP, want6},
	"VLAN":                 {1, macs + "8100 e02a 0800" + packet4, TCP, want4[:len(want4)-1] + "2a"},
	"QinQ":                 {1, macs + "88a8 000a 8100 0014 0800" + packet4, TCP, want4[:len(want4)-1] + "a014"},
	"cooked v1":            {113, "0000 0304 00ff 0000000000000000 0800" + packet4, TCP, want4},
	"cooked v2":            {276, "86dd 0000 00000001 0304 00 06 0000000000000000" + packet6, TCP, want6},
	"BSD loopback":         {0, "1e000000" + packet6, TCP, want6},
	"OpenBSD loopback":     {108, "00000002" + packet4, TCP, want4},
	"raw IP":               {101, packet4, TCP, want4},
	"VXLAN":                {101, udp(4789) + "08000000 00007b00" + macs + "86dd" + packet6, TCP, want6},
	"Geneve":               {101, udp(6081) + "0100 0800 00007b00 01080100" + packet4, TCP, want4},
	"IP in IP":             {101, ipv4(0, "0000", "29") + packet6, TCP, want6},
	"IPv4 of length 0":     {101, ipv4(0, "4000", "06") + tcpData, TCP, want4},
	"IPv6 of length 0":     {101, "60000000 0000 00 40" + hosts6 + "0600 000000000000" + tcpData, TCP, want6},
	"snapped":              {101, ipv4(50, "4000", "06") + tcpData, TCP, strings.Replace(want4, "+0", "+8", 1)},
	"snapped in options":   {101, ipv4(62, "4000", "06") + strings.Replace(tcpData, "5018", "8018", 1), TCP, strings.Replace(want4, "hi+0", "+10", 1)},
	"a first fragment":     {101, ipv4(42, "2000", "06") + tcpData, TCP, want4 + " and more"},
	"a later fragment":     {101, ipv4(42, "00b9", "06") + tcpData, Other, ""},
	"UDP":                  {101, udp(443) + "6869", UDP, "10.0.0.1:40000 10.0.0.2:443 0 0 hi+0 vlan 0"},
	"ARP":                  {1, macs + "0806 0001", Other, ""},
	"spanning tree":        {1, macs + "0003 424203", Other, ""},
	"ICMP that quotes TCP": {101, ipv4(0, "0000", "01") + "0304 0000 00000000" + packet4, Other, ""},
	"GRE":                  {101, ipv4(0, "0000", "2f") + "0000 0800" + packet4, Encapsulated, ""},
	"radio":                {127, "00", UnknownLink, ""},
	"a short header":       {101, ipv4(30, "0000", "06") + tcpData, Damaged, ""},
	"endless tags":         {1, macs + strings.Repeat("8100 0001", 17) + "0800" + packet4, Damaged, ""},
}

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func spell(d *Decoder, kind Kind) string {
	if kind != TCP && kind != UDP {
		return ""
	}
	s := &d.Segment
	return fmt.Sprintf("%v %v %d %d %s+%d vlan %x", s.Src, s.Dst, s.Seq, s.Ack, s.Payload, s.Cut, s.VLAN) + map[bool]string{true: " and more"}[s.Fragment]
}

func TestDecode(t *testing.T) {
	var d Decoder
	for name, c := range frames {
		if kind := d.Decode(c.linkType, unhex(t, c.frame), 0); kind != c.kind || spell(&d, kind) != c.want {
			t.Errorf("%s: kind %d, %q; want %d, %q", name, kind, spell(&d, kind), c.kind, c.want)
		}
	}
}

func TestOffloadedSegmentOver64KiB(t *testing.T) {
	var d Decoder
	frame := append(unhex(t, ipv4(0, "4000", "06")+tcpData), make([]byte, 1<<16-40)...)
	if kind := d.Decode(101, frame, 5); kind != TCP || len(d.Segment.Payload) != len(frame)-40 || d.Segment.Cut != 5 {
		t.Errorf("kind %d, %d bytes and %d cut", kind, len(d.Segment.Payload), d.Segment.Cut)
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range frames {
		f.Add(c.linkType, unhex(f, c.frame), uint16(0))
	}
	var used Decoder
	f.Fuzz(func(t *testing.T, linkType uint16, frame []byte, cut uint16) {
		var fresh Decoder
		want := spell(&fresh, fresh.Decode(linkType, frame, int(cut)))
		if got := spell(&used, used.Decode(linkType, frame, int(cut))); got != want {
			t.Errorf("%q after other frames, but %q alone", got, want)
		}
		if fresh.Segment.Cut < 0 || !bytes.Contains(frame, fresh.Segment.Payload) {
			t.Errorf("%q is not of the frame", want)
		}
	})
}
