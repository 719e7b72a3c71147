// Package configs embeds the default settings and the built-in profiles and activity rules.
package configs

import "embed"

// Files holds the default settings in malrisk.yaml, profiles/*.yaml and rules/*.yaml.
//
//go:embed malrisk.yaml profiles/*.yaml rules/*.yaml
var Files embed.FS
