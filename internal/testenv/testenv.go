// Package testenv finds what some tests need outside the Go toolchain. Where it
// is missing they skip, except in .ci/run, which must not pass on fewer tests.
package testenv

import (
	"bytes"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("no go.mod above the working directory")
		}
		dir = parent
	}
}

// Shared returns the path of a file in the corpus of recordings beside the checkout.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		missing(t, "the corpus file "+path)
	}
	return path
}

// ReadShared returns the content of the file that Shared names.
func ReadShared(t testing.TB, elem ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(Shared(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// SharedRows returns the rows of a table in the corpus, without its header.
func SharedRows(t testing.TB, separator rune, elem ...string) [][]string {
	t.Helper()
	reader := csv.NewReader(bytes.NewReader(ReadShared(t, elem...)))
	reader.Comma, reader.LazyQuotes = separator, true
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "the program "+name)
	}
	return path
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("MOPICHECK_TEST_ALL") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}
