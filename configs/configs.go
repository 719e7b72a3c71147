// Package configs embeds the built-in profiles and activity rules.
package configs

import "embed"

// Files holds profiles/*.yaml and rules/*.yaml.
//
//go:embed profiles/*.yaml rules/*.yaml
var Files embed.FS
