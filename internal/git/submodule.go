package git

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
)

// Submodule is a submodule as the checkout around it describes it.
type Submodule struct {
	Name   string // "" if .gitmodules gives it none that can be a folder's
	Path   string
	Commit OID
	// Initialised is set if the user has asked for it, with `git submodule init`.
	Initialised bool
}

// GitDirIn is where git keeps the submodule's repository for the checkout with that git folder.
func (s Submodule) GitDirIn(gitDir string) string { return filepath.Join(gitDir, ModulesName, s.Name) }

// Submodules lists those of the index, but for any outside a sparse checkout.
func (c Client) Submodules(ctx context.Context) ([]Submodule, error) {
	file := filepath.Join(c.WorkTree, ".gitmodules")
	if !fileio.Exists(file) {
		return nil, nil
	}
	described, err := ConfigFile(file).Read(ctx)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, name := range described.Subsections("submodule") {
		if filepath.IsLocal(name) && filepath.Clean(name) == name && name != "." {
			names[filepath.Clean(described.String("submodule."+name+".path", ""))] = name
		}
	}
	index, err := c.Index(ctx)
	var found []Submodule
	for _, e := range index {
		if e.Mode != ModeSubmodule || e.SkipWorktree {
			continue
		}
		name := names[e.Path]
		_, hasURL := c.Config.Last("submodule." + name + ".url")
		found = append(found, Submodule{Name: name, Path: e.Path, Commit: e.ID, Initialised: hasURL && name != ""})
	}
	return found, err
}

// CloneSubmodule makes a repository at the client's GitDir from the one at source, and checks the commit out into the
// client's WorkTree. The result is as if it were cloned from the source's remotes. No network is used.
func (c Client) CloneSubmodule(ctx context.Context, source string, commit OID) error {
	// A local clone links the object files, which never change, and so depends on nothing in the source.
	cloner := Client{Timeout: c.Timeout, Config: c.Config}.bulk().with("GIT_ALLOW_PROTOCOL=file")
	if err := cloner.run(ctx, nil, "clone", "--quiet", "--bare", "--", source, c.GitDir); err != nil {
		return err
	}
	bare := Client{GitDir: c.GitDir, Timeout: c.Timeout, Config: c.Config}
	if err := bare.SetHead(ctx, Head{Commit: commit}, "clone"); err != nil {
		return err
	}
	if err := bare.takeRemoteRefs(ctx, source); err != nil {
		return err
	}
	if err := bare.takeRemoteConfig(ctx, source); err != nil {
		return err
	}
	// git-lfs has its own ways to the network, so it is told that the source is its server.
	server := url.URL{Scheme: "file", Path: source}
	offline := []Setting{{Key: "lfs.url", Value: server.String()}, {Key: "lfs.skipDownloadErrors", Value: "true"}}
	return c.forUser(offline...).run(ctx, nil, "read-tree", "--reset", "-u", "HEAD")
}

// takeRemoteRefs replaces the branches that were cloned with the source's remote-tracking refs. Its own branches would
// count as unpushed work here.
func (c Client) takeRemoteRefs(ctx context.Context, source string) error {
	branches, err := c.lines(ctx, nil, "for-each-ref", "--format=%(refname)", BranchPrefix)
	if err != nil {
		return err
	}
	if err := c.DeleteRefs(ctx, branches); err != nil {
		return err
	}
	const remotes = RemotePrefix + "*:" + RemotePrefix + "*"
	if err := c.fetchLocal(ctx, source, remotes); err != nil {
		return err
	}
	refs, err := Client{GitDir: source, Timeout: c.Timeout}.WithoutFiles().Refs(ctx, RemotePrefix)
	if err != nil {
		return err
	}
	for name, ref := range refs {
		if ref.Target == "" {
			continue
		}
		if err := c.run(ctx, nil, "symbolic-ref", name, ref.Target); err != nil {
			return err
		}
	}
	return nil
}

// FetchCommit copies a commit of the repository at source, with its history, to a ref.
func (c Client) FetchCommit(ctx context.Context, source string, commit OID, ref string) error {
	return c.fetchLocal(ctx, source, "+"+string(commit)+":"+ref)
}

func (c Client) fetchLocal(ctx context.Context, source, refspec string) error {
	return c.bulk().with("GIT_ALLOW_PROTOCOL=file").run(ctx, nil,
		"fetch", "--quiet", "--update-shallow", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--", source, refspec)
}

// takeRemoteConfig replaces the remote that cloning made with the source's, and initialises the same submodules.
func (c Client) takeRemoteConfig(ctx context.Context, source string) error {
	file := ConfigFile(filepath.Join(c.GitDir, ConfigName))
	cloned, err := file.Read(ctx)
	if err != nil {
		return err
	}
	for _, remote := range cloned.Subsections("remote") {
		if err := file.RemoveSection(ctx, "remote."+remote); err != nil {
			return err
		}
	}
	settings, err := ConfigFile(filepath.Join(source, ConfigName)).Read(ctx)
	if err != nil {
		return err
	}
	for _, s := range settings {
		section, _, _ := strings.Cut(s.Key, ".")
		if section != "remote" && section != "submodule" && section != "filter" {
			continue
		}
		if err := file.Add(ctx, s.Key, s.Value); err != nil {
			return err
		}
	}
	return file.Set(ctx, "core.bare", "false")
}

// LinkSubmodule ties a staged submodule's two folders together, for the places that they are about to move to.
func (c Client) LinkSubmodule(ctx context.Context, gitDir, workTree string) error {
	link := Link{File: workTree + "/.git", Target: gitDir, Relative: true}
	if err := os.WriteFile(c.WorkTree+"/.git", []byte(link.Content("")), 0o666); err != nil {
		return err
	}
	back, err := filepath.Rel(gitDir, workTree)
	if err != nil {
		return err
	}
	return ConfigFile(filepath.Join(c.GitDir, ConfigName)).Set(ctx, "core.worktree", back)
}
