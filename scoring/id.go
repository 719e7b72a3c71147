package scoring

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// ID hashes parts into 32 hex digits, which are safe as a document id whatever the parts hold.
func ID(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
