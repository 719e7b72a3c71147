// Package splitmix scrambles numbers, the same way on every machine and in every release.
package splitmix

// Mix is the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
