package sandbox

import (
	"slices"
	"strings"

	"malrisk/scoring"
	"malrisk/scoring/activity"
)

// meaning is the event that a call amounts to. Its value is the first argument of the list that
// the call has: Cuckoo and CAPE name them differently.
type meaning struct {
	kind      scoring.Kind
	arguments []string
}

var meanings = func() map[string]meaning {
	byAPI := map[string]meaning{}
	for _, row := range []struct {
		kind            scoring.Kind
		apis, arguments string
	}{
		{scoring.Command, "createprocess createprocessinternal ntcreateuserprocess winexec", "commandline cmdline filepath applicationname"},
		{scoring.LibraryLoad, "ldrloaddll", "modulename filename"},
		{scoring.FileRead, "ntreadfile", "handlename"},
		{scoring.FileWrite, "ntwritefile", "filepath handlename"},
		{scoring.FileWrite, "copyfile copyfileex", "newfilepath newfilename"},
		{scoring.FileRename, "movefilewithprogress movefilewithprogresstransacted", "newfilepath newfilename"},
		{scoring.FileDelete, "deletefile ntdeletefile", "filepath filename"},
		{scoring.RegistryRead, "regqueryvalueex ntqueryvaluekey", "regkey fullname"},
		{scoring.RegistryWrite, "regsetvalueex ntsetvaluekey", "regkey fullname"},
		{scoring.RegistryDelete, "regdeletekey regdeletevalue ntdeletevaluekey", "regkey fullname"},
		{scoring.Service, "createservice", "servicename"},
		{scoring.Mutex, "ntcreatemutant", "mutantname mutexname"},
		{scoring.WMIQuery, "iwbemservices_execquery wmi_execquery", "query"},
		{scoring.Network, "getaddrinfo gethostbyname dnsquery_ internetconnect winhttpconnect", "hostname nodename servername name"},
		{scoring.Network, "connect internetopenurl urldownloadtofile", "ipaddress ip url"},
	} {
		for name := range strings.FieldsSeq(row.apis) {
			for _, form := range []string{name, name + "a", name + "w"} {
				byAPI[form] = meaning{row.kind, strings.Fields(row.arguments)}
			}
		}
	}
	return byAPI
}()

// renamedFrom names the argument with a renamed file's old path.
var renamedFrom = meaning{arguments: []string{"oldfilepath", "existingfilename"}}

func (m meaning) valueOf(call *scoring.Event) string {
	for _, argument := range m.arguments {
		if value, _ := call.Field(argument); value != "" {
			return value
		}
	}
	return ""
}

// api is what one report has shown of an API.
type api struct {
	written, name string
	meaning
	// wanted are the arguments that give the value or that a rule tests.
	wanted []string
	// called counts the calls read, and tallied what a table of counts says.
	called, tallied int
	// Most calls have no argument of interest, and so all match as the first of them did.
	seenBare  bool
	bareMatch *activity.Rule
	// byArgument remembers what field said of each argument's name as written.
	byArgument map[string]string
}

// field returns an argument's name as rules spell it, or "" if it is not wanted. All are wanted while
// the call's name is not yet known.
func (a *api) field(argument []byte) string {
	if a == nil {
		return activity.FieldName(string(argument))
	}
	name, known := a.byArgument[string(argument)]
	if known {
		return name
	}
	if name = activity.FieldName(string(argument)); !slices.Contains(a.wanted, name) {
		name = ""
	}
	if a.byArgument != nil && len(a.byArgument) < maxArguments && len(argument) <= maxListedText {
		a.byArgument[string(argument)] = name
	}
	return name
}

func (b *behavior) api(written []byte) *api {
	written = written[:min(len(written), maxText)]
	if b.latest == nil || b.latest.written != string(written) {
		if b.latest = b.apis[string(written)]; b.latest == nil {
			b.latest = b.newAPI(string(written))
		}
	}
	return b.latest
}

func (b *behavior) newAPI(written string) *api {
	name := strings.ToLower(strings.TrimSpace(written))
	found := &api{written: written, name: name, meaning: meanings[name]}
	found.wanted = slices.Concat(found.arguments, b.rules.Arguments(name, found.kind))
	if found.kind == scoring.FileRename {
		found.wanted = append(found.wanted, renamedFrom.arguments...)
	}
	if found.wanted != nil && len(b.apis) < maxHooked {
		found.byArgument = map[string]string{}
	}
	if len(b.apis) < maxAPIs {
		b.apis[written] = found
	}
	return found
}
