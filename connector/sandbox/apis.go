package sandbox

import (
	"strings"

	"malrisk/scoring"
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
