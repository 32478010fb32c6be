package git

import (
	"os"
	"path/filepath"

	"worktree-care/internal/fileio"
)

// Scratch makes the empty folder dir a repository that borrows r's objects and nothing else.
// What git writes there never reaches r, and no config or attribute can name a merge driver.
func (r *Repo) Scratch(dir string) (Client, error) {
	return r.scratch(dir, "")
}

func (r *Repo) scratch(dir, extension string) (Client, error) {
	config := "[core]\nbare = true\nrepositoryFormatVersion = 1\nattributesFile = " + os.DevNull + "\nfsync = none\n" +
		"[extensions]\nobjectFormat = " + string(r.ObjectFormat()) + "\n" + extension
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/none\n",
		"config":                  config,
		"objects/info/alternates": cQuote(r.GitDir+"/objects") + "\n",
	}
	if shallow, err := fileio.ReadFile(ShallowPath(r.GitDir), MaxList); err == nil {
		files["shallow"] = string(shallow)
	}
	for _, subdir := range []string{"objects/info", "refs"} {
		if err := os.MkdirAll(filepath.Join(dir, subdir), 0o700); err != nil {
			return Client{}, err
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return Client{}, err
		}
	}
	c := Client{GitDir: dir, Timeout: r.Timeout, Config: r.Config.All("extensions.objectFormat")}
	return c.with("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_CONFIG_PARAMETERS=", "GIT_CONFIG_COUNT=0"), nil
}
