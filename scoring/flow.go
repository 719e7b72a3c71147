package scoring

import (
	"net/netip"
	"time"
)

// Flow is one sensor's record of a connection. What the record leaves out is zero.
type Flow struct {
	// ID is the record's event.id.
	ID string
	// Class is the record's labels.class. Only training and evaluation may read it.
	Class string
	// Time is when the sensor stamped the record: the flow's start for Zeek, the report's time
	// for Packetbeat.
	Time     time.Time
	Duration time.Duration

	Source, Destination Endpoint
	// Bytes and Packets count both directions.
	Bytes, Packets int64
	// Transport and Protocol are lower case: tcp, dns.
	Transport, Protocol string
	// State and History are Zeek's connection state and packet history.
	State, History string

	// Sensor names the agent and the log that the record came from.
	Sensor string
	// Transaction marks a record of something inside a connection, such as a DNS question, or of
	// its mere opening. It has no counters, since the connection's own record has those.
	Transaction bool
	// Series is set when the counters are running totals, as Packetbeat's are. The reports of one
	// flow have the same Sensor, Series and Start, and Final is set on the last.
	Series string
	Start  time.Time
	Final  bool
}

// Endpoint is one end of a flow, with what it sent.
type Endpoint struct {
	Addr           netip.Addr
	Port           uint16
	Bytes, Packets int64
}
