package sandbox

import (
	"hash/fnv"
	"math/rand/v2"
	"os"
	"testing"
)

// Random gives a test its own repeatable choices, from its name and SANDBOX_SEED. Unless that is
// set already, test/run sets it to the commit, so each commit tries other cases and a failure repeats.
func Random(t testing.TB) *rand.Rand {
	t.Helper()
	seed := os.Getenv("SANDBOX_SEED")
	if seed == "" {
		seed = "0"
	}
	t.Logf("to repeat these choices: SANDBOX_SEED=%s", seed)
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(seed + t.Name())) // a hash takes any bytes
	return rand.New(rand.NewPCG(hash.Sum64(), 0))
}
