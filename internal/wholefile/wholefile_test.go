package wholefile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/mopicheck/mopicheck/internal/wholefile"
)

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("halfway")
	path := filepath.Join(dir, "report")
	for _, step := range []struct {
		text, want string
		err        error
	}{{"first", "first", nil}, {"sec", "first", failure}, {"third", "third", nil}} {
		err := wholefile.Write(path, func(w io.Writer) error {
			fmt.Fprint(w, step.text)
			return step.err
		})
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if !errors.Is(err, step.err) || string(got) != step.want || len(files) != 1 {
			t.Errorf("after writing %q: %v, the file holds %q, and the folder %v", step.text, err, got, files)
		}
	}
}
