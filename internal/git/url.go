package git

import (
	"net/url"
	"slices"
	"strings"

	"worktree-care/internal/pathname"
)

// HasRemote reports whether one of the repository's remotes is at that URL, however it is spelt.
func (r *Repo) HasRemote(address string) bool {
	return slices.ContainsFunc(r.Config, func(s Setting) bool {
		isURL := strings.HasPrefix(s.Key, "remote.") && strings.HasSuffix(s.Key, ".url")
		return isURL && normalizeURL(s.Value) == normalizeURL(address)
	})
}

// normalizeURL reduces https://user@Host/a/b.git/ and git@host:a/b alike to host/a/b.
func normalizeURL(address string) string {
	address = strings.TrimSpace(address)
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		address = u.Hostname() + u.Path
	} else if host, path, ok := strings.Cut(address, ":"); ok && !strings.Contains(host, "/") {
		address = host[strings.LastIndexByte(host, '@')+1:] + "/" + strings.TrimPrefix(path, "/")
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimRight(pathname.ExpandHome(address), "/"), ".git"))
}
