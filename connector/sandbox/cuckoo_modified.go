package sandbox

// cuckooModified is the fork that CAPE grew from.
var cuckooModified = format{
	name: "cuckoo-modified",
	sections: map[string]section{
		"malscore":  (*Report).readScore,
		"malfamily": readDetection,
	},
	recognises: func(r *Report) bool { return isAnalysis(r) && (r.seen["malscore"] || r.seen["malfamily"]) },
	settle:     settleCuckoo,
}
