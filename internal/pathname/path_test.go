package pathname

import (
	"os"
	"testing"
)

func TestPaths(t *testing.T) {
	home := Real(t.TempDir())
	t.Setenv("HOME", home)
	must(t, os.MkdirAll(home+"/a/b", 0o755), os.Symlink("a/b", home+"/link"))
	t.Chdir(home + "/link")
	for in, want := range map[string]string{
		"~": "", "~/a/": "/a", ".": "/a/b", "..": "/a", "../new": "/a/new", "~/link/new/deep//": "/a/b/new/deep",
		home + "/link/..": "/a", "~/link/..": "/a", "~no-such-user/x": "/a/b/~no-such-user/x", "x~": "/a/b/x~",
	} {
		check(t, in, Real(in), home+want)
	}
	for in, want := range map[[2]string]bool{{"/a", "/a"}: true, {"/a/b", "/a"}: true, {"/a", "/"}: true, {"/ab", "/a"}: false, {"/a", "/a/b"}: false} {
		check(t, in, Within(in[0], in[1]), want)
	}
	check(t, "a mount", FromMountTable(`/a\040b\134040\012`), "/a b\\040\n")
}

func TestAnotherLetterCaseIsTheSameOnlyWhereTheDiskSaysSo(t *testing.T) {
	dir := Real(t.TempDir())
	must(t, os.Mkdir(dir+"/app", 0o755))
	_, err := os.Stat(dir + "/App")
	ignoresCase := err == nil
	check(t, "App and app", Same(dir+"/App", dir+"/app"), ignoresCase)
	check(t, "app and App", Same(dir+"/app", dir+"/App"), ignoresCase)
	check(t, "App/src in app", Reaches(dir+"/App/src", dir+"/app"), ignoresCase)
}

func check[T comparable](t *testing.T, input any, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%#v: got %#v, want %#v", input, got, want)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}
