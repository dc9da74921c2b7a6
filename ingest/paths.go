package ingest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// StdinName stands for standard input in results.
const StdinName = "(stdin)"

// file is one thing to read.
type file struct {
	path    string
	info    fs.FileInfo // nil for standard input, and where err is set
	named   bool        // the user asked for this very file, so it must be a recording
	ignored string
	err     error // why a file in a folder cannot be looked at
}

func (f *file) regular() bool { return f.info != nil && f.info.Mode().IsRegular() }

type finder struct {
	exclude func(string) string
	files   []*file
	seen    map[fileShape][]*file
}

// fileShape narrows down which files can be the same one.
type fileShape struct{ size, modified int64 }

// find turns arguments into files, each once, in order of path.
func find(args []string, exclude func(string) string) ([]*file, error) {
	f := finder{exclude: exclude, seen: map[fileShape][]*file{}}
	// In sorted order, so that the name kept for a file named twice does not depend on the order given.
	for _, arg := range slices.Compact(slices.Sorted(slices.Values(args))) {
		if arg == "-" {
			f.files = append(f.files, &file{path: StdinName, named: true})
			continue
		}
		info, err := os.Stat(arg)
		if err == nil {
			f.add(filepath.Clean(arg), info, true)
			continue
		}
		if !strings.ContainsAny(arg, "*?[{") {
			return nil, cannotOpen(arg, err)
		}
		matches, err := doublestar.FilepathGlob(arg)
		if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("%s: no file matches this pattern; check it against the working directory", arg)
		}
		for _, match := range matches {
			f.visit(match)
		}
	}
	slices.SortFunc(f.files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return f.files, nil
}

func cannotOpen(path string, err error) error {
	return fmt.Errorf("%s: cannot open it: %w; check the path and its permissions", path, withoutPath(err))
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// visit adds a path that was found, not named.
func (f *finder) visit(path string) {
	if reason := f.exclude(path); reason != "" {
		f.files = append(f.files, &file{path: path, ignored: reason})
		return
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		f.files = append(f.files, &file{path: path, err: err})
	case info.IsDir() && slices.Contains([]string{".git", ".hg", ".svn"}, info.Name()):
		f.files = append(f.files, &file{path: path, ignored: "version control data"})
	case !info.IsDir() && !info.Mode().IsRegular():
		f.files = append(f.files, &file{path: path, ignored: "not a regular file"})
	default:
		f.add(path, info, false)
	}
}

func (f *finder) add(path string, info fs.FileInfo, named bool) {
	shape := fileShape{info.Size(), info.ModTime().UnixNano()}
	for _, known := range f.seen[shape] {
		if os.SameFile(known.info, info) {
			known.named = known.named || named
			return
		}
	}
	found := &file{path: path, info: info, named: named}
	f.seen[shape] = append(f.seen[shape], found)
	if !info.IsDir() {
		f.files = append(f.files, found)
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		f.files = append(f.files, &file{path: path, err: err})
	}
	for _, entry := range entries {
		f.visit(filepath.Join(path, entry.Name()))
	}
}
