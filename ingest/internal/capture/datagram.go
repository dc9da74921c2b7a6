package capture

import (
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mopicheck/mopicheck/ingest/internal/capture/coverage"
	"github.com/mopicheck/mopicheck/ingest/internal/capture/decrypt"
	"github.com/mopicheck/mopicheck/ingest/internal/capture/flow"
	"github.com/mopicheck/mopicheck/ingest/internal/capture/link"
)

const dnsPort = 53

// addDatagram counts QUIC as unread, and learns whose an address is from DNS.
func (s *set) addDatagram(datagram *link.Segment, at flow.Mark) {
	payload := datagram.Payload
	switch {
	case datagram.Src.Port() == dnsPort:
		s.learnAnswers(payload, at)
	case datagram.Dst.Port() == coverage.HTTPSPort && len(payload) > 0,
		datagram.Dst.Port() < datagram.Src.Port() && decrypt.IsQUICHandshake(payload):
		s.learn(datagram.Dst, s.quic.Add(payload), at)
		s.recorder.Ledger.Add(coverage.Loss{In: at.File.In, Reason: coverage.QUIC, Server: coverage.Server{Addr: datagram.Dst}}, at.Packet)
	}
}

// learnAnswers names each address after the question, not after the alias that it led to.
// gopacket's DNS layer can panic on a damaged message; this parser does not.
func (s *set) learnAnswers(payload []byte, at flow.Mark) {
	var message dnsmessage.Parser
	if _, err := message.Start(payload); err != nil {
		return
	}
	question, err := message.Question()
	if err != nil || message.SkipAllQuestions() != nil {
		return
	}
	name := question.Name.Data[:question.Name.Length]
	for {
		answer, err := message.Answer()
		if err != nil {
			return
		}
		switch body := answer.Body.(type) {
		case *dnsmessage.AResource:
			s.learn(netip.AddrPortFrom(netip.AddrFrom4(body.A), 0), name, at)
		case *dnsmessage.AAAAResource:
			s.learn(netip.AddrPortFrom(netip.AddrFrom16(body.AAAA), 0), name, at)
		}
	}
}

func (s *set) learn(addr netip.AddrPort, name []byte, at flow.Mark) {
	conn := flow.Conn{Recorder: &s.recorder, Server: coverage.Server{Addr: addr}}
	conn.Name(name, at)
}
