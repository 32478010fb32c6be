package policy

import "time"

// BulkDrop is a request to delete archives by their age.
type BulkDrop struct {
	OlderThan time.Duration
	Force     bool
	Now       time.Time
}

// Covers reports whether an archive that was written then is old enough.
func (b BulkDrop) Covers(created time.Time) bool { return b.Now.Sub(created) >= b.OlderThan }

// Spares reports whether an archive stays although it is old enough. If its repository is there and
// cannot be read, nobody knows whether it is a sole copy.
func (b BulkDrop) Spares(expiry Expiry, repositoryUnreadable bool) bool {
	return !b.Force && (expiry.IsOnlyCopy || repositoryUnreadable)
}
